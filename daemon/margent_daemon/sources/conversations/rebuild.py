"""Whether conversations are being kept and can be found, and indexing their words anew."""

from collections.abc import Iterator

from margent_daemon.indexing import rebuild
from margent_daemon.indexing.rebuild import Index
from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import capture, transcript_files, vectors
from margent_daemon.store.database import Db
from margent_daemon.text.clock import DAY, for_reading, seconds_of
from margent_daemon.text.words import stems_of
from margent_protocol import trouble
from margent_protocol.operations.health import Check

_BATCH = 200
_NAME = "capture"
_CATCH_UP = "margent index-chat"


def check_capture(call: Call) -> Iterator[Check]:
    health = capture.health(call)
    last = for_reading(health.captured) if health.captured else "never"
    if not call.settings.capture:
        yield Check(_NAME, "ok", "switched off")
    elif trouble.CAPTURE in trouble.failing(str(call.core.data)):
        summary = f"the latest attempt failed; last kept a message: {last}"
        yield Check(_NAME, "fault", summary, health.failure or "", _CATCH_UP)
    elif (since := health.captured or health.began) and _was_written_long_after(call, since):
        summary = f"a host has newer transcripts, maybe of ignored folders; last kept: {last}"
        yield Check(_NAME, "note", summary, fix=_CATCH_UP)
    else:
        summary = f"last kept a message {last}" if health.captured else "no conversation yet"
        yield Check(_NAME, "ok", summary)


def _was_written_long_after(call: Call, moment: str) -> bool:
    limit = seconds_of(moment) + DAY
    paths = transcript_files.everywhere(call)
    return any(transcript_files.modified(path) > limit for path in paths)


def _is_whole(db: Db) -> bool:
    return rebuild.have_equal_rows(db, "chat_messages", "chat_words_docsize")


def _rebuild(call: Call, instance: str) -> None:
    db = call.write(instance, durable=False)
    rebuild.empty_words(db, "chat_words")
    db.execute("DELETE FROM chat_passages")
    last = db.execute("SELECT max(n) FROM chat_messages").get or 0
    for start in paced(call, range(0, last, _BATCH)):
        call.progress("Indexing conversations", start, last)
        db = call.write(instance, durable=False)
        query = "SELECT n, text FROM chat_messages WHERE n > ? AND n <= ?"
        rows = db.execute(query, (start, start + _BATCH)).fetchall()
        words = [(n, " ".join(stems_of(str(text)))) for n, text in rows]
        db.executemany("REPLACE INTO chat_words (rowid, body) VALUES (?, ?)", words)
    vectors.start(call, instance)


INDEX = Index("conversations", _is_whole, _rebuild)
