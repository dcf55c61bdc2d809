"""Choosing messages and removing them from a store, with tombstones that keep them out."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.sources.conversations import command_runs, ids
from margent_daemon.store.database import AMONG, Db

# Tables that quote a conversation beside its messages. Each has `session_id`, `project` and `at`.
SIDE_TABLES = ("chat_uses", "chat_places")
_CANDIDATES_NAMED = 5


class Choice(NamedTuple):
    """Messages that meet all that is given. It means the same in every store and backup."""

    session: str | None = None
    uuids: Sequence[str] = ()
    holding: str | None = None
    before: str | None = None

    @property
    def is_whole_session(self) -> bool:
        return self == Choice(self.session)


class Extent(NamedTuple):
    messages: int
    sessions: list[str]


def sessions_starting(db: Db, prefix: str) -> list[str]:
    return ids.starting(db, "chat_sessions", "id", prefix, _CANDIDATES_NAMED)


def uuids_starting(db: Db, prefix: str) -> list[str]:
    return ids.starting(db, "chat_messages", "uuid", prefix, _CANDIDATES_NAMED)


def extent(db: Db, choice: Choice) -> Extent:
    chosen, values = _chosen(choice)
    rows = db.execute(
        "SELECT s.id, count(*) FROM chat_messages m JOIN chat_sessions s ON s.n = m.session"
        f" WHERE m.n IN ({chosen}) GROUP BY s.n ORDER BY s.ended DESC",
        values,
    )
    counts: dict[str, int] = dict(rows)
    return Extent(sum(counts.values()), [*counts])


def commands_holding(db: Db, choice: Choice) -> int:
    """Counts the commands whose line or error has the chosen text."""
    if not (choice.holding and db.table_exists("main", command_runs.TABLE)):
        return 0
    condition, values = _quoting(choice.holding, choice.session)
    return db.execute(f"SELECT count(*) FROM chat_commands WHERE {condition}", values).get or 0


def uuids_of(db: Db, choice: Choice) -> list[str]:
    chosen, values = _chosen(choice)
    query = f"SELECT DISTINCT uuid FROM chat_messages WHERE n IN ({chosen})"
    return [uuid for (uuid,) in db.execute(query, values)]


def erase(db: Db, choice: Choice, sessions: Sequence[str], now: str) -> bool:
    """Erases the chosen messages of `sessions`, and returns whether any text went."""
    chosen, values = _chosen(choice)
    numbers = [n for (n,) in db.execute(chosen, values)]
    db.execute(
        f"INSERT OR IGNORE INTO chat_erased SELECT uuid FROM chat_messages WHERE n {AMONG}",
        (json.dumps(numbers),),
    )
    if choice.is_whole_session:
        db.execute("INSERT OR IGNORE INTO chat_erased_sessions VALUES (?)", (choice.session,))
    if choice.before:  # a date to come must not keep out what has yet to be said
        db.execute("INSERT INTO chat_pruned VALUES (?)", (min(choice.before, now),))
    changes = db.total_changes()
    _remove(db, numbers)
    for table in SIDE_TABLES:
        query = f"DELETE FROM {table} WHERE session_id {AMONG} OR at < ?"
        db.execute(query, (json.dumps(sessions), choice.before))
    if choice.before:
        if db.table_exists("main", command_runs.TABLE):
            db.execute("DELETE FROM chat_commands WHERE at < ?", (choice.before,))
    else:
        command_runs.erase(db, f"session_id {AMONG}", (json.dumps(sessions),))
        if choice.holding:
            command_runs.erase(db, *_quoting(choice.holding, choice.session))
    return db.total_changes() > changes


def has_happened(db: Db) -> bool:
    """Whether a message has ever been erased from this store."""
    return bool(db.execute("SELECT 1 FROM chat_erased LIMIT 1").get)


def erase_project(db: Db, project: str) -> None:
    """Removes a project's conversations without tombstones, since they may only be moving."""
    query = (
        "SELECT n FROM chat_messages"
        " WHERE session IN (SELECT n FROM chat_sessions WHERE project = ?)"
    )
    _remove(db, [n for (n,) in db.execute(query, (project,))])
    for table in ("chat_sessions", command_runs.TABLE, *SIDE_TABLES):
        db.execute(f"DELETE FROM {table} WHERE project = ?", (project,))


def drop(db: Db, numbers: Sequence[int]) -> None:
    """Deletes the messages' rows. Their words stay in the index until it is merged."""
    listed = (json.dumps(numbers),)
    db.executemany("DELETE FROM chat_words WHERE rowid = ?", [(n,) for n in numbers])
    db.execute(
        "DELETE FROM chat_files WHERE (session, message) IN"
        f" (SELECT session, n FROM chat_messages WHERE n {AMONG})",
        listed,
    )
    db.execute(f"DELETE FROM chat_messages WHERE n {AMONG}", listed)


def recount(db: Db, session: int) -> None:
    """Updates the sessions' counts, and removes those with no message left."""
    db.execute(
        "DELETE FROM chat_sessions WHERE n = ?1"
        " AND NOT EXISTS (SELECT 1 FROM chat_messages WHERE session = ?1)",
        (session,),
    )
    db.execute(
        "UPDATE chat_sessions SET (started, ended, messages) ="
        " (SELECT min(at), max(at), count(*) FROM chat_messages WHERE session = ?1) WHERE n = ?1",
        (session,),
    )


def _remove(db: Db, numbers: Sequence[int]) -> None:
    if not numbers:
        return
    query = f"SELECT DISTINCT session FROM chat_messages WHERE n {AMONG}"
    sessions = list(db.execute(query, (json.dumps(numbers),)))
    drop(db, numbers)
    # A title is made of what was said.
    db.executemany("UPDATE chat_sessions SET title = NULL WHERE n = ?", sessions)
    for (session,) in sessions:
        recount(db, session)
    db.execute("INSERT INTO chat_words (chat_words) VALUES ('optimize')")


def _chosen(choice: Choice) -> tuple[str, list[str]]:
    """A query for the messages' numbers. A record goes whole, since its tombstone is its uuid."""
    conditions = {
        "session = (SELECT n FROM chat_sessions WHERE id = ?)": choice.session,
        f"uuid {AMONG}": json.dumps(choice.uuids) if choice.uuids else None,
        "text GLOB ?": choice.holding and _glob_for(choice.holding),
        "at < ?": choice.before,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    records = f"SELECT uuid FROM chat_messages WHERE {' AND '.join(given)}"
    return f"SELECT n FROM chat_messages WHERE uuid IN ({records})", [*given.values()]


def _quoting(text: str, session: str | None) -> tuple[str, tuple[str, str | None]]:
    condition = "(command GLOB ?1 OR error GLOB ?1) AND (?2 IS NULL OR session_id = ?2)"
    return condition, (_glob_for(text), session)


def _glob_for(text: str) -> str:
    """Returns a GLOB that ignores case in any script, as LIKE does only for ASCII."""

    def either_case(char: str) -> str:
        cases = {case for case in (char, char.lower(), char.upper()) if len(case) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or char in "*?[" else char

    return f"*{''.join(map(either_case, text))}*"
