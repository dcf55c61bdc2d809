"""The latest conversations that a person held, and the files that they touched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from margent_daemon.sources.conversations import outline
from margent_daemon.store.database import Db

_TOUCHES = (
    "(s.project = :project OR s.n IN (SELECT session FROM chat_files WHERE project = :project))"
)


class Session(NamedTuple):
    n: int
    id: str
    host: str
    project: str
    folder: str | None
    branch: str | None
    title: str | None
    started: str
    ended: str
    messages: int


def sessions(db: Db, condition: str, values: Sequence[Any], limit: int = -1) -> list[Session]:
    """Returns the sessions that meet a condition on `chat_sessions AS s`, the latest first."""
    rows = db.execute(
        f"SELECT {', '.join(Session._fields)} FROM chat_sessions AS s WHERE {condition}"
        f" ORDER BY ended DESC, n DESC LIMIT {limit:d}",
        values,
    )
    return [Session(*row) for row in rows]


def with_content(db: Db, condition: str, values: Sequence[Any], limit: int) -> list[Session]:
    """Returns the latest sessions that meet a condition, without warm-ups and empty ones."""
    read = limit
    while True:
        found = sessions(db, condition, values, read)
        kept = [session for session in found if not outline.is_empty(db, session.n)]
        if len(kept) >= limit or len(found) < read:
            return kept[:limit]
        read *= 4


def held(db: Db, limit: int, *, without: str | None, project: str | None) -> list[Session]:
    """Returns the latest sessions that a person held, in or touching a project if one is given."""
    condition = f"id IS NOT :without AND (:project IS NULL OR {_TOUCHES}) AND NOT is_scripted"
    return with_content(db, condition, (without, project), limit)


def last_held(db: Db, project: str) -> str | None:
    """When the last conversation filed under a project ended. Quick enough for any hook."""
    found = with_content(db, "project = ? AND NOT is_scripted", (project,), 1)
    return found[0].ended if found else None


def projects_of(db: Db, session: Session) -> list[str]:
    query = "SELECT project FROM chat_files WHERE session = ? GROUP BY 1 ORDER BY min(message)"
    touched = [project for (project,) in db.execute(query, (session.n,))]
    return list(dict.fromkeys([session.project, *touched]))


def files_of(db: Db, session: int, project: str, limit: int) -> list[str]:
    """Lists a session's files: those changed before those only read, and the latest first."""
    rows = db.execute(
        "SELECT file FROM chat_files WHERE session = ? AND project = ?"
        " GROUP BY file ORDER BY max(is_change) DESC, max(message) DESC LIMIT ?",
        (session, project, limit),
    )
    return [file for (file,) in rows]
