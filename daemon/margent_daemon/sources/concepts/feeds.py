"""Learning concepts from new memories, documents and conversations, a few at a time.

Nothing here runs when a memory or a message is stored. A job starts when the agent ends a turn, and
whoever asks for concepts first waits for a bounded part of the backlog.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import evidence, headings
from margent_daemon.sources.concepts.evidence import Passage
from margent_daemon.sources.conversations import erasure, prose
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store import records
from margent_daemon.store.database import Db
from margent_daemon.store.records import Stamp, State
from margent_daemon.store.write_lock import BusyError
from margent_daemon.text.clock import seconds_of

_BATCH = 10  # memories or messages in a transaction
_BATCHES_AWAITED = 50
_UNLEARNT = 50  # rows of evidence in a transaction
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"  # the host's words
_CHATS = "conversations"
_OUTDATED = "messages"  # the cursor of a store that learnt plain words and stated links from them
_READ_CHARS = 3_000  # of each text: what runs on beyond this is mostly pasted

_MEMORIES = """
SELECT v.n, r.n FROM revisions v CROSS JOIN records r ON r.id = v.record
WHERE v.n > ? AND r.type = 'memory' ORDER BY v.n LIMIT ?
"""
_MESSAGES = """
SELECT m.n, uuid, substr(text, 1, ?), at, project, iif(kind = 'human', NULL, session)
FROM chat_messages m CROSS JOIN chat_sessions s ON s.n = m.session
WHERE m.n > ? AND kind IN ('human', 'assistant') ORDER BY m.n LIMIT ?
"""


def catch_up(call: Call, batches: int = _BATCHES_AWAITED) -> None:
    """Learns some batches now and the rest in the background. It commits the call.

    While a long write holds the store, the answer goes with what has been learnt so far.
    """
    with contextlib.suppress(BusyError):
        if not call.is_busy(call.instance) and _learn(call, range(batches)):
            return
    call.commit()
    in_background(call)


def in_background(call: Call, *_: object) -> None:
    def work(job: Call) -> None:
        if _is_behind(job) and _learn(job, _in_lulls(job)):
            evidence.drop_stray_mentions(job.write(job.instance, durable=False))

    call.in_background(f"concepts {call.instance}", work)


def erase(db: Db, choice: erasure.Choice, sessions: list[str], stamp: Stamp) -> bool:
    """Erases messages together with what was learnt from them. Whether any text went."""
    uuids = erasure.uuids_of(db, choice)
    held_any = erasure.erase(db, choice, sessions, stamp.at)
    changes = db.total_changes()
    evidence.erase_messages(db, uuids, choice.holding, stamp)
    held_any |= db.total_changes() > changes
    rewind(db)
    return held_any


def erase_memories(db: Db, ids: Sequence[str], stamp: Stamp) -> None:
    """Erases what was learnt from any revision of these memories alone."""
    bodies = (revision.body for id_ in ids for revision in records.history(db, id_))
    said = {(body.get("term", ""), body.get("value", "")[:_READ_CHARS]) for body in bodies}
    passages = (Passage("", value, 0, None, term) for term, value in said)
    evidence.erase_sources(db, [evidence.MEMORY + id_ for id_ in ids], passages, stamp)


def _in_lulls(job: Call) -> Iterator[int]:
    """Yields between requests only, since a backlog would slow every answer for minutes."""
    for batch in itertools.count():
        yield batch
        job.core.scheduler.wait_for_lull()


def rewind(db: Db) -> None:
    """Moves the cursor back to the last message, as erased ones' numbers are used again."""
    move(db, _CHATS, min(position(db, _CHATS), _last_message(db)))


def _learn(call: Call, batches: Iterable[int]) -> bool:
    """Learns from new memories and messages, and returns whether it got to the end."""
    for _ in paced(call, batches):
        if not _is_behind(call):
            return True
        stamp = call.stamp()
        db = call.write(call.instance, durable=False)
        if position(db, _OUTDATED):
            if not evidence.unlearn_conversations(db, _UNLEARNT, stamp):
                move(db, _OUTDATED, 0)
        elif not (_learn_memories(db, stamp) or _learn_documents(db, stamp)):
            _learn_messages(db, stamp)
    return not _is_behind(call)


def _is_behind(call: Call) -> bool:
    if not (db := call.read(call.instance)):
        return False
    return bool(
        position(db, _CHATS) < _last_message(db)
        or position(db, _OUTDATED)
        or db.execute(_MEMORIES, (position(db, "memories"), 1)).get
        or position(db, "documents") != headings.version(db)
    )


def _last_message(db: Db) -> int:
    return db.execute("SELECT max(n) FROM chat_messages").get or 0


def _learn_memories(db: Db, stamp: Stamp) -> bool:
    rows = list(db.execute(_MEMORIES, (position(db, "memories"), _BATCH)))
    numbers = dict.fromkeys(n for _, n in rows)
    ids = (db.execute("SELECT id FROM records WHERE n = ?", (n,)).get for n in numbers)
    doubted = evidence.withdraw(db, [evidence.MEMORY + id_ for id_ in ids])
    for record in MEMORIES.numbered(db, numbers):
        if record.state == State.LIVE:
            body, source = secrets.masked(record.body), evidence.MEMORY + record.id
            title = "" if body.is_untitled else body.term
            text = "" if body.value == secrets.WITHHELD else body.value[:_READ_CHARS]
            at = seconds_of(record.updated)
            evidence.learn(db, Passage(source, text, at, record.project, title), stamp)
    evidence.drop_unfounded(db, doubted, stamp, even_confirmed=False)
    latest = db.execute("SELECT max(n) FROM revisions").get or 0
    move(db, "memories", rows[-1][0] if len(rows) == _BATCH else latest)
    return bool(rows)


def _learn_documents(db: Db, stamp: Stamp) -> bool:
    """Takes one step of a pass over the documents, which starts when any has changed."""
    version = headings.version(db)
    if position(db, "documents") == version:
        return False
    if position(db, "documents in hand") != version:
        headings.withdraw_outdated(db, stamp)
        move(db, "documents in hand", version)
        move(db, "document", 0)
    if last := headings.learn_after(db, position(db, "document"), stamp):
        move(db, "document", last)
    else:
        move(db, "documents", version)
    return True


def _learn_messages(db: Db, stamp: Stamp) -> None:
    rows = list(db.execute(_MESSAGES, (_READ_CHARS, position(db, _CHATS), _BATCH)))
    for _, uuid, text, at, project, session in rows:
        if session and prose.is_narration(text):
            continue
        when = seconds_of(min(at, stamp.at) or stamp.at)
        source, said = evidence.MESSAGE + uuid, text.partition(_PLAN_FOOTER)[0]
        evidence.learn(db, Passage(source, said, when, project, session=session), stamp)
    move(db, _CHATS, rows[-1][0] if len(rows) == _BATCH else _last_message(db))


def position(db: Db, feed: str) -> int:
    return db.execute("SELECT n FROM concept_cursors WHERE feed = ?", (feed,)).get or 0


def move(db: Db, feed: str, n: int) -> None:
    db.execute("INSERT OR REPLACE INTO concept_cursors VALUES (?, ?)", (feed, n))
