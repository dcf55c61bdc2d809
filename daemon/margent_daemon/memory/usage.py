"""When each memory last answered a question or reached an agent, on this machine."""

import contextlib
from collections.abc import Iterable, Iterator

from margent_daemon.call import Call
from margent_daemon.lookup import Found
from margent_daemon.memory.body import MemoryBody
from margent_daemon.memory.index import MEMORIES
from margent_daemon.store.instances import REGISTRY

SCHEMA = "CREATE TABLE usage (record TEXT PRIMARY KEY, last_used TEXT NOT NULL) WITHOUT ROWID;"


def note_used(call: Call, ids: Iterable[str]) -> None:
    """Records that these were used now, without waiting for a writer."""
    if not (rows := [(id_, call.now()) for id_ in ids]):
        return

    def write(own: Call) -> None:
        db = own.write(REGISTRY, durable=False)
        db.executemany("INSERT OR REPLACE INTO usage VALUES (?, ?)", rows)

    if REGISTRY in call.written:  # as in a hook that shows something
        write(call)
    else:
        call.bookkeeping(write)


def never_used(call: Call, project: str | None, before: str) -> Iterator[Found[MemoryBody]]:
    """Of those that have not changed since `before`, the oldest first."""
    used = {id_ for (id_,) in call.registry().execute("SELECT record FROM usage")}
    query = (
        "SELECT n, id FROM memories m JOIN records USING (n) WHERE m.updated <= ? AND NOT muted"
        " AND coalesce(m.project = ?, 1) ORDER BY m.updated"
    )
    for instance, db in call.sources():
        with contextlib.closing(db.execute(query, (before, project))) as rows:
            for n in (n for n, id_ in rows if id_ not in used):
                yield Found(instance, MEMORIES.numbered(db, [n])[0])
