"""The shell commands that agents ran, and how each ended. Their text is already redacted."""

from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.sources.conversations import tombstones
from margent_daemon.store import bulk
from margent_daemon.store.database import Db
from margent_daemon.text.clock import seconds_of, timestamp

TABLE = "chat_commands"
MOST_KEPT = 20_000  # of a project
UNNAMED = "unnamed-"  # starts the id of a call that its hook gave none
TOMBSTONE = "session_id || '/' || call"  # a run's entry among the erased

_HOOK_LAG_SECONDS = 10
_TRIM = """
DELETE FROM chat_commands WHERE project = ?1
    AND at < (SELECT at FROM chat_commands WHERE project = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)
"""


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


def worked_since(db: Db, project: str, since: str, word: str) -> list[Run]:
    """Lists the later runs that worked and whose command holds a word, oldest first."""
    condition = "project = ? AND at > ? AND NOT has_failed AND error IS NULL AND instr(command, ?)"
    return _select(db, condition, project, since, word)


def latest_that_worked(
    db: Db, project: str, words: Sequence[str], longest: int, most: int
) -> list[Run]:
    """Lists the latest short runs that worked and hold any of these lower-case words."""
    holds = " OR ".join("instr(lower(command), ?)" for _ in words)
    latest = (
        "SELECT n FROM chat_commands WHERE project = ? AND NOT has_failed AND error IS NULL"
        f" AND length(command) <= ? AND ({holds}) ORDER BY at DESC LIMIT ?"
    )
    return _select(db, f"n IN ({latest})", project, longest, *words, most)


def add(db: Db, runs: Sequence[Run]) -> None:
    """Stores the runs that are neither stored nor erased."""
    new = [run for run in runs if not (run.call.startswith(UNNAMED) and _is_told(db, run))]
    _insert(db, new, "NOTHING")


def mark_after_edit(db: Db, calls: Sequence[tuple[str, str]]) -> None:
    """Notes that these runs came after an edit. Each is a session and a tool call's id."""
    query = "UPDATE chat_commands SET is_after_edit = 1 WHERE session_id = ? AND call = ?"
    db.executemany(query, calls)


def replace(db: Db, runs: Sequence[Run]) -> None:
    """Stores a transcript's runs in place of what hooks reported, which is less exact."""
    unnamed = "session_id = ? AND call GLOB ? || '*'"
    for session in {run.session for run in runs}:
        lines = tuple(run.command for run in runs if run.session == session)
        for heard in _select(db, unnamed, session, UNNAMED):
            if heard.command.endswith(lines):
                query = "DELETE FROM chat_commands WHERE session_id = ? AND call = ?"
                db.execute(query, (session, heard.call))
    told = "at, agent, folder, command, has_failed, error, is_after_edit"
    _insert(db, runs, f"UPDATE SET ({told}) = (excluded.{told.replace(', ', ', excluded.')})")


def erase(db: Db, condition: str, values: Sequence[str | None] = ()) -> None:
    """Erases runs, with tombstones. An old backup has none."""
    if db.table_exists("main", TABLE):
        chosen = f"FROM chat_commands WHERE {condition}"
        db.execute(f"INSERT OR IGNORE INTO chat_erased SELECT {TOMBSTONE} {chosen}", values)
        db.execute(f"DELETE {chosen}", values)


def _is_told(db: Db, run: Run) -> bool:
    """Whether a run's transcript was read before its hook's report could be stored."""
    since = timestamp(max(seconds_of(run.at) - _HOOK_LAG_SECONDS, 0))
    lately = _select(db, "session_id = ? AND at >= ?", run.session, since)
    return run.command.endswith(tuple(r.command for r in lately if not r.call.startswith(UNNAMED)))


def _insert(db: Db, runs: Sequence[Run], on_conflict: str) -> None:
    pruned = tombstones.pruned_before(db)
    erased = tombstones.among(db, (f"{run.session}/{run.call}" for run in runs))
    forgotten = {id_ for id_ in {run.session for run in runs} if tombstones.has_session(db, id_)}
    bulk.insert(
        db,
        f"INSERT INTO chat_commands ({_COLUMNS}) VALUES {{}}"
        f" ON CONFLICT (session_id, call) DO {on_conflict}",
        [
            run
            for run in runs
            if run.at >= pruned
            and run.session not in forgotten
            and f"{run.session}/{run.call}" not in erased
        ],
    )
    for project in {run.project for run in runs}:
        db.execute(_TRIM, (project, MOST_KEPT - 1))


def _select(db: Db, condition: str, *values: str | int | None, most: int = -1) -> list[Run]:
    query = f"SELECT {_COLUMNS} FROM chat_commands WHERE {condition} ORDER BY at, n LIMIT {most}"
    return [
        Run(session, call, project, at, agent, folder, command, bool(failed), error, bool(edited))
        for session, call, project, at, agent, folder, command, failed, error, edited in db.execute(
            query, values
        )
    ]
