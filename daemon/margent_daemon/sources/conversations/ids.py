"""Sessions and messages by the ids that people type, and those ids as short as they can be."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.store.database import Db
from margent_daemon.text.id_prefix import the_one
from margent_protocol.errors import NotFoundError

_SHORTEST_ID = 8
_CANDIDATES_NAMED = 3
_LAST_CHARACTER = "\U0010ffff"


class Reference(NamedTuple):
    source: InstanceStore
    session: int
    session_id: str
    message: int | None = None


def resolve(call: Call, typed: str) -> Reference:
    """The session or message whose id starts as typed.

    Other instances are tried last, and only for as much of an id as `recall` and `recent` show.
    """
    start, missing = typed.strip(), f"no session or message has an id that starts {typed!r}"
    for source, is_own in _nearest_first(call) if start else ():
        sessions = starting(source.db, "chat_sessions", "id", start)
        messages = starting(source.db, "chat_messages", "uuid", start)
        if not (is_own or len(start) >= _SHORTEST_ID or start in sessions + messages):
            continue
        if found := [start] if start in sessions + messages else sessions or messages:
            id_ = the_one(start, zip(found, found, strict=True), missing)
            query = (
                "SELECT n, id FROM chat_sessions WHERE id = ?"
                if id_ in sessions
                else "SELECT s.n, s.id, m.n FROM chat_messages m JOIN chat_sessions s"
                " ON s.n = m.session WHERE uuid = ? ORDER BY part LIMIT 1"
            )
            return Reference(source, *source.db.execute(query, (id_,)).get)
    raise NotFoundError(missing)


def short(db: Db, id_: str) -> str:
    """The shortest start that no other session or message of the store shares."""
    shared = 0
    for table, column in (("chat_sessions", "id"), ("chat_messages", "uuid")):
        for nearest, side in (("max", "<"), ("min", ">")):
            query = f"SELECT {nearest}({column}) FROM {table} WHERE {column} {side} ?"
            other = db.execute(query, (id_,)).get or ""
            shared = max(shared, len(os.path.commonprefix([id_, other])))  # noqa: RUF071
    return id_[: max(_SHORTEST_ID, shared + 1)]


def _nearest_first(call: Call) -> Iterator[tuple[InstanceStore, bool]]:
    """Each store, and whether it is one of the caller's own."""
    yield from ((source, True) for source in call.stores())
    if not call.chosen_instance:
        yield from ((source, False) for source in call.stores(*call.core.stores.names()))


def starting(
    db: Db, table: str, column: str, start: str, most: int = _CANDIDATES_NAMED
) -> list[str]:
    query = (
        f"SELECT DISTINCT {column} FROM {table} WHERE {column} BETWEEN ? AND ? ORDER BY 1 LIMIT ?"
    )
    return [id_ for (id_,) in db.execute(query, (start, start + _LAST_CHARACTER, most))]
