"""What this machine has and the remote lacks."""

import copy
from collections.abc import Iterator, Mapping

import msgspec

from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations.documents import Screen
from margent_daemon.sources.conversations.portable import Erasure, without_withheld
from margent_daemon.store import merge
from margent_daemon.store.database import Db
from margent_daemon.store.merge import History
from margent_daemon.store.records import State
from margent_daemon.store.stores import GLOBAL
from margent_daemon.transfer.sync import cursors
from margent_daemon.transfer.sync.cursors import Mark
from margent_daemon.transfer.sync.inbox import digest, portables
from margent_daemon.transfer.sync.projects import Projects
from margent_daemon.transfer.sync.remote_format import Entry


def unsent(call: Call, db: Db, mark: Mark, seen: set[str]) -> Iterator[History]:
    """Yields the records with revisions beyond those `seen`, but none read from a file."""
    query = "SELECT id, record FROM revisions WHERE n > ? AND machine != ''"
    records = {record for id_, record in db.execute(query, (mark.sent,)) if id_ not in seen}
    changed = "id IN (SELECT value FROM json_each(?))"
    in_order = msgspec.json.encode(sorted(records)).decode()  # SQLite makes an index of them
    for history in merge.histories(db, changed, (in_order,)):
        call.end_if_cancelled()
        kind = call.core.schema.kinds.get(history.type)
        if not (kind and any(field in history.revisions[0].body for field in kind.from_files)):
            yield history


class Outbox:
    def __init__(self, call: Call, projects: Projects, seen: set[str]) -> None:
        self.sent = 0
        self.marks: dict[str, Mark] = {}  # as they will be once the entries have been pushed
        self._call = call
        self._projects = projects
        self._seen = seen

    def entries(self, before: Mapping[str, Mark]) -> Iterator[Entry]:
        for instance in self._call.core.stores.names():
            if db := self._call.read(instance):
                mark = self.marks[instance] = copy.deepcopy(before.get(instance, Mark()))
                yield from self._records(instance, db, mark)
                yield from self._items(instance, db, mark)
                mark.sent, mark.revision = cursors.latest_revision(db)
            self._call.commit()

    def _records(self, instance: str, db: Db, mark: Mark) -> Iterator[Entry]:
        for history in unsent(self._call, db, mark, self._seen):
            if self._is_copy(instance, history):
                continue
            self.sent += 1
            # A tombstone follows its project, which may have moved on or gone.
            is_left = history.project and history.current().state == State.PURGED
            named = self._named(instance, history.project)
            yield Entry(None if is_left and instance != GLOBAL else named, record=history)

    def _is_copy(self, instance: str, history: History) -> bool:
        """Whether a record is only a copy, as in a backup restored beside today's store."""
        own = self._projects.own_instance(history.project) if history.project else GLOBAL
        db = self._call.read(own) if own and own != instance else None
        query = "SELECT 1 FROM revisions WHERE id = ?"
        return bool(db and db.execute(query, (history.revisions[-1].id,)).get)

    def _items(self, instance: str, db: Db, mark: Mark) -> Iterator[Entry]:
        screen = Screen(self._call)
        for name, portable in portables(self._call).items():
            for item in portable.read(db, mark.cursors.setdefault(name, {})):
                item = without_withheld(screen, db, item)
                if isinstance(item, Erasure):
                    # A date would also take conversations that this machine has never seen.
                    item = msgspec.structs.replace(item, before=None)
                fields = msgspec.to_builtins(item)
                if fields and (key := digest(item)) not in self._seen:
                    self._seen.add(key)
                    self.sent += portable.is_conversation
                    yield Entry(self._named(instance, fields.get("project")), None, name, fields)

    def _named(self, instance: str, project: str | None) -> str | None:
        self._projects.describe(project)
        return None if instance == self._projects.own_instance(project) else instance
