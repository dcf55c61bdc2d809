"""When each memory last answered a question or reached an agent, on this machine."""

import contextlib
from collections.abc import Iterable, Iterator

from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.stores import REGISTRY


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
    """Lists the unused memories that have not changed since `before`, oldest first."""
    used = {id_ for (id_,) in call.registry().execute("SELECT record FROM usage")}
    query = (
        "SELECT n, id FROM memories m JOIN records USING (n) WHERE m.updated <= ? AND NOT muted"
        " AND coalesce(m.project = ?, 1) ORDER BY m.updated"
    )
    for instance, db in call.stores():
        with contextlib.closing(db.execute(query, (before, project))) as rows:
            for n in (n for n, id_ in rows if id_ not in used):
                yield Found(instance, MEMORIES.numbered(db, [n])[0])
