"""The steps of redacting a store's conversations again, by today's rules."""

from typing import NamedTuple

import msgspec

from margent_daemon.store.database import Db
from margent_daemon.text.redaction import redact, redact_within
from margent_daemon.text.words import stems_of

_BATCH_MESSAGES, _BATCH_CHARS = 200, 50_000
_MERGED_PAGES = 100  # of the index, in one step


class Progress(NamedTuple):
    done: int  # the number of the last message that has been redacted
    changed: int  # texts
    is_finished: bool


class Change(NamedTuple):
    n: int
    uuid: str
    old: str
    new: str


class Batch(NamedTuple):
    after: int
    last: int
    keys: list[tuple[int, str, int]]  # of all its messages, since their numbers can be used again
    changes: list[Change]


def progress(db: Db) -> Progress | None:
    """Returns how far the pass has got, or None for a store that never needed it."""
    row = db.execute("SELECT done, changed, is_finished FROM chat_redaction").get
    return Progress(*row) if row else None


def is_pending(db: Db) -> bool:
    """Whether a store or a backup, of any format, may hold text that the old rules let through."""
    if not db.table_exists("main", "chat_redaction"):
        return db.table_exists("main", "chat_sessions") and bool(
            db.execute("SELECT 1 FROM chat_sessions UNION ALL SELECT 1 FROM chat_uses LIMIT 1").get
        )
    return bool((state := progress(db)) and not state.is_finished)


def next_batch(db: Db) -> Batch | None:
    """Redacts the next few messages without storing them, so the writer stays free meanwhile."""
    after = last = db.execute("SELECT done FROM chat_redaction").get
    query = "SELECT n, uuid, text FROM chat_messages WHERE n > ? ORDER BY n LIMIT ?"
    rows, changes, chars = db.execute(query, (after, _BATCH_MESSAGES)), [], 0
    for last, uuid, old in rows:
        if (new := redact(old)) != old:
            changes.append(Change(last, uuid, old, new))
        if (chars := chars + len(old)) >= _BATCH_CHARS:
            break
    rows.close(force=True)
    return Batch(after, last, _keys(db, after, last), changes) if last != after else None


def store_batch(db: Db, batch: Batch) -> bool:
    """Stores a batch. False if its messages have been moved or erased since it was read."""
    if db.execute("SELECT done FROM chat_redaction").get != batch.after:
        return False
    if _keys(db, batch.after, batch.last) != batch.keys:
        return False
    for n, _, _, new in batch.changes:
        db.execute("UPDATE chat_messages SET text = ? WHERE n = ?", (new, n))
        db.execute(
            "REPLACE INTO chat_words (rowid, body) VALUES (?, ?)", (n, " ".join(stems_of(new)))
        )
    db.execute("UPDATE chat_redaction SET done = ?", (batch.last,))
    count(db, len(batch.changes))
    return True


def _keys(db: Db, after: int, last: int) -> list[tuple[int, str, int]]:
    query = "SELECT n, uuid, part FROM chat_messages WHERE n > ? AND n <= ? ORDER BY n"
    return list(db.execute(query, (after, last)))


def sessions(db: Db) -> list[str]:
    """Lists the ids of the sessions that have a title, uses or a saved place."""
    query = (
        "SELECT id FROM chat_sessions WHERE title IS NOT NULL"
        " UNION SELECT session_id FROM chat_uses UNION SELECT session_id FROM chat_places"
    )
    return [id_ for (id_,) in db.execute(query)]


def redact_session(db: Db, id_: str) -> int:
    """Redacts what is kept of a session beside its messages. Returns how many texts changed."""
    changes = db.total_changes()
    if title := db.execute("SELECT title FROM chat_sessions WHERE id = ?", (id_,)).get:
        query = "UPDATE chat_sessions SET title = ?1 WHERE id = ?2 AND title != ?1"
        db.execute(query, (redact(title), id_))
    query = "SELECT DISTINCT text FROM chat_uses WHERE session_id = ?"
    for (old,) in list(db.execute(query, (id_,))):
        if (new := redact(old)) != old:
            query = "UPDATE OR REPLACE chat_uses SET text = ? WHERE session_id = ? AND text = ?"
            db.execute(query, (new, id_, old))
    if saved := db.execute("SELECT place FROM chat_places WHERE session_id = ?", (id_,)).get:
        place = msgspec.json.decode(saved)
        if (clean := redact_within(place)) != place:
            query = "UPDATE chat_places SET place = ? WHERE session_id = ?"
            db.execute(query, (msgspec.json.encode(clean).decode(), id_))
    return db.total_changes() - changes


def count(db: Db, changed: int) -> None:
    db.execute("UPDATE chat_redaction SET changed = changed + ?", (changed,))


def merge_words(db: Db, *, is_first: bool) -> bool:
    """One step of rewriting the index, which keeps replaced words until then. False at the end."""
    changes = db.total_changes()
    # FTS5 begins a merge of everything at a negative number, and goes on with it at a positive one.
    pages = -_MERGED_PAGES if is_first else _MERGED_PAGES
    db.execute("INSERT INTO chat_words (chat_words, rank) VALUES ('merge', ?)", (pages,))
    return db.total_changes() - changes > 1


def finish(db: Db) -> None:
    db.execute("UPDATE chat_redaction SET is_finished = 1")
