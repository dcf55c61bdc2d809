"""Where a data folder's daemon is found. The address depends on the folder's real path alone.

A warm call does without `os`, so that is imported late.
"""

import _thread

from margent_protocol import bare_os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SOCKET = "daemon.sock"  # on Windows, a file that names a pipe
HOST_FOLDERS = ".hosts"  # an empty folder for each host that has no project open
# Locked by the daemon for life. Empty while it starts; holds its process id once it serves.
LOCK = "daemon.lock"
LOG = "daemon.log"
BACKUPS = ".backups"  # a folder for each store
SYNC_COPY = ".sync"  # of the remote, which can be deleted at any time
# Left in a data folder that has moved; holds the new path.
POINTER = "moved-to"

_LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes, Linux 108
_MOST_MOVES = 16  # ends a circle of pointers
_changing_folder = _thread.allocate_lock()


def default_data_folder() -> str:
    import os

    return os.path.realpath(os.path.expanduser("~/.margent"))


def named_data_folder() -> str:
    """Where this process looks first."""
    import os

    return os.path.realpath(_named())


def data_folder() -> str:
    """The real path of this process's data folder, after any moves."""
    return after_moves(_named())


def some_path_to_data() -> str:
    """Leads to the data folder, as `data_folder` does, but may pass through links."""
    named = _named()
    is_plain = named.startswith("/") and not bare_os.exists(f"{named}/{POINTER}")
    return named if is_plain else data_folder()


def _named() -> str:
    return bare_os.expanduser(bare_os.environ().get("MARGENT_DATA_DIR") or "~/.margent")


def after_moves(folder: str) -> str:
    import os

    for _ in range(_MOST_MOVES):
        try:
            with open(os.path.join(folder, POINTER), "rb") as pointer:
                folder = os.path.join(folder, os.fsdecode(pointer.read().strip()))
        except OSError:
            break
    return os.path.realpath(folder)


def pipe_of(data: str, secret: bytes = b"") -> str:
    """The named pipe that the folder's daemon has opened, or is about to."""
    if not secret:
        with open(f"{data}/{SOCKET}", "rb") as file:
            secret = file.read()
    return rf"\\.\pipe\margent-{secret.hex()}"


def at_socket(data: str, action: "Callable[[str], None]") -> None:
    """Bind or connect by `action`, from inside the folder if its path is too long for a socket."""
    path = f"{data}/{SOCKET}"
    if len(bare_os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        action(path)
        return
    import os

    with _changing_folder:
        previous = os.open(".", os.O_RDONLY)
        try:
            os.chdir(data)
            action(SOCKET)
        finally:
            os.chdir(previous)
            os.close(previous)
