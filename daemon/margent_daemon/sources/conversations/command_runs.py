"""The shell commands that agents ran, and how each ended. Their text is already redacted."""

from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.store.database import Db

TABLE = "chat_commands"


class Run(NamedTuple):
    session: str
    call: str  # the tool call's id
    project: str
    at: str
    agent: str | None
    folder: str  # within the checkout, whose root is ""
    command: str
    has_failed: bool
    error: str | None  # the line that tells it, even if a pipe hid the exit status
    is_after_edit: bool  # files were edited since this agent's previous command

    @property
    def has_worked(self) -> bool:
        return not self.has_failed and self.error is None


_COLUMNS = "session_id, call, project, at, agent, folder, command, has_failed, error, is_after_edit"


def of_project(db: Db, project: str, since: str = "") -> list[Run]:
    """Lists a project's runs, oldest first."""
    return _select(db, "project = ? AND at >= ?", project, since)


def of_session(db: Db, session: str) -> list[Run]:
    """Lists the runs of a session and of its subagents, oldest first."""
    return _select(db, "session_id = ?", session)


def with_errors(db: Db, project: str) -> list[Run]:
    """Lists a project's runs that have an error line, oldest first."""
    return _select(db, "project = ? AND error IS NOT NULL", project)


def latest_errors(db: Db, project: str, word: str, most: int) -> list[Run]:
    """Lists those of a project's latest errors whose command holds a word, newest first."""
    latest = (
        "SELECT n FROM chat_commands WHERE project = ? AND error IS NOT NULL"
        " ORDER BY at DESC LIMIT ?"
    )
    return _select(db, f"n IN ({latest}) AND instr(command, ?)", project, most, word)[::-1]


def following(db: Db, run: Run, most: int) -> list[Run]:
    """Lists what the same agent ran next, oldest first."""
    own = "SELECT at, n FROM chat_commands WHERE session_id = ?1 AND call = ?2"
    condition = f"session_id = ?1 AND agent IS ?3 AND (at, n) > ({own})"
    return _select(db, condition, run.session, run.call, run.agent, most=most)


def worked_since(db: Db, project: str, since: str, word: str, most: int) -> list[Run]:
    """Lists the later runs that worked and whose command holds a word, oldest first."""
    condition = "project = ? AND at > ? AND NOT has_failed AND error IS NULL AND instr(command, ?)"
    return _select(db, condition, project, since, word, most=most)


def add(db: Db, runs: Iterable[Run]) -> None:
    """Stores the runs that are new."""
    query = f"INSERT OR IGNORE INTO chat_commands ({_COLUMNS}) VALUES ({', '.join('?' * 10)})"
    db.executemany(query, runs)


def _select(db: Db, condition: str, *values: str | int | None, most: int = -1) -> list[Run]:
    query = f"SELECT {_COLUMNS} FROM chat_commands WHERE {condition} ORDER BY at, n LIMIT {most}"
    return [
        Run(session, call, project, at, agent, folder, command, bool(failed), error, bool(edited))
        for session, call, project, at, agent, folder, command, failed, error, edited in db.execute(
            query, values
        )
    ]
