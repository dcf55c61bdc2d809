"""Files and folders: who may use them, when they are on the disk, and deleting open ones."""

import os
import stat
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    AnyPath = str | os.PathLike[str]

if sys.platform == "win32":
    from margent_protocol.system import windows

_BUSY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def open_deletable(path: "AnyPath", flags: int) -> int:
    """An opener for a file that may be renamed or deleted while open. A new one is private."""
    if sys.platform == "win32":
        return windows.open_deletable(os.fspath(path), flags)
    return os.open(path, flags, 0o600)


def once_closed(change: "Callable[[], object]") -> None:
    """Retries an action while Windows refuses it because something has the file open."""
    for pause in _BUSY_PAUSES if sys.platform == "win32" else ():
        try:
            change()
            return
        except PermissionError:
            time.sleep(pause)
    change()


def remove_tree(folder: "AnyPath") -> None:
    """Deletes as much of a tree as it can, read-only files on Windows included."""
    import shutil

    for parent, _, names in os.walk(folder) if sys.platform == "win32" else ():
        for name in names:
            try:
                os.chmod(os.path.join(parent, name), stat.S_IWRITE)
            except OSError:
                pass
    shutil.rmtree(folder, ignore_errors=True)


def sync(descriptor: int) -> None:
    """Writes a file through to the disk, past the drive's cache on macOS too."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:
            pass  # network file systems lack it
    os.fsync(descriptor)


def flush(path: "AnyPath") -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    if sys.platform == "win32" and os.path.isdir(path):
        return  # Python cannot open one there, and NTFS keeps a journal of names
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def is_own(path: "AnyPath") -> bool:
    if sys.platform == "win32":
        return windows.is_own(os.fspath(path))
    return os.stat(path).st_uid == os.getuid()


def is_private(path: "AnyPath") -> bool:
    if sys.platform == "win32":
        return windows.is_private(os.fspath(path))
    return not os.stat(path).st_mode & 0o077


def make_private(path: "AnyPath") -> None:
    if is_private(path):
        return
    if sys.platform == "win32":
        windows.make_private(os.fspath(path))
    else:
        os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) & 0o700)
