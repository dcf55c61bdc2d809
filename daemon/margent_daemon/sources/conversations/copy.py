"""Bringing conversations from one store into another. What was erased there stays out."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.sources.conversations import command_runs, erasure, redaction
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.sources.conversations.writer import File, Session, store
from margent_daemon.store.database import Db
from margent_daemon.text.redaction import redact

_COLUMNS = ("uuid", "part", "at", "kind", "agent", "tool", "text", "call")


class Comparison(NamedTuple):
    """How one session of the source store compares with the target's."""

    n: int
    id: str
    missing: list[int]  # by their numbers in the source
    shared: int
    erased: int


def compare(source: Db, target: Db | None, project: str | None = None) -> Iterator[Comparison]:
    query = "SELECT n, id FROM chat_sessions WHERE ?1 IS NULL OR project = ?1 ORDER BY n"
    for n, id_ in list(source.execute(query, (project,))):
        yield compare_session(source, target, n, id_)


def compare_session(source: Db, target: Db | None, n: int, id_: str) -> Comparison:
    fate = """SELECT CASE
        WHEN EXISTS (SELECT 1 FROM chat_messages WHERE uuid = ?1 AND part = ?2) THEN 'shared'
        WHEN ?1 IN chat_erased OR ?4 IN chat_erased_sessions
            OR ?3 < (SELECT max(before) FROM chat_pruned) THEN 'erased'
        ELSE 'missing' END"""
    fates: dict[str, list[int]] = defaultdict(list)
    query = "SELECT n, uuid, part, at FROM chat_messages WHERE session = ? ORDER BY n"
    for number, *key in source.execute(query, (n,)):
        fates[target.execute(fate, (*key, id_)).get if target else "missing"].append(number)
    return Comparison(n, id_, fates["missing"], len(fates["shared"]), len(fates["erased"]))


def copy(source: Db, target: Db, session: Comparison, filed: Callable[[str], str] = str) -> None:
    """Copies a session's missing messages. `filed` gives the target's id for a project."""
    if not session.missing:
        return
    query = f"SELECT {', '.join(Session._fields)} FROM chat_sessions WHERE n = ?"
    about = Session(*source.execute(query, (session.n,)).get)
    title = redact(about.title) if about.title and not session.erased else None
    new = [
        (
            replace(said, text=redact(said.text)),
            [f._replace(project=filed(f.project)) for f in files],
        )
        for said, files in _messages(source, session.n, session.missing)
    ]
    weave_in(target, about._replace(project=filed(about.project), title=title), new)


def weave_in(target: Db, session: Session, new: Sequence[tuple[Message, Sequence[File]]]) -> None:
    """Store redacted messages, each at its time among those that the session has."""
    # Numbers give a session's order, so the messages that come after a gap are written again.
    n = _number_of(target, session.id)
    later = target.execute(
        "SELECT n FROM chat_messages WHERE session = ?1 AND n >="
        " (SELECT min(n) FROM chat_messages WHERE session = ?1 AND at > ?2) ORDER BY n",
        (n, min(said.at for said, _ in new)),
    )
    numbers = [number for (number,) in later]
    moved = _taken_out(target, n, numbers)
    merged = heapq.merge(moved, new, key=lambda pair: pair[0].at)
    store(target, session, merged)
    erasure.recount(target, _number_of(target, session.id))


def insert_after(db: Db, session: str, new: Mapping[int, Sequence[Message]]) -> int:
    """Store redacted messages behind those of a session with these numbers. Returns how many."""
    n = _number_of(db, session)
    query = f"SELECT {', '.join(Session._fields)} FROM chat_sessions WHERE n = ?"
    about = Session(*db.execute(query, (n,)).get)
    query = "SELECT n FROM chat_messages WHERE session = ? AND n > ? ORDER BY n"
    numbers = [number for (number,) in db.execute(query, (n, min(new)))]
    merged: list[tuple[Message, Sequence[File]]] = [(said, []) for said in new[min(new)]]
    for number, moved in zip(numbers, _taken_out(db, n, numbers), strict=True):
        merged += [moved, *((said, []) for said in new.get(number, ()))]
    added = store(db, about, merged) - len(numbers)
    erasure.recount(db, n)
    return added


def _taken_out(
    db: Db, session: int, numbers: Sequence[int]
) -> list[tuple[Message, Sequence[File]]]:
    """Removes messages that are about to be stored again under later numbers."""
    moved = _messages(db, session, numbers) if numbers else []
    erasure.drop(db, numbers)
    # They may get numbers that the second redaction has passed.
    db.execute(
        "UPDATE chat_redaction"
        " SET done = min(done, (SELECT coalesce(max(n), 0) FROM chat_messages))"
    )
    return [*moved]


def copy_project(source: Db, target: Db, project: str) -> None:
    for session in compare(source, target, project):
        copy(source, target, session)
    for table in erasure.SIDE_TABLES:
        _copy_rows(source, target, table, "WHERE project = ?", project)
    command_runs.add(target, command_runs.of_project(source, project))
    if redaction.is_pending(source):
        for id_ in redaction.sessions(source):
            redaction.redact_session(target, id_)
    # Tombstones name no project, so all of them go along.
    _copy_rows(source, target, "chat_erased")
    _copy_rows(source, target, "chat_erased_sessions")


def _copy_rows(source: Db, target: Db, table: str, where: str = "", *values: str) -> None:
    for row in source.execute(f"SELECT * FROM {table} {where}", values):
        target.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _number_of(db: Db, session: str) -> int:
    """Returns a session's number in a store, or 0 if it is not there."""
    return db.execute("SELECT n FROM chat_sessions WHERE id = ?", (session,)).get or 0


def _messages(db: Db, session: int, numbers: Sequence[int]) -> list[tuple[Message, list[File]]]:
    files = defaultdict(list)
    query = "SELECT message, project, file, is_change FROM chat_files WHERE session = ?"
    for message, *file in db.execute(query, (session,)):
        files[message].append(File(*file))
    query = f"SELECT {', '.join(_COLUMNS)} FROM chat_messages WHERE n = ?"
    return [
        (Message(**dict(zip(_COLUMNS, db.execute(query, (n,)).get, strict=True))), files[n])
        for n in numbers
    ]
