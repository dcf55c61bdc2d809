"""What each session and subagent has been shown, so that nothing is said twice and `why` can tell.

It lives in the registry, where no indexer ever holds the lock, and keeps no stored or typed text.
"""

import time
from collections.abc import Iterable
from typing import NamedTuple

import apsw

from margent_daemon.hook_events.payload import Event
from margent_daemon.reports import hook_stats
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory import usage
from margent_daemon.store.database import Db
from margent_daemon.store.migrations import migrate
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.layout import tokens_in
from margent_protocol.errors import StoreError

_KEPT_DAYS = 45  # longer than a host keeps a session that could be resumed
_MOST_SESSIONS = 10_000
_MOST_INJECTIONS = 50_000
_SESSIONS_NAMED = 5
_MOST_READERS = 1_000


class Entry(NamedTuple):
    key: str  # a record's revision, so that a change is shown again
    text: str
    reason: str  # never stored text
    instance: str
    record: str | None = None


class Row(NamedTuple):
    key: str
    agent: str
    instance: str
    record: str | None
    event: str
    reason: str
    tokens: int
    heading_tokens: int
    at: str
    prompt_id: str | None
    tool_use_id: str | None


class _LoadedByHosts(dict[tuple[str, str], set[str]]):
    """The rules that each reader's host gave it. Losing these costs one repetition."""


class Ledger:
    """What one session or subagent has been shown, as one hook call sees it.

    Using it takes the registry's lock until the transaction ends, so parallel hooks take turns.
    """

    def __init__(self, call: Call, event: Event) -> None:
        self._call = call
        self._event = event
        self._reader = (event.session_id, event.agent_id or "")
        self._opened = time.perf_counter()
        self._added: dict[int, Entry] = {}  # by row, once committed
        self._tally: hook_stats.Tally | None = None
        self._states: dict[str, str] | None = None
        self._stand_in: Db | None = None

    def has_shown(self, key: str) -> bool:
        loaded = self._call.core.state(_LoadedByHosts).get(self._reader, ())
        return key in loaded or key in self._shown()

    def note_loaded_by_host(self, keys: Iterable[str]) -> None:
        loaded = self._call.core.state(_LoadedByHosts)
        for key in keys if self._event.session_id else ():
            loaded.setdefault(self._reader, set()).add(key)
        if len(loaded) > _MOST_READERS:
            del loaded[next(iter(loaded))]

    def was_read(self, key: str) -> bool:
        """Whether the model has read an entry, which it does only after its batch of tools."""
        if self._shown().get(key) != "queued":
            # A hold that cannot be recorded would deny every retry too.
            return self.has_shown(key) or self._stand_in is not None
        query = "SELECT marks_batches FROM sessions WHERE id = ?"
        return not self._db.execute(query, self._reader[:1]).get

    def has_shown_lately(self, key: str, seconds: float) -> bool:
        query = (
            "SELECT count(*) FROM injections"
            " WHERE at > ? AND at < ? AND session = ? AND agent = ? AND key = ?"
        )
        now = self._call.core.clock()  # it may have gone back since
        span = timestamp(now - seconds), timestamp(now + seconds)
        return bool(self._db.execute(query, (*span, *self._reader, key)).get)

    def record(self, entries: list[Entry]) -> None:
        if not entries:
            return
        event, added = self._event, {}
        state = "queued" if event.tool_name else "read"
        turn = (self._call.now(), event.prompt_id, event.tool_use_id)
        for entry in entries:
            key, text, reason, instance, record = entry
            tokens = tokens_in(text)
            self._db.execute(
                "INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
                (*self._reader, key, state, instance, record, event.name, reason, tokens, *turn),
            )
            added[self._db.last_insert_rowid()] = entry
            self._shown()[key] = state
        self._db.execute("DELETE FROM injections WHERE n <= ?", (max(added) - _MOST_INJECTIONS,))
        self.note_session()
        self._call.after_commit(lambda: self._added.update(added))

    def end_batch(self) -> None:
        self._db.execute(
            "UPDATE injections SET state = 'read'"
            " WHERE session = ? AND agent = ? AND state = 'queued'",
            self._reader,
        )
        self.note_session()
        self._states = None

    def start_afresh(self) -> None:
        self._call.core.state(_LoadedByHosts).pop(self._reader, None)
        query = "UPDATE injections SET state = 'compacted' WHERE session = ? AND agent = ?"
        self._db.execute(query, self._reader)
        self._states = None

    def note_session(self) -> None:
        call, name = self._call, self._event.name
        marks = name == "PostToolBatch", name == "UserPromptSubmit", name == "SessionEnd"
        self._db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET last_seen = ?4, marks_batches = marks_batches | ?5,"
            " has_prompted = has_prompted | ?6, has_ended = ?7",
            (self._reader[0], call.instance, call.checkout.project.id, call.now(), *marks),
        )

    def close(self, tokens: int) -> None:
        """Book the whole answer: its cost, the memories that it used, and the time it took."""
        if entries := self._added.values():
            rest = tokens - sum(tokens_in(entry.text) for entry in entries)
            query = "UPDATE injections SET heading_tokens = ? WHERE n = ?"
            self._db.execute(query, (rest, min(self._added)))
            usage.note_used(self._call, [entry.record for entry in entries if entry.record])
        seconds = time.perf_counter() - self._opened
        self._tally = hook_stats.of_one_call(self._call.now(), seconds, len(self._added), tokens)
        hook_stats.add(self._db, self._call.instance, self._tally)

    def take_back(self) -> None:
        """Unrecords the entries of an answer that the hook did not wait for."""
        if self._added and self._tally and not self._stand_in:
            with self._call.core.stores.open(REGISTRY).writing(durable=False) as db:
                db.executemany("DELETE FROM injections WHERE n = ?", [(n,) for n in self._added])
                hook_stats.add(db, self._call.instance, self._tally.without_injections())

    @property
    def _db(self) -> Db:
        """The registry's writer or, while another program has locked it, an empty stand-in."""
        if not self._stand_in:
            try:
                return self._call.write(REGISTRY, durable=False)
            except StoreError as error:
                if not isinstance(error.__cause__, apsw.BusyError):
                    raise
            self._call.has_failed = True
            self._stand_in = apsw.Connection(":memory:")
            migrate(self._stand_in, self._call.core.stores.format_of(REGISTRY).migrations, None)
        return self._stand_in

    def _shown(self) -> dict[str, str]:
        if self._states is None or REGISTRY not in self._call.written:
            query = (
                "SELECT key, state FROM injections WHERE session = ? AND agent = ?"
                " AND state IN ('queued', 'read') ORDER BY state"
            )
            self._states = dict(self._db.execute(query, self._reader))
        return self._states


