"""When each host last began a conversation, by its own transcripts."""

import contextlib
import heapq

from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import transcript_files
from margent_daemon.sources.conversations.router import Router
from margent_daemon.text.clock import seconds_of

_MOST_OPENED = 1_000  # the latest written


def latest_starts(call: Call) -> dict[str, float]:
    """Leaves out subagents, and ignored or skipped folders."""
    written, router = {}, Router(call)
    for path in transcript_files.everywhere(call):
        with contextlib.suppress(OSError):
            written[path] = transcript_files.modified(path)
    starts: dict[str, float] = {}
    for path in heapq.nlargest(_MOST_OPENED, written, key=written.__getitem__):
        call.end_if_cancelled()
        with contextlib.suppress(OSError, ValueError, OverflowError):
            opening = transcript_files.context_of(call, path)
            if not opening or opening.agent:
                continue
            began = seconds_of(opening.at) if opening.at else written[path]
            is_latest = starts.get(opening.host, 0) < began <= call.core.clock()
            if is_latest and router.shelf_for(opening.folder):
                starts[opening.host] = began
    return starts
