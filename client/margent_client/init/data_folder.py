"""Changing the data folder: copy, leave a pointer, and only then delete.

The pointer decides which copy counts, so an interruption at any moment loses nothing.
"""

import contextlib
import os
import shutil
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

from margent_client import service
from margent_client.hosts import purge
from margent_protocol.address import (
    LOCK,
    POINTER,
    SOCKET,
    after_moves,
    at_socket,
    named_data_folder,
)
from margent_protocol.errors import InputError, MargentError
from margent_protocol.files import replace_file
from margent_protocol.system import disk, locks
from margent_protocol.system.disk import flush
from margent_protocol.system.paths import is_within

_REGISTRY = "registry.db"
# What the system puts into a folder that its owner thinks of as empty.
_NO_CONTENT = {POINTER, LOCK, ".DS_Store", "lost+found"}


def check(old: Path, new: Path) -> None:
    """Refuses a folder that would hide memories, or mix them with other things."""
    if new == old:
        return
    if is_within(str(new), str(old)) or is_within(str(old), str(new)):
        raise InputError(f"{new} and the data folder {old} are one inside the other")
    if (elsewhere := Path(after_moves(str(new)))) not in (new, old):
        raise InputError(f"the data of {new} has moved to {elsewhere}")
    nearest = next(folder for folder in (new, *new.parents) if os.path.lexists(folder))
    if not os.path.isdir(nearest):
        raise InputError(f"{nearest} is not a folder")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"you may not write to {nearest}")
    if nearest != new:
        return
    if not disk.is_own(new):
        raise InputError(f"{new} is not a folder of your own")
    if _is_unfinished_copy(new, old):
        return
    if _is_in_use(new):
        if purge.instances(old):
            raise InputError(f"{old} holds memories, which the data in {new} would hide")
    elif set(os.listdir(new)) - _NO_CONTENT:
        raise InputError(f"{new} is not empty; give a new folder, such as {new / 'margent'}")


def move(old: Path, new: Path) -> list[str]:
    """Moves the data folder, and returns the lines to tell the user."""
    first = Path(named_data_folder())
    try:
        with _without_daemon(old):
            check(old, new)  # something may have been stored since the question
            purge.finish_move(old)
            if _is_unfinished_copy(new, old):
                purge.delete(new, [*purge.own_files(new), new / purge.SETTINGS])
            is_adopted, had_memories = _is_in_use(new), bool(purge.instances(old))
            files = [file for file in _contents(old) if not (is_adopted and _stays(file, old, new))]
            _copy_and_point(files, old, new, is_adopted)
            purge.finish_move(new)
            purge.delete(old, [*files, old / SOCKET, old / LOCK])
            # Straight from the first folder too, so that those in between can be deleted.
            if first not in (old, new):
                _point(first, new)
    except OSError as error:
        raise MargentError(f"cannot move the data to {new}: {error.strerror or error}") from None
    remarks = {
        f"The memories have moved here from {old}.": had_memories,
        "It held Margent's data already, which now applies.": is_adopted,
        f"Keep {first / POINTER}: it leads here.": first != new,
    }
    return [remark for remark, applies in remarks.items() if applies]


def _is_in_use(folder: Path) -> bool:
    return (folder / _REGISTRY).exists() or bool(purge.instances(folder))


def _is_unfinished_copy(new: Path, old: Path) -> bool:
    """Whether a folder was left by a killed move, and no daemon has used it since."""
    if purge.moving_from(new) != old:
        return False
    began = (new / purge.MOVING).stat().st_mtime_ns
    return not (new / LOCK).exists() or (new / LOCK).stat().st_mtime_ns < began


def _contents(data: Path) -> list[Path]:
    files = dict.fromkeys([*purge.own_files(data), data / purge.SETTINGS])
    return [file for file in files if (file.is_file() or file.is_dir()) and file != data / LOCK]


def _stays(file: Path, old: Path, new: Path) -> bool:
    """Whether a file is left behind, as the target has its own or its registry would clash."""
    return file.name.startswith(_REGISTRY) or (new / file.relative_to(old)).exists()


@contextlib.contextmanager
def _without_daemon(data: Path) -> Iterator[None]:
    """Holds the daemon's lock. One that a hook starts meanwhile waits, then finds the pointer."""
    data.mkdir(0o700, parents=True, exist_ok=True)
    with open(data / LOCK, "ab", opener=disk.open_deletable) as lock:
        service.halt(str(data))
        if not locks.take(lock.fileno()):
            raise OSError("an agent is using it; try again")
        yield


def _copy_and_point(files: list[Path], old: Path, new: Path, is_adopted: bool) -> None:
    copies = [new / file.relative_to(old) for file in files]
    was_there, leads_to_old = new.exists(), (new / POINTER).exists()
    try:
        new.mkdir(0o700, parents=True, exist_ok=True)
        disk.make_private(new)
        if not is_adopted:
            replace_file(new / purge.MOVING, os.fsencode(old))
            _try_socket(new)
        folders = sorted({parent for copy in copies for parent in copy.parents} - {*new.parents})
        for folder in folders:
            folder.mkdir(0o700, exist_ok=True)
        for file, copy in zip(files, copies, strict=True):
            _copy(file, copy)
        for folder in folders:
            flush(folder)
        (new / POINTER).unlink(missing_ok=True)
        _point(old, new)
        flush(old)
    finally:
        if not (old / POINTER).exists():
            purge.delete(new, [*copies, new / purge.MOVING])
            if leads_to_old:
                _point(new, old)
            if not was_there:
                purge.remove_if_empty(new)


def _try_socket(folder: Path) -> None:
    """Refuses a file system that holds no socket, where the daemon could never start."""
    if sys.platform == "win32":
        return  # its pipe is in no folder
    (folder / SOCKET).unlink(missing_ok=True)
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            at_socket(str(folder), probe.bind)
    except OSError as error:
        raise OSError(f"its file system takes no socket ({error.strerror})") from None
    (folder / SOCKET).unlink()


def _copy(file: Path, copy: Path) -> None:
    if file.is_dir():
        copy.mkdir(0o700, exist_ok=True)
    elif file.name == purge.SETTINGS and file.is_symlink():  # as into a repository of dot-files
        copy.symlink_to(file.resolve())
    else:
        shutil.copy2(file, copy)
        flush(copy)


def _point(folder: Path, to: Path) -> None:
    replace_file(folder / POINTER, os.fsencode(to) + b"\n")
