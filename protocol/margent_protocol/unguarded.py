"""The record of tool calls that went ahead because neither the daemon nor the fallback answered.

The hook writes it with no daemon to help and no time left, so a line is only a time.
"""

import os
import time

FILE = "unguarded.log"
EVENTS = ("PreToolUse", "preToolUse", "BeforeTool")  # before a tool call, as hosts name it

_LARGEST_BYTES = 64 * 1024  # then the older half goes


def record(data: str) -> None:
    """Notes a call that went ahead unguarded. Raises OSError if that cannot be written."""
    path = os.path.join(data, FILE)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        if log.tell() > _LARGEST_BYTES:
            log.seek(_LARGEST_BYTES // 2)
            kept = log.read().partition(b"\n")[2]
            log.truncate(0)
            log.write(kept)
        log.write(b"%d\n" % time.time())


def times(data: str, since: float = 0) -> list[int]:
    """When each call went ahead, in seconds since 1970, oldest first."""
    try:
        with open(os.path.join(data, FILE), "rb") as log:
            lines = log.read().split()
    except FileNotFoundError:
        return []
    return [int(line) for line in lines if line.isdigit() and int(line) >= since]
