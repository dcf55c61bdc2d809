"""Merging parcels into this machine's stores."""

import hashlib
import io
import itertools
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import apsw
import msgspec

from margent_daemon.call import Call
from margent_daemon.pacing import paced
from margent_daemon.store import merging, receipts
from margent_daemon.store.instances import checked_name
from margent_daemon.store.merging import History
from margent_daemon.store.portable import Arrival, Portable
from margent_daemon.store.records import State
from margent_daemon.sync.layout import Entry
from margent_daemon.sync.projects import Projects
from margent_protocol.errors import InputError

_BATCH = 50  # lines in a transaction
_SKIPPED_KEPT = 20


def portables(call: Call) -> dict[str, Portable[Any]]:
    """Conversations if they were asked for, and erasures always."""
    return {
        portable.name: portable
        for area in call.core.areas
        for portable in area.portables
        if portable.is_erasure or (portable.is_conversation and call.settings.sync_conversations)
    }


def digest(item: msgspec.Struct) -> str:
    return hashlib.sha256(msgspec.json.encode(item)).hexdigest()


class Inbox:
    """Give it the newest parcel first: then a record is indexed once, and purged text never."""

    def __init__(self, call: Call, projects: Projects) -> None:
        self.seen: set[str] = set()  # the revisions' ids and the items' digests
        self.received = 0
        self.changed: set[str] = set()  # instances
        self.skipped: list[str] = []
        self._call = call
        self._projects = projects
        self._portables = portables(call)
        self._instances = set(call.core.stores.names())
        self._purged: set[str] = set()  # revisions of records that were purged before they got here
        self._erasures: list[tuple[Portable[Any], msgspec.Struct]] = []
        self._erased_in: set[str] = set()

    def take(self, path: str, parcel: bytes) -> None:
        lines = ((n, line) for n, line in enumerate(io.BytesIO(parcel), 1) if not line.isspace())
        total = parcel.count(b"\n") + 1
        for batch in paced(self._call, iter(lambda: list(itertools.islice(lines, _BATCH)), [])):
            self._call.progress(f"Merging {path}", batch[0][0], total)
            self._take_lines(path, batch)

    def skip(self, what_and_why: str) -> None:
        if len(self.skipped) < _SKIPPED_KEPT:
            self.skipped.append(what_and_why)

    def close(self) -> None:
        """Erasures come last and go to every store, wherever the conversation is filed."""
        call = self._call
        for instance in paced(call, sorted(self._instances) if self._erasures else []):
            arrival, db = Arrival(call.stamp(), is_replica=False), call.write(instance)
            if sum(portable.merge(db, item, arrival) for portable, item in self._erasures):
                self.changed.add(instance)
                self._erased_in.add(instance)
        for instance in self._erased_in:
            call.core.stores.open(instance).scrub()

    def _take_lines(self, path: str, lines: Iterable[tuple[int, bytes]]) -> None:
        records: dict[str, list[History]] = defaultdict(list)
        for number, line in lines:
            try:
                entry = msgspec.json.decode(line, type=Entry)
                named = entry.instance and checked_name(entry.instance)
                if entry.record and (placed := self._placed(entry.record, named)):
                    records[placed[0]].append(placed[1])
                elif entry.kind in self._portables:
                    self._take_item(self._portables[entry.kind], entry.item, named)
            except (ValueError, RecursionError, OverflowError, InputError) as error:
                self.skip(f"{path}, line {number}: {error}")
        for instance, histories in records.items():
            self._merge(path, instance, histories)

    def _merge(self, path: str, instance: str, histories: list[History]) -> None:
        self._call.settle()  # one store's lock at a time
        db = self._call.write(instance, durable=False)
        self._instances.add(instance)
        try:
            with db:
                counts = merging.merge(db, histories, self._call.core.kinds)
        except (ValueError, apsw.ConstraintError):
            # One record that clashes with the store must not stop every sync from now on.
            if len(histories) == 1:
                self.skip(f"{path}: the revisions of {histories[0].id} clash with those stored")
            else:
                for history in histories:
                    self._merge(path, instance, [history])
            return
        if changes := counts.added + counts.changed:
            self.received += changes
            self.changed.add(instance)
            if any(v.state == State.PURGED for history in histories for v in history.revisions):
                receipts.erase_all(db)
                self._erased_in.add(instance)

    def _placed(self, history: History, named: str | None) -> tuple[str, History] | None:
        """A record that is here already stays where it is, whatever was moved or renamed."""
        projects = self._projects
        history = merging.admitted(history, self._call.core.kinds)
        ids = [version.id for version in history.revisions]
        self.seen.update(ids)
        if self._purged.issuperset(ids):
            return None
        history = merging.with_projects(history, projects.renamed)
        usual = named or projects.own_instance(history.project)
        is_purged = history.current().state == State.PURGED
        for instance in sorted(self._instances, key=lambda name: (name != usual, name)):
            if (state := self._state_in(instance, history.id, ids)) is None:
                continue
            if state != State.PURGED or is_purged or not usual:
                return instance, history
            # A tombstone stays behind when its project moves.
            with self._call.core.stores.open(instance).reading() as db:
                left = merging.versions_of(db, history.id)
            return usual, msgspec.structs.replace(history, revisions=[*left, *history.revisions])
        if not projects.left_out.isdisjoint(ids):
            return None
        if is_purged and usual not in self._instances:
            self._purged.update(ids)
            return None
        home = self._instance_for(history.project, named)
        return (home, merging.with_projects(history, projects.renamed)) if home else None

    def _state_in(self, instance: str, record: str, revisions: list[str]) -> str | None:
        """By its revisions, since a concept has the same id in instances that share nothing."""
        query = (
            "SELECT state FROM records WHERE id = ? AND EXISTS (SELECT 1 FROM revisions"
            " WHERE id IN (SELECT value FROM json_each(?)))"
        )
        db = self._call.read(instance)
        return db.execute(query, (record, json.dumps(revisions))).get if db else None

    def _instance_for(self, project: str | None, named: str | None) -> str | None:
        own = self._projects.adopt(project) if project else None
        return named or own

    def _take_item(self, kind: Portable[Any], fields: dict[str, Any], named: str | None) -> None:
        item = msgspec.convert(fields, kind.form)
        if kind.is_erasure:
            self._erasures.append((kind, item))
        elif fields.get("id") not in self._projects.left_out and (
            instance := self._instance_for(self._renamed(fields.get("project")), named)
        ):
            item = merging.with_projects(item, self._projects.renamed)
            arrival = Arrival(self._call.stamp())
            if kind.merge(self._call.write(instance, durable=False), item, arrival):
                self.received += 1
                self.changed.add(instance)
            self._instances.add(instance)
            self._call.settle()
        self.seen.add(digest(item))

    def _renamed(self, project: str | None) -> str | None:
        return project and self._projects.renamed.get(project, project)
