"""What keeps a sound store from being used: a full disk, a read-only folder, another's lock."""

import errno
import os
import shutil
from pathlib import Path

import apsw

_FULL_BYTES = 2**16  # less than an open store needs for its log's index
_UNSPECIFIC = (apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError)


def obstacle(error: BaseException, data: Path) -> str | None:
    """The cause and its remedy. SQLite reports several as an I/O error, so the disk is asked."""
    cause = error.__cause__ or error
    number = cause.errno if isinstance(cause, OSError) else None
    is_unspecific = isinstance(cause, _UNSPECIFIC) and data.is_dir()
    if isinstance(cause, apsw.BusyError):
        return "Another program has locked the store; close it there and try again."
    if (
        isinstance(cause, apsw.FullError)
        or number == errno.ENOSPC
        or (is_unspecific and shutil.disk_usage(data).free < _FULL_BYTES)
    ):
        return "The disk is full; make room and try again."
    if (is_unspecific or number == errno.EROFS) and not os.access(data, os.W_OK):
        return f"The data folder {data} is read-only; make it writable and try again."
    return None
