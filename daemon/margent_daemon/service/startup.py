"""Becoming a data folder's one daemon. This imports little, as every racing caller runs it."""

import os
import stat
import sys
import time

from margent_daemon.service.transport import Endpoint, someone_listens
from margent_protocol.address import LOCK, LOG, after_moves
from margent_protocol.system import disk, locks

_PREDECESSOR_SECONDS = 30.0  # longer than a daemon takes to finish its requests and go
_POLL_SECONDS = 0.01
# Windows has no fork, and macOS's frameworks, which watch files, may crash after one.
FORKS = sys.platform == "linux"
_AFRESH = "MARGENT_STARTED_AFRESH"
_LISTENING = b"\0listening\n"


class Lock:
    """The daemon's kernel lock, which ends with its holder however that ends."""

    def __init__(self, data: str) -> None:
        self._path = os.path.join(data, LOCK)
        self._descriptor = disk.open_deletable(self._path, os.O_RDWR | os.O_CREAT)

    def take(self) -> bool:
        if not locks.take(self._descriptor):
            return False
        os.ftruncate(self._descriptor, 0)
        return True

    def announce(self) -> None:
        try:
            os.write(self._descriptor, str(os.getpid()).encode())
        except OSError:
            pass  # on a full disk it still serves, and its greeting names the process

    def is_in_place(self) -> bool:
        """Whether the lock's file is still there. If not, another daemon may hold a new one."""
        try:
            return os.path.samestat(os.stat(self._path), os.fstat(self._descriptor))
        except OSError:
            return False


def become_daemon(data: str) -> tuple[str, Lock, Endpoint]:
    """Returns in a detached child. The starter exits: 0 once anyone listens, or with the cause."""
    if not (FORKS or os.environ.pop(_AFRESH, "")):
        _start_afresh()
    os.closerange(3, 1_024)  # whatever the host left open in its hook
    os.umask(0o077)
    try:
        _make_private(data)
        lock = _wait_for_lock(data)
        if after_moves(data) != os.path.realpath(data):
            os._exit(0)  # it has moved meanwhile; the caller looks again, and finds the pointer
        endpoint = Endpoint(data)
        log = disk.open_deletable(os.path.join(data, LOG), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    except OSError as error:
        sys.exit(f"cannot use the data folder {data}: {error.strerror or error}")
    os.chdir("/")
    if sys.platform != "win32" and FORKS:
        os.setsid()
        if os.fork():  # a host that times its hook out kills the hook's descendants
            os._exit(0)
    else:
        try:
            os.write(2, _LISTENING)
        except OSError:
            pass  # the starter was killed, and the next caller is served all the same
    os.dup2(log, 1)  # whoever started it may be waiting for its output to end
    os.dup2(log, 2)
    os.close(log)
    return data, lock, endpoint


def _start_afresh() -> None:
    """Runs this command line again, detached, and exits as the starter would."""
    import subprocess

    from margent_protocol.system import processes

    daemon = processes.start_apart(
        [sys.executable, *sys.orig_argv[1:]],
        env={**os.environ, _AFRESH: "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    # Not to the pipe's end: on Windows an environment's `python.exe` stays and holds it open.
    for line in daemon.stderr or ():
        if line == _LISTENING:
            os._exit(0)
        os.write(2, line)
    os._exit(1 if daemon.wait() else 0)


def _make_private(data: str) -> None:
    os.makedirs(data, exist_ok=True)
    status = os.stat(data)
    is_shared = status.st_mode & stat.S_ISVTX or data == os.path.dirname(data)
    if is_shared or not disk.is_own(data):
        raise PermissionError("it must be a folder of your own, not a shared one")
    disk.make_private(data)


def _wait_for_lock(data: str) -> Lock:
    lock, deadline = Lock(data), time.monotonic() + _PREDECESSOR_SECONDS
    while not lock.take():
        if someone_listens(data):
            os._exit(0)
        if time.monotonic() > deadline:
            sys.exit(
                "another daemon holds the lock but does not listen; run `margent service stop`"
            )
        time.sleep(_POLL_SECONDS)
    return lock