class Rehearsal(Ledger):
    """Stands in for a new session's ledger, and writes nothing."""

    def __init__(self, call: Call, event: Event) -> None:
        super().__init__(call, event)
        self.entries: list[Entry] = []

    def has_shown_lately(self, key: str, seconds: float) -> bool:
        return self.has_shown(key)

    def record(self, entries: list[Entry]) -> None:
        self.entries += entries

    def end_batch(self) -> None:
        """Does nothing, since a rehearsal queues no entry."""

    def _shown(self) -> dict[str, str]:
        return {entry.key: "read" for entry in self.entries}


def anyone_was_shown(db: Db, key: str, since: str) -> bool:
    query = "SELECT at > ? FROM injections WHERE key = ? ORDER BY n DESC LIMIT 1"
    return bool(db.execute(query, (since, key)).get)


def is_open(db: Db, session: str, since: str) -> bool:
    """Whether a session has called the hooks since a time, and has reported no end."""
    query = "SELECT 1 FROM sessions WHERE id = ? AND last_seen > ? AND NOT has_ended"
    return bool(db.execute(query, (session, since)).get)


def has_prompted(db: Db, session: str) -> bool:
    return bool(db.execute("SELECT has_prompted FROM sessions WHERE id = ?", (session,)).get)


def latest_session(call: Call) -> str | None:
    query = "SELECT id FROM sessions WHERE project = ? ORDER BY last_seen DESC LIMIT 1"
    project = call.checkout.project.id
    session: str | None = call.registry().execute(query, (project,)).get
    return session


def sessions_starting(call: Call, prefix: str) -> list[str]:
    """Returns a few of this instance's session ids with a prefix, an exact match first."""
    place = (call.instance, call.checkout.project.id)
    rows = call.registry().execute(
        "SELECT id FROM sessions WHERE (instance = ? OR project = ?) AND instr(id, ?) = 1"
        " ORDER BY id LIMIT ?",
        (*place, prefix, _SESSIONS_NAMED),
    )
    return [session for (session,) in rows]


def rows_of(call: Call, session: str) -> list[Row]:
    """Returns what a session and its subagents were shown, oldest first."""
    query = f"SELECT {', '.join(Row._fields)} FROM injections WHERE session = ? ORDER BY n"
    return [Row(*row) for row in call.registry().execute(query, (session,))]


def expire(call: Call) -> None:
    db, now = call.write(REGISTRY, durable=False), call.core.clock()
    old = db.execute(
        "DELETE FROM sessions WHERE last_seen < ? OR id IN"
        " (SELECT id FROM sessions ORDER BY last_seen DESC LIMIT -1 OFFSET ?) RETURNING id",
        (timestamp(now - _KEPT_DAYS * DAY), _MOST_SESSIONS),
    )
    db.executemany("DELETE FROM injections WHERE session = ?", old.fetchall())
    hook_stats.expire(db, now)
