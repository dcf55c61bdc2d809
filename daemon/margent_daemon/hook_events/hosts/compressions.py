"""Noticing from its transcript that Gemini CLI has compressed a chat.

No hook follows a compression, and `PreCompress` also fires when none comes of it.
"""

import os

from cachetools import LRUCache

from margent_daemon.hook_events import ledger
from margent_daemon.hook_events.payload import Event
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations.readers import gemini
from margent_daemon.sources.conversations.readers.model import Context, record_in, text_at
from margent_daemon.text.clock import seconds_of, timestamp
from margent_protocol.wire import HOST_VARIABLE

_MOST_BYTES = 2**21  # from a transcript's end
_MOST_TRANSCRIPTS = 1_000


class _Offsets(LRUCache[str, int]):
    """How far each transcript has been searched."""

    def __init__(self) -> None:
        super().__init__(_MOST_TRANSCRIPTS)


def has_new(call: Call, event: Event) -> bool:
    """Whether the chat was compressed since this was last asked."""
    path = event.transcript_path
    if call.caller.variables.get(HOST_VARIABLE) != "gemini" or not (path and os.path.isfile(path)):
        return False
    offsets = call.core.state(_Offsets)
    known = offsets.get(path)
    try:
        with open(path, "rb") as file:
            start = file.seek(max(known or 0, os.path.getsize(path) - _MOST_BYTES))
            added = file.read(_MOST_BYTES)
        offsets[path] = start + added.rfind(b"\n") + 1
        if not (written := _latest_summary(added[: offsets[path] - start])):
            return False
        at = timestamp(seconds_of(written))
    except (OSError, ValueError, OverflowError):
        return False
    # After a restart or in a resumed chat, an old summary is met for the first time.
    return known is not None or not ledger.is_open(call.registry(), event.session_id, at)


def _latest_summary(lines: bytes) -> str:
    """Returns when the last summary among some records was written, or nothing."""
    for line in reversed(lines.splitlines() if gemini.SUMMARY_END.encode() in lines else []):
        record = record_in(line) if gemini.SUMMARY_END.encode() in line else None
        if record and any(m.kind == "compaction" for m in gemini.read(record, Context("gemini"))):
            return text_at(record, "timestamp")
    return ""
