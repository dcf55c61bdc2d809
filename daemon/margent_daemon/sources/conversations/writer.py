"""The one place that writes a conversation. What is there already, or was erased, is skipped."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from margent_daemon.sources.conversations import tombstones
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.store import bulk
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.words import stems_of


class Session(NamedTuple):
    id: str
    host: str
    project: str
    folder: str | None = None
    branch: str | None = None
    title: str | None = None
    is_scripted: bool = False


class File(NamedTuple):
    project: str
    file: str
    is_change: bool


_OPEN_SESSION = """
INSERT INTO chat_sessions
    (id, host, project, folder, branch, title, is_scripted, started, ended, messages)
VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?8, 0) ON CONFLICT DO NOTHING
"""
_ADD_MESSAGE = """
INSERT INTO chat_messages (n, uuid, part, session, at, kind, agent, tool, text, call)
VALUES {}
"""

_Filed = tuple[Message, Sequence[File]]


def store(db: Db, session: Session, messages: Iterable[tuple[Message, Sequence[File]]]) -> int:
    """Stores messages whose text is redacted, and returns how many were new."""
    if tombstones.has_session(db, session.id) or not (new := new_among(db, list(messages))):
        return 0
    times = [said.at for said, _ in new]
    db.execute(_OPEN_SESSION, (*session, times[0]))
    number = db.execute("SELECT n FROM chat_sessions WHERE id = ?", (session.id,)).get
    last = db.execute("SELECT max(n) FROM chat_messages").get or 0
    rows, words, touched = [], [], []
    for n, (m, files) in enumerate(new, last + 1):
        rows.append((n, m.uuid, m.part, number, m.at, m.kind, m.agent, m.tool, m.text, m.call))
        words.append((n, m.stems or " ".join(stems_of(m.text))))
        for file in files:
            touched.append((n, number, *file))
    bulk.insert(db, _ADD_MESSAGE, rows)
    bulk.insert(db, "INSERT OR IGNORE INTO chat_files VALUES {}", touched)
    bulk.insert(db, "INSERT INTO chat_words (rowid, body) VALUES {}", words)
    db.execute(
        "UPDATE chat_sessions SET started = min(started, ?), ended = max(ended, ?),"
        " messages = messages + ? WHERE n = ?",
        (min(times), max(times), len(new), number),
    )
    return len(new)


def stored_among(db: Db, uuids: Iterable[str]) -> set[tuple[str, int]]:
    """Returns the stored ones among these uuids, each with one of its parts."""
    query = f"SELECT uuid, part FROM chat_messages WHERE uuid {AMONG}"
    return set(db.execute(query, (json.dumps([*uuids]),)))


def new_among(db: Db, messages: Sequence[_Filed]) -> list[_Filed]:
    """The messages that are neither stored nor erased."""
    uuids = [said.uuid for said, _ in messages]
    seen, erased = stored_among(db, uuids), tombstones.among(db, uuids)
    pruned, new = tombstones.pruned_before(db), []
    for said, files in messages:
        key = (said.uuid, said.part)
        if said.at >= pruned and said.uuid not in erased and key not in seen:
            seen.add(key)
            new.append((said, files))
    return new


def describe(db: Db, session: Session) -> None:
    """Bring a stored session up to date. Once a person has taken part, it is not scripted."""
    db.execute(
        "UPDATE chat_sessions SET folder = coalesce(?, folder), branch = coalesce(?, branch),"
        " title = coalesce(?, title), is_scripted = is_scripted AND ? WHERE id = ?",
        (session.folder, session.branch, session.title, session.is_scripted, session.id),
    )


def add_titles(db: Db, by_message: Mapping[str, str]) -> None:
    """Titles the untitled sessions that hold these messages."""
    db.executemany(
        "UPDATE chat_sessions SET title = nullif(?2, '') WHERE title IS NULL"
        " AND n IN (SELECT session FROM chat_messages WHERE uuid = ?1)"
        " AND NOT EXISTS (SELECT 1 FROM chat_erased)",  # a title might quote what was erased
        [*reversed([*by_message.items()])],
    )
