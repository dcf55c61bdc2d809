"""The latest conversations that a person held, and the files that they touched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from margent_daemon.store.database import Db

# Scripted runs are left out, and so are sessions of nothing but commands such as `/clear`.
_HELD = (
    "NOT is_scripted AND EXISTS (SELECT 1 FROM chat_messages WHERE session = s.n"
    " AND (kind = 'assistant' OR kind = 'human' AND coalesce(tool, '') NOT LIKE '/%'))"
)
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


def held(db: Db, limit: int, *, without: str | None, project: str | None) -> list[Session]:
    """Returns the latest sessions that a person held, in or touching a project if one is given."""
    condition = f"id IS NOT :without AND (:project IS NULL OR {_TOUCHES}) AND {_HELD}"
    return sessions(db, condition, (without, project), limit)


def last_held(db: Db, project: str) -> str | None:
    """When the last conversation filed under a project ended. Quick enough for any hook."""
    ended: str | None = db.execute(
        f"SELECT ended FROM chat_sessions AS s WHERE project = ? AND {_HELD}"
        " ORDER BY ended DESC LIMIT 1",
        (project,),
    ).get
    return ended


def opening_of(db: Db, session: int) -> str:
    """The first thing asked. A command without arguments is the last resort."""
    text: str | None = db.execute(
        "SELECT text FROM chat_messages WHERE session = ? AND kind = 'human'"
        " ORDER BY text IS tool, n LIMIT 1",
        (session,),
    ).get
    return text or ""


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
