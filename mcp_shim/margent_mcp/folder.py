"""Where the server works, when an application and not the user chose its folder."""

import contextlib
import os
from pathlib import Path

from margent_protocol.address import HOST_FOLDERS, data_folder
from margent_protocol.wire import FOLDER_VARIABLE, HOST_VARIABLE

_own: list[Path] = []  # the folders of its own that it has entered, the latest last


def enter() -> None:
    """With no project open, a host gets an empty folder of its own: `/` and home are no project."""
    if not (host := os.environ.get(HOST_VARIABLE)):
        return
    with contextlib.suppress(OSError):  # a host may leave its placeholder unfilled
        os.chdir(os.environ.get(FOLDER_VARIABLE, "."))
    with contextlib.suppress(OSError):  # then the first call names the trouble with the data folder
        if not _may_be_project(Path.cwd()):
            _enter_own(host)


def among(roots: list[Path]) -> Path | None:
    """Chooses the root to work in. Returns None if the server's own folder is the one."""
    roots = [root for root in roots if _may_be_project(root)]
    if not roots or (not _own and os.path.isdir(os.environ.get(FOLDER_VARIABLE, ""))):
        return None
    if _is_desktop():  # its sessions share a server, so the first root may be another's
        return None if roots[1:] else roots[0]
    with contextlib.suppress(FileNotFoundError):  # it was started in a worktree that is gone
        if (here := Path.cwd()) in roots or _is_part_of(here, roots[0]):
            return None
    return roots[0]


def variables_in_project(variables: bytes) -> bytes:
    """Drops the instance that was chosen for Claude Desktop's chats, which have no project."""
    if not _is_desktop():
        return variables
    pairs = variables.split(b"\0")
    return b"\0".join(pair for pair in pairs if not pair.startswith(b"MARGENT_INSTANCE="))


def follow_data() -> None:
    """Enters the host's own folder again, in its new place, after the data has moved."""
    if _own and not _own[-1].exists():
        with contextlib.suppress(OSError):
            _enter_own(_own[-1].name)


def _is_desktop() -> bool:
    return os.environ.get(HOST_VARIABLE) == "claude-desktop"


def _may_be_project(folder: Path) -> bool:
    return not (Path.home().resolve().is_relative_to(folder) or folder == folder.parent)


def _is_part_of(folder: Path, root: Path) -> bool:
    """Whether a folder lies below a root, and in no checkout of its own there."""
    between = [each for each in (folder, *folder.parents) if root in each.parents]
    return bool(between) and not any((each / ".git").exists() for each in between)


def _enter_own(host: str) -> None:
    data = Path(data_folder())
    data.mkdir(0o700, parents=True, exist_ok=True)
    own = data / HOST_FOLDERS / Path(host).name
    own.mkdir(parents=True, exist_ok=True)
    os.chdir(own)
    _own.append(own)
