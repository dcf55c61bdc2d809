"""Comparing and spelling paths. Real paths are the system's own; stored ones always have `/`."""

import os
import re
import sys
import tempfile
import unicodedata

IS_WINDOWS = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("win32", "darwin")  # as their file systems do by default

_DRIVE = re.compile(r"([A-Za-z]):(?:[\\/]|$)")
_SHELL_DRIVE = re.compile(r"/([A-Za-z])(?:/|$)")
_LONGEST_MACOS_PATH = 1_024


def slashed(path: str) -> str:
    return path.replace("\\", "/") if IS_WINDOWS else path


def slashed_glob(glob: str) -> str:
    """Turns a glob's backslashes on Windows into slashes, but for those that escape."""
    return re.sub(r"\\(?![][{}])", "/", glob) if IS_WINDOWS else glob


def folded(name: str) -> str:
    """Returns the form that all spellings of a name share on this system."""
    return unicodedata.normalize("NFC", name).lower() if IGNORES_CASE else name


def is_within(path: str, folder: str) -> bool:
    if IGNORES_CASE:
        path, folder = folded(slashed(path)), folded(slashed(folder))
    return path == folder or path.startswith(folder if folder[-1:] in "/" else f"{folder}/")


def below(path: str, folder: str) -> str | None:
    """The path from the folder, as it is stored. None if it lies outside."""
    if not is_within(path, folder):
        return None
    depth = slashed(folder).rstrip("/").count("/") + 1
    return "".join(slashed(path).split("/", depth)[depth:]).lstrip("/")


def real(path: str | os.PathLike[str]) -> str:
    """Returns a path without links, and with folders spelled as they are on the disk."""
    path = os.path.realpath(path)
    if sys.platform == "darwin":
        import fcntl

        # Only a folder is opened: closing a file would drop SQLite's locks on it.
        folder = path
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                answer = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
            finally:
                os.close(descriptor)
        except OSError:
            return path
        if folded(spelled := os.fsdecode(answer.partition(b"\0")[0])) == folded(folder):
            path = spelled + path[len(folder) :]
    return path


def temporary_folder() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # Python writes a file to find one, which fails on a full disk
        return "/tmp"


def for_shell(path: str) -> str:
    """On Windows, agents' commands run in Git Bash, where `C:\\shop` is `/c/shop`."""
    if IS_WINDOWS and (drive := _DRIVE.match(path)):
        return f"/{drive[1].lower()}/{slashed(path[drive.end() :])}".rstrip("/")
    return slashed(path)


def from_shell(path: str) -> str:
    if not IS_WINDOWS:
        return path
    if drive := _SHELL_DRIVE.match(path):
        return f"{drive[1].upper()}:/{path[drive.end() :]}"
    return temporary_folder() + path.removeprefix("/tmp") if is_within(path, "/tmp") else path
