"""Learning concepts from new memories and conversations, a few at a time.

Nothing here runs when a memory or a message is stored. A job starts when the agent ends a turn, and
whoever asks for concepts first waits for a bounded part of the backlog.
"""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from margent_daemon.area import Area
from margent_daemon.call import Call, Handler, Reply
from margent_daemon.chat import erasure
from margent_daemon.clock import seconds_of
from margent_daemon.concepts import cursors, learning
from margent_daemon.concepts.learning import Passage
from margent_daemon.memory import secrecy
from margent_daemon.memory.index import MEMORIES
from margent_daemon.pacing import paced
from margent_daemon.store import records
from margent_daemon.store.database import BusyError, Db
from margent_daemon.store.records import Stamp, State

_BATCH = 10  # memories or messages in a transaction
_BATCHES_AWAITED = 50
_LATEST_MESSAGES = 10_000  # of a longer backlog, the rest is passed over
_READ_CHARS = 3_000  # of each text: what runs on beyond this is mostly pasted

_MEMORIES = """
SELECT v.n, r.n FROM revisions v CROSS JOIN records r ON r.id = v.record
WHERE v.n > ? AND r.type = 'memory' ORDER BY v.n LIMIT ?
"""
_MESSAGES = """
SELECT m.n, uuid, substr(text, 1, ?), at, project
FROM chat_messages m CROSS JOIN chat_sessions s ON s.n = m.session
WHERE m.n > ? AND kind IN ('human', 'assistant') ORDER BY m.n LIMIT ?
"""


def keeping_up(area: Area) -> Area:
    """The concepts' area, with handlers that first learn what is new."""

    def erase_project(db: Db, project: str) -> None:
        if area.erase_project:
            area.erase_project(db, project)
        _rewind(db)

    handlers = {op: after_learning(handler) for op, handler in area.handlers.items()}
    return dataclasses.replace(
        area, handlers=handlers, erase_project=erase_project, erase_derived=_erase_memories
    )


def after_learning(handler: Handler, batches: int = _BATCHES_AWAITED) -> Handler:
    def handle(op: Any, call: Call) -> Reply[Any]:
        catch_up(call, batches)
        return handler(op, call)

    return handle


def catch_up(call: Call, batches: int = _BATCHES_AWAITED) -> None:
    """Learns this much now and the rest in the background. It settles the call.

    While a long write holds the store, the answer goes with what has been learnt so far.
    """
    with contextlib.suppress(BusyError):
        if not call.is_busy(call.instance) and _learn(call, range(batches)):
            return
    call.settle()
    in_background(call)


def in_background(call: Call, *_: object) -> None:
    def work(job: Call) -> None:
        if _is_behind(job) and _learn(job, _in_lulls(job)):
            learning.drop_stray_mentions(job.write(job.instance, durable=False))

    call.in_background(f"concepts {call.instance}", work)


def erase(db: Db, choice: erasure.Choice, sessions: list[str], stamp: Stamp) -> bool:
    """Erases messages together with what was learnt from them. Whether any text went."""
    uuids = erasure.uuids_of(db, choice)
    held_any = erasure.erase(db, choice, sessions, stamp.at)
    if not db.table_exists("main", "concepts"):  # an old backup
        return held_any
    changes = db.total_changes()
    learning.erase_messages(db, uuids, choice.holding, stamp)
    held_any |= db.total_changes() > changes
    _rewind(db)
    return held_any


def _erase_memories(db: Db, ids: Sequence[str], stamp: Stamp) -> None:
    """Erases what was learnt from any revision of these memories alone."""
    bodies = (revision.body for id_ in ids for revision in records.history(db, id_))
    said = {(body.get("term", ""), body.get("value", "")[:_READ_CHARS]) for body in bodies}
    passages = (Passage("", value, 0, None, term) for term, value in said)
    learning.erase_sources(db, [learning.MEMORY + id_ for id_ in ids], passages, stamp)


def _in_lulls(job: Call) -> Iterator[int]:
    """After an import the backlog takes minutes, and would slow every answer meanwhile."""
    for batch in itertools.count():
        yield batch
        job.core.turns.wait_for_lull()


def _rewind(db: Db) -> None:
    """The numbers of the latest messages are used again once those are erased."""
    cursors.move(db, "messages", min(cursors.position(db, "messages"), _last_message(db)))


def _learn(call: Call, batches: Iterable[int]) -> bool:
    """Whether it got to the end."""
    for _ in paced(call, batches):
        if not _is_behind(call):
            return True
        stamp = call.stamp()
        db = call.write(call.instance, durable=False)
        if not _learn_memories(db, stamp):
            _learn_messages(db, stamp)
    return not _is_behind(call)


def _is_behind(call: Call) -> bool:
    if not (db := call.read(call.instance)):
        return False
    has_messages = cursors.position(db, "messages") < _last_message(db)
    return has_messages or bool(db.execute(_MEMORIES, (cursors.position(db, "memories"), 1)).get)


def _last_message(db: Db) -> int:
    return db.execute("SELECT max(n) FROM chat_messages").get or 0


def _learn_memories(db: Db, stamp: Stamp) -> bool:
    rows = list(db.execute(_MEMORIES, (cursors.position(db, "memories"), _BATCH)))
    numbers = dict.fromkeys(n for _, n in rows)
    ids = (db.execute("SELECT id FROM records WHERE n = ?", (n,)).get for n in numbers)
    doubted = learning.withdraw(db, [learning.MEMORY + id_ for id_ in ids])
    for record in MEMORIES.numbered(db, numbers):
        if record.state == State.LIVE:
            body, source = secrecy.masked(record.body), learning.MEMORY + record.id
            title = "" if body.is_untitled else body.term
            text = "" if body.value == secrecy.WITHHELD else body.value[:_READ_CHARS]
            at = seconds_of(record.updated)
            learning.learn(db, Passage(source, text, at, record.project, title), stamp)
    learning.drop_unfounded(db, doubted, stamp, even_confirmed=False)
    latest = db.execute("SELECT max(n) FROM revisions").get or 0
    cursors.move(db, "memories", rows[-1][0] if len(rows) == _BATCH else latest)
    return bool(rows)


def _learn_messages(db: Db, stamp: Stamp) -> None:
    last = _last_message(db)
    after = max(cursors.position(db, "messages"), last - _LATEST_MESSAGES)
    rows = list(db.execute(_MESSAGES, (_READ_CHARS, after, _BATCH)))
    for _, uuid, text, at, project in rows:
        said = Passage(
            learning.MESSAGE + uuid, text, seconds_of(min(at, stamp.at) or stamp.at), project
        )
        learning.learn(db, said, stamp)
    cursors.move(db, "messages", rows[-1][0] if len(rows) == _BATCH else last)
