"""OpenCode's SQLite store as transcripts, each with the path `<store>/<session id>`.

A place in such a transcript is a time, in milliseconds. Messages come in the shape of version 2.
"""

import contextlib
import errno
import fnmatch
import os
from collections.abc import Generator, Iterator
from typing import NamedTuple

import apsw

from margent_daemon.sources.conversations.readers.model import (
    Context,
    Record,
    record_at,
    record_in,
)
from margent_daemon.text.clock import timestamp

HOST = "opencode"

_BUSY_MILLISECONDS = 2_000
_ANY_SESSION = "ses_*"


class _Version(NamedTuple):
    sessions: str
    messages: str
    is_fork: str  # these three are SQL
    type: str
    order: str


_FIRST = _Version("session", "message", "title LIKE '%(fork #%'", "NULL", "time_created, id")
_SECOND = _Version("session_v2", "session_message", "fork_session_id NOT NULL", "type", "seq")
_FIRST_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_SECOND_PARTS = "SELECT CAST(data AS BLOB) FROM session_part WHERE message_id = ? ORDER BY ordinal"
# The same file holds the user's credentials.
_READABLE = frozenset({"sqlite_master", "part", "session_part", *_FIRST[:2], *_SECOND[:2]})


class _Session(NamedTuple):
    version: _Version
    id: str
    parent: str
    folder: str
    title: str
    began: int
    updated: int
    is_fork: bool


def is_store(path: str) -> bool:
    return fnmatch.fnmatch(os.path.basename(path), "opencode*.db")


def is_session(path: str) -> bool:
    store, name = os.path.split(path)
    return fnmatch.fnmatchcase(name, _ANY_SESSION) and os.path.isfile(store)


def sessions_in(store: str) -> list[str]:
    """Lists a store's transcripts. A damaged store has one, whose reading tells the fault."""
    try:
        with _opened(store) as db:
            ids = [session.id for session in _sessions(db, "1")]
    except OSError:
        ids = [_ANY_SESSION]
    return [os.path.join(store, id_) for id_ in dict.fromkeys(ids)]


def with_subagents(path: str) -> list[str]:
    store, id_ = os.path.split(path)
    ids = [id_]
    with contextlib.suppress(OSError), _opened(store) as db:
        for parent in ids:
            ids += {child.id for child in _sessions(db, "parent_id = ?", parent)}.difference(ids)
    return [os.path.join(store, each) for each in ids]


def beside(path: str) -> list[str]:
    """The transcripts that began in the same folder."""
    store, id_ = os.path.split(path)
    with contextlib.suppress(OSError), _opened(store) as db:
        found = _sessions(db, "directory = ?", _session(db, id_).folder)
        return [os.path.join(store, session.id) for session in found]
    return []


def changed(path: str) -> int:
    """When a session or its last message was last written."""
    store, id_ = os.path.split(path)
    with _opened(store) as db:
        session = _session(db, id_)
        query = (
            f"SELECT CAST(time_updated AS INTEGER) FROM {session.version.messages}"
            " WHERE session_id = ? ORDER BY time_created DESC LIMIT 1"
        )
        return max(session.updated, db.execute(query, (id_,)).get or 0)


def opening_of(path: str) -> Context:
    store, id_ = os.path.split(path)
    with _opened(store) as db:
        line = [session := _session(db, id_)]
        while (parents := _sessions(db, "id = ?", line[-1].parent)) and parents[0] not in line:
            line.append(parents[0])
    agent = id_ if line[1:] else ""
    return Context(HOST, line[-1].id, _time(session.began), session.folder, agent=agent)


def records(path: str, start: int) -> Generator[tuple[int, Record | None]]:
    """Yields each message from `start` on, with its place, until one that is still being written.

    A damaged one is None.
    """
    store, id_ = os.path.split(path)
    with _opened(store) as db:
        session = _session(db, id_)
        version = session.version
        query = (
            f"SELECT CAST(id AS TEXT), CAST(time_created AS INTEGER), {version.type},"
            f" CAST(data AS BLOB) FROM {version.messages}"
            f" WHERE session_id = ? AND time_created >= ? ORDER BY {version.order}"
        )
        copied_until = session.began if session.is_fork else 0
        has_parts = "session_part" in _tables(db)
        held: list[tuple[int, Record | None]] = []
        for message, created, type_, data in db.execute(query, (id_, max(start, copied_until))):
            if record := record_in(data or b""):
                record |= {"id": message, "timestamp": _time(created), "title": session.title}
                if version is _FIRST:
                    record |= _as_second(record, _parts(db, _FIRST_PARTS, message))
                else:
                    parts = has_parts and _parts(db, _SECOND_PARTS, message)
                    record |= {"type": type_, "content": parts or record.get("content")}
            if record and record["type"] in ("assistant", "compaction"):
                yield from held  # the host has gone on, so that one was abandoned
                held = []
            if held or (record and _is_unfinished(record)):
                held.append((created, record))
            else:
                yield created, record


def _time(milliseconds: int) -> str:
    try:
        return timestamp(milliseconds / 1000)
    except (ValueError, OverflowError, OSError):
        return ""


def _is_unfinished(message: Record) -> bool:
    if message["type"] == "compaction":
        return message.get("status") == "running"
    return message["type"] == "assistant" and "completed" not in record_at(message, "time")


def _parts(db: apsw.Connection, query: str, message: str) -> list[Record]:
    return [part for (data,) in db.execute(query, (message,)) if (part := record_in(data or b""))]


def _as_second(message: Record, parts: list[Record]) -> Record:
    """Returns the type and content of a message of version 1, without what was added to it."""
    content = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    if message.get("summary") is not True:
        return {"type": message.get("role"), "content": content}
    status = "completed" if "completed" in record_at(message, "time") else "running"
    return {"type": "compaction", "content": content, "status": status}


def _session(db: apsw.Connection, id_: str) -> _Session:
    """Version 2 copies the sessions of version 1, so the one that went on is taken."""
    if not (found := _sessions(db, "id = ?", id_)):
        raise FileNotFoundError(errno.ENOENT, "there is no such session")
    return max(found, key=lambda session: session.updated)


def _sessions(db: apsw.Connection, condition: str, *values: str) -> list[_Session]:
    tables = _tables(db)
    return [
        _Session(version, *row)
        for version in (_SECOND, _FIRST)
        if version.sessions in tables
        for row in db.execute(
            "SELECT format('%s', id), format('%s', parent_id), format('%s', directory),"
            " format('%s', title), CAST(time_created AS INTEGER), CAST(time_updated AS INTEGER),"
            f" {version.is_fork} FROM {version.sessions} WHERE {condition}",
            values,
        )
    ]


def _tables(db: apsw.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}


@contextlib.contextmanager
def _opened(store: str) -> Iterator[apsw.Connection]:
    """Opens a store to read its conversations only. Its faults are raised as OSError."""
    try:
        with contextlib.closing(apsw.Connection(store, apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(_BUSY_MILLISECONDS)
            db.authorizer = _authorize
            yield db
    except (apsw.Error, UnicodeError) as error:
        raise OSError(errno.EIO, str(error)) from None


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    is_barred = action == apsw.SQLITE_READ and table not in _READABLE
    return apsw.SQLITE_DENY if is_barred else apsw.SQLITE_OK
