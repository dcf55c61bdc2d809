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

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.store import merge, receipts
from margent_daemon.store.merge import History
from margent_daemon.store.portable import Arrival, Portable
from margent_daemon.store.records import State
from margent_daemon.store.stores import checked_name
from margent_daemon.transfer.sync.projects import Projects
from margent_daemon.transfer.sync.remote_format import Entry
from margent_protocol.errors import InputError

_BATCH = 50  # lines in a transaction
_SKIPPED_KEPT = 20


def portables(call: Call) -> dict[str, Portable[Any]]:
    """Returns what syncs beside records: erasures, and conversations if asked for."""
    return {
        portable.name: portable
        for portable in call.core.schema.portables
        if portable.is_erasure or (portable.is_conversation and call.settings.sync_conversations)
    }


def digest(item: msgspec.Struct) -> str:
    return hashlib.sha256(msgspec.json.encode(item)).hexdigest()


class Inbox:
    """Merges parcels. Given the newest first, it indexes a record once, and no purged text."""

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
        """Applies the erasures last, to every store, wherever the conversation is filed."""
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
        self._call.commit()  # one store's lock at a time
        db = self._call.write(instance, durable=False)
        self._instances.add(instance)
        try:
            with db:
                counts = merge.merge(db, histories, self._call.core.schema.kinds)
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
        """Chooses a record's store. One that is here already stays where it is."""
        projects = self._projects
        history = merge.admitted(history, self._call.core.schema.kinds)
        ids = [version.id for version in history.revisions]
        self.seen.update(ids)
        if self._purged.issuperset(ids):
            return None
        history = merge.with_projects(history, projects.renamed)
        usual = named or projects.own_instance(history.project)
        is_purged = history.current().state == State.PURGED
        for instance in sorted(self._instances, key=lambda name: (name != usual, name)):
            if (state := self._state_in(instance, history.id, ids)) is None:
                continue
            if state != State.PURGED or is_purged or not usual:
                return instance, history
            # A tombstone stays behind when its project moves.
            with self._call.core.stores.open(instance).reading() as db:
                left = merge.versions_of(db, history.id)
            return usual, msgspec.structs.replace(history, revisions=[*left, *history.revisions])
        if not projects.left_out.isdisjoint(ids):
            return None
        if is_purged and usual not in self._instances:
            self._purged.update(ids)
            return None
        home = self._instance_for(history.project, named)
        return (home, merge.with_projects(history, projects.renamed)) if home else None

    def _state_in(self, instance: str, record: str, revisions: list[str]) -> str | None:
        """Finds a record in a store by its revisions, since unrelated ones may share an id."""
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
            item = merge.with_projects(item, self._projects.renamed)
            arrival = Arrival(self._call.stamp())
            if kind.merge(self._call.write(instance, durable=False), item, arrival):
                self.received += 1
                self.changed.add(instance)
            self._instances.add(instance)
            self._call.commit()
        self.seen.add(digest(item))

    def _renamed(self, project: str | None) -> str | None:
        return project and self._projects.renamed.get(project, project)
