"""Starting a daemon, and telling from its lock file what state it is in."""

import os
import sys

from margent_protocol.address import LOCK
from margent_protocol.errors import MargentError

# The daemon outlives its caller and serves others, so it inherits no key, token or setting.
_INHERITED = ("HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_NEEDED_ON_WINDOWS = (
    "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
    "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
    "PROCESSOR_ARCHITECTURE",
)  # fmt: skip


def environment_with(names: tuple[str, ...]) -> dict[str, str]:
    """Returns these variables of this process, and those that every program needs."""
    names += _NEEDED_ON_WINDOWS if sys.platform == "win32" else ()
    return {name: os.environ[name] for name in names if name in os.environ}


def launch(data: str) -> None:
    """Return once a daemon listens on the folder's socket: the new one, or one that was quicker."""
    # -P keeps the caller's folder off the module path; -I would hide a --user install.
    status, complaint = _run([sys.executable, "-P", "-X", "utf8", "-m", "margent_daemon", data])
    if status:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise MargentError(f"the daemon could not start: {cause}")


def _run(command: list[str]) -> tuple[int, bytes]:
    """Runs the starter apart from the hook's output, and returns its status and stderr."""
    environment = environment_with(_INHERITED)
    if sys.platform == "win32":
        from subprocess import DEVNULL, PIPE

        from margent_protocol.system.processes import start_apart

        # Not in the caller's folder, which could not be deleted as long as the daemon runs.
        process = start_apart(
            command, env=environment, cwd=sys.prefix, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE
        )
        complaint = process.communicate()[1]
        return process.returncode, complaint
    complaint_end, daemon_end = os.pipe()
    with open(complaint_end, "rb") as complaints:
        try:
            streams = [
                (os.POSIX_SPAWN_DUP2, daemon_end, 2),
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            ]
            starter = os.posix_spawn(command[0], command, environment, file_actions=streams)
        finally:
            os.close(daemon_end)
        complaint = complaints.read()
    return os.waitpid(starter, 0)[1], complaint


def is_starting(data: str) -> bool:
    try:
        return os.stat(os.path.join(data, LOCK)).st_size == 0
    except OSError:
        return False


def lock_holder(data: str) -> int | None:
    """The process id of the daemon that holds the lock: 0 while it starts, None if none does."""
    from margent_protocol.system import disk, locks

    try:
        with open(os.path.join(data, LOCK), "rb", opener=disk.open_deletable) as lock:
            if not locks.take(lock.fileno(), shared=True):
                return int(lock.read() or 0)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        raise MargentError(f"cannot use the data folder {data}: {error.strerror}") from None
    return None
