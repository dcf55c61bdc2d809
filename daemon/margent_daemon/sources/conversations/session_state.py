"""What hooks keep of a session beside its messages: its saved place and its counts."""

from collections.abc import Sequence

import msgspec

from margent_daemon.sources.conversations import tombstones
from margent_daemon.sources.conversations.erasure import SIDE_TABLES
from margent_daemon.sources.conversations.place import Place
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.store.database import Db
from margent_daemon.store.records import new_id


def is_forgotten(db: Db, session: str) -> bool:
    return tombstones.has_session(db, session)


def without_erased(db: Db, messages: Sequence[Message]) -> list[Message]:
    """Drops the messages that were erased from the store, which a transcript still has."""
    pruned, erased = tombstones.pruned_before(db), tombstones.among(db, (m.uuid for m in messages))
    return [m for m in messages if m.at >= pruned and m.uuid not in erased]


def save_place(db: Db, session: str, project: str, at: str, place: Place) -> None:
    row = (session, new_id(), project, at, msgspec.json.encode(place).decode())
    db.execute("INSERT OR REPLACE INTO chat_places VALUES (?, ?, ?, ?, ?)", row)


def saved_place(db: Db, session: str) -> tuple[str, str, Place] | None:
    """Returns a session's saved place, with the time and the id of its saving."""
    query = "SELECT at, id, place FROM chat_places WHERE session_id = ?"
    row = db.execute(query, (session,)).fetchone()
    return (row[0], row[1], msgspec.json.decode(row[2], type=Place)) if row else None


def erase_older(db: Db, before: str) -> None:
    for table in SIDE_TABLES:
        db.execute(f"DELETE FROM {table} WHERE at < ?", (before,))
