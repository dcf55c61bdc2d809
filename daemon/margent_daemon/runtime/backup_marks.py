"""A mark beside a store's backups, which tells without opening the store that it has not changed.

Its content ties a state of the store's file to the backup that holds it. Its time says when the
daily backup last looked.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from margent_daemon.runtime.core import Core
from margent_daemon.store.backup_folder import Backup
from margent_protocol.files import replace_file

_SECOND = 10**9


def state_of(core: Core, store: str) -> str | None:
    """Returns what differs after any write to a store, or None if its files cannot tell."""
    core.stores.fold_log(store)
    path = core.stores.path_of(store)
    try:
        with contextlib.suppress(FileNotFoundError):
            if os.path.getsize(f"{path}-wal"):
                return None
        status = path.stat()
    except OSError:
        return None
    is_precise = status.st_mtime_ns % _SECOND  # some file systems keep whole seconds
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}" if is_precise else None


def vouches(core: Core, backup: Backup, state: str) -> bool:
    """Whether this backup was made of this state, and is still as it was written."""
    try:
        return _path(core, backup.store).read_bytes() == _content(backup, state)
    except OSError:
        return False


def record(core: Core, backup: Backup, state: str) -> None:
    with contextlib.suppress(OSError):  # then the next backup is not skipped
        looked = last_look(core, backup.store)
        replace_file(_path(core, backup.store), _content(backup, state))
        note_look(core, backup.store, looked)


def last_look(core: Core, store: str) -> float:
    try:
        return _path(core, store).stat().st_mtime
    except OSError:
        return 0


def note_look(core: Core, store: str, at: float) -> None:
    with contextlib.suppress(OSError):  # such as the full disk that the backup met
        (mark := _path(core, store)).parent.mkdir(0o700, parents=True, exist_ok=True)
        mark.touch(0o600)
        os.utime(mark, (at, at))


def make_due(core: Core, store: str) -> None:
    _path(core, store).unlink(missing_ok=True)


def _path(core: Core, store: str) -> Path:
    return core.stores.backups.folder(store) / "daily.mark"


def _content(backup: Backup, state: str) -> bytes:
    with backup.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(state.encode())
    return digest.hexdigest().encode()
