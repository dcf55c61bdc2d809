"""Deleting Margent's data by name, since the data folder may hold other things too."""

import contextlib
import os
from pathlib import Path

from margent_client.gui import shortcut
from margent_client.hosts import manifest
from margent_protocol import arrivals, mcp_switch, trouble, unguarded
from margent_protocol.address import (
    BACKUPS,
    HOST_FOLDERS,
    LOCK,
    LOG,
    POINTER,
    SOCKET,
    after_moves,
    named_data_folder,
)
from margent_protocol.errors import MargentError
from margent_protocol.operations import gateway, remote, sync, team

_STORE = "margent.db"
SETTINGS = "config.toml"
_FINDERS = ".DS_Store"  # macOS leaves one in a folder that was only looked at
# In a folder that data is moving into, until the originals have gone. It holds their folder.
MOVING = ".moving-from"
_OURS = (
    LOCK, SOCKET, LOG, f"{LOG}.[0-9]", manifest.FILE, f"{manifest.BACKUPS}/*",
    "registry.db", "registry.db-*", "registry.db.damaged*", unguarded.FILE,
    mcp_switch.FILE, remote.TOKEN_FILE, "reports/test-map-*.md",
    f"{BACKUPS}/*/????????T??????Z-*", f"{BACKUPS}/*/*daily.mark*",
    f"{BACKUPS}/*/unindexed.mark",
    f"{HOST_FOLDERS}/*", "*/gates.log", f"*/{_STORE}", f"*/{_STORE}-*", f"*/{_STORE}.damaged*",
    "*/renaming.partial*", "config.last-good.json",
)  # fmt: skip
# With all that is in them, empty folders included.
_OUR_FOLDERS = (
    "models/*--*",
    arrivals.FOLDER,
    trouble.FOLDER,
    gateway.FOLDER,
    sync.FOLDER,
    team.FOLDER,
)


def instances(data: Path) -> list[Path]:
    stores = (*data.glob(f"*/{_STORE}"), *data.glob(f"*/{_STORE}.damaged"))
    return sorted({store.parent for store in stores})


def own_files(data: Path) -> list[Path]:
    """Lists Margent's files in a data folder, but for the settings. Folders are not entered."""
    trees = [tree for pattern in _OUR_FOLDERS for tree in data.glob(pattern)]
    named = [file for pattern in _OURS for file in data.glob(pattern)]
    named += (folder for folder in data.glob(f"{BACKUPS}/*") if folder.is_dir())
    return [*dict.fromkeys([*named, *trees, *(f for tree in trees for f in tree.rglob("*"))])]


def finish_move(data: Path) -> None:
    """Deletes the originals, once the pointer in their folder leads here."""
    if source := moving_from(data):
        if source != data and Path(after_moves(str(source))) == data:
            # These also lead to the folders that a killed move had emptied.
            originals = [source / copy.relative_to(data) for copy in own_files(data)]
            delete(source, [*own_files(source), *originals, source / SETTINGS])
        (data / MOVING).unlink()


def moving_from(data: Path) -> Path | None:
    return Path(os.fsdecode((data / MOVING).read_bytes())) if (data / MOVING).exists() else None


def purge(data: Path) -> None:
    """Deletes Margent's files, and the folder itself if nothing else is in it."""
    finish_move(data)
    delete(data, own_files(data))
    remove_if_empty(data / HOST_FOLDERS)
    # Many programs use this name, so among other files it may be theirs.
    if {file.name for file in data.glob("*")} - {_FINDERS} == {SETTINGS}:
        delete(data, [data / SETTINGS])
    remove_if_empty(data)
    first = Path(named_data_folder())
    if first != data and not data.exists() and Path(after_moves(str(first))) == data:
        delete(first, [first / POINTER])
        remove_if_empty(first)


def delete(data: Path, files: list[Path]) -> None:
    """Deletes files, and the folders below `data` that this empties."""
    folders = {file for file in files if file.is_dir() and not file.is_symlink()}
    try:
        for file in set(files) - folders:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise MargentError(f"cannot delete {error.filename}: {error.strerror}") from None
    folders |= {parent for file in files for parent in file.parents if data in parent.parents}
    for folder in sorted(folders, reverse=True):
        remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        if os.listdir(folder) == [_FINDERS] and not folder.is_symlink():
            (folder / _FINDERS).unlink()
        folder.rmdir()


def strays() -> list[Path]:
    """Lists what Margent has put outside the hosts' files and the data folder."""
    counts = Path(trouble.spare_folder(), trouble.FOLDER)
    return [*filter(None, [shortcut.existing()]), *filter(os.path.isdir, [counts])]


def delete_strays(paths: list[Path]) -> None:
    for path in paths:
        delete(path.parent, [path, *(path.iterdir() if path.is_dir() else ())])
    remove_if_empty(Path(trouble.spare_folder()))
