"""What a hook does when the daemon has not answered. Only then is this imported."""

import contextlib
import os
import subprocess
import sys
import time

from margent_client import launch
from margent_protocol import trouble, unguarded, wire
from margent_protocol.address import data_folder

_PROBE = "margent-doctor:"  # its declaration takes too long to import
_FALLBACK = "margent_daemon.hook_events.guard_fallback"
_FOR_PYTHON = ("LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


def answer(payload: bytes, seconds: float) -> None:
    """Has a tool call guarded within `seconds`, and counts the daemon's failure."""
    event = _field(payload, b"hook_event_name") or _field(payload, b"hookEventName")
    if not event or _field(payload, b"session_id").startswith(_PROBE):
        return
    data = data_folder()
    if event in unguarded.EVENTS and not _guard(payload, data, seconds):
        with contextlib.suppress(OSError):  # which is all the more reason to tell the user
            unguarded.record(data)
    try:
        _count(data, event)
    except OSError:
        _count(trouble.spare_folder(), event)


def _guard(payload: bytes, data: str, seconds: float) -> bool:
    """Prints the verdict of a process that needs no store. False if that gave none in time."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-m", _FALLBACK, data, str(seconds)],
            input=payload,
            env=launch.environment_with(_FOR_PYTHON + wire.CALLER_VARIABLES),
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    sys.stdout.buffer.write(done.stdout)
    sys.stdout.buffer.flush()
    return True


def _count(folder: str, event: str) -> None:
    trouble.failed(folder, trouble.DAEMON, now := time.time())
    entry_point = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
    if event in trouble.TELLING_EVENTS and (line := trouble.notice(folder, now, entry_point)):
        os.write(1, b'{"systemMessage": "%s"}' % line.encode())  # it holds nothing to escape


def _field(payload: bytes, name: bytes) -> str:
    """Reads a payload's field by its quotes, which inside a JSON string would be escaped."""
    value = payload.partition(b'"%s"' % name)[2][:200].lstrip(b": \t\r\n")
    return value[1:].partition(b'"')[0].decode(errors="replace") if value[:1] == b'"' else ""
