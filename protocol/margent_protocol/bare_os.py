"""The little of `os` that a warm call needs. Without `site`, importing that costs a tenth of it."""

import sys

if sys.platform == "win32":
    from os import F_OK, _exit, access, getcwdb, urandom, write
else:
    import posix
    from posix import F_OK, _exit, access, getcwdb, urandom, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

__all__ = ["_exit", "environ", "exists", "expanduser", "fsencode", "getcwdb", "urandom", "write"]

_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_at_start: dict[str, str] = {}


def environ() -> "Mapping[str, str]":
    """This process's variables, which only `os` can have changed."""
    if sys.platform != "win32" and "os" not in sys.modules:
        if not _at_start:
            for name, value in posix.environ.items():
                _at_start[name.decode(*_CODEC)] = value.decode(*_CODEC)
        return _at_start
    import os

    return os.environ


def fsencode(text: str) -> bytes:
    return text.encode(*_CODEC)


def exists(path: str) -> bool:
    return access(path, F_OK)


def expanduser(path: str) -> str:
    if not path.startswith("~"):
        return path
    if sys.platform != "win32" and path.startswith("~/") and (home := environ().get("HOME")):
        return home.rstrip("/") + path[1:]
    import os

    return os.path.expanduser(path)
