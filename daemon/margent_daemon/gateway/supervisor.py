"""`supervisor.py DAEMON_PID COMMAND...` runs a worker, and ends it and all that it started as soon
as the worker or the daemon ends, or the daemon asks. A killed daemon could not do that itself.

It leads a process group, and shares stdin and stderr with the worker. It passes the worker's
messages on, since the MCP SDK would let one without an end fill the daemon's memory.
On Windows the MCP SDK's job object does the ending. It runs with `-IS`: the standard library only.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO

MARK = "\0margent "  # starts the keeper's own lines on stderr: "pid N", "end WHY", "cut WHY"
_LARGEST_MESSAGE_MB = 64
_BUFFER_BYTES = 2**16

_WATCH_SECONDS = 0.1
_GRACE_SECONDS = 0.5  # to notice that stdin has closed, and as long again after SIGTERM
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_IS_LINUX = sys.platform == "linux"


def command_for(worker: list[str]) -> list[str]:
    return [sys.executable, "-IS", __file__, str(os.getpid()), *worker]


def _relay(messages: IO[bytes] | None) -> threading.Thread:
    """Closes stdout once the worker's ends, or holds too long a line."""
    assert messages
    limit = _LARGEST_MESSAGE_MB * 2**20

    def pass_on() -> None:
        with contextlib.suppress(OSError), messages, open(1, "wb") as daemon:
            while message := messages.readline(limit + 1):
                if len(message) > limit:
                    _tell(f"cut sent a message over the limit of {_LARGEST_MESSAGE_MB} MB")
                    return
                daemon.write(message)
                daemon.flush()

    thread = threading.Thread(target=pass_on, daemon=True)
    thread.start()
    return thread


def _keep_in_job(command: list[str]) -> str:
    import shutil

    try:
        # Only a search finds `npx.cmd` for `npx`.
        program = shutil.which(command[0]) or command[0]
        worker = subprocess.Popen(
            [program, *command[1:]], _BUFFER_BYTES, stdin=0, stdout=subprocess.PIPE, stderr=2
        )
    except OSError as error:
        return f"{command[0]} cannot be run: {error.strerror}"
    _tell(f"pid {worker.pid}")
    relay, status = _relay(worker.stdout), worker.wait()
    relay.join(_GRACE_SECONDS)
    return f"it exited with status {status}"


def _keep(daemon: int, command: list[str]) -> str:
    if sys.platform == "win32":
        return _keep_in_job(command)
    stopping: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: stopping.append(received))
    _prctl(_SET_CHILD_SUBREAPER, 1)  # so that a descendant which leaves the group is still found
    try:
        worker = subprocess.Popen(
            command,
            _BUFFER_BYTES,
            stdout=subprocess.PIPE,
            umask=0o022,  # the daemon's would hide the files that a worker writes
            preexec_fn=lambda: _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL),
        )
    except OSError as error:
        return f"{command[0]} cannot be run: {error.strerror}"
    os.close(0)
    _tell(f"pid {worker.pid}")
    relay = _relay(worker.stdout)
    statuses: dict[int, int] = {}

    def has_ended() -> bool:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == worker.pid:
                    statuses[worker.pid] = os.waitstatus_to_exitcode(ended[1])
        return bool(statuses)

    while not (has_ended() or stopping or os.getppid() != daemon):
        time.sleep(_WATCH_SECONDS)
    _allow(has_ended)
    os.killpg(os.getpid(), signal.SIGTERM)
    _allow(lambda: has_ended() and not _children())
    while children := _children():  # each one's orphans become this process's children
        for child in children:
            with contextlib.suppress(PermissionError):
                os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    relay.join(_GRACE_SECONDS)  # for its last message
    status = statuses.get(worker.pid, -signal.SIGKILL)
    return f"it exited with status {status}" if status >= 0 else f"it got signal {-status}"


def _allow(is_over: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _GRACE_SECONDS
    while not is_over() and time.monotonic() < deadline:
        time.sleep(_WATCH_SECONDS / 10)


def _prctl(option: int, value: int) -> None:
    if _IS_LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _children() -> list[int]:
    children = []
    for pid in filter(str.isdigit, os.listdir("/proc") if _IS_LINUX else []):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(pid))
    return children


def _tell(news: str) -> None:
    with contextlib.suppress(OSError):  # the daemon may have gone
        os.write(2, os.fsencode(f"{MARK}{news}\n"))


if __name__ == "__main__":
    try:
        _tell(f"end {_keep(int(sys.argv[1]), sys.argv[2:])}")
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
