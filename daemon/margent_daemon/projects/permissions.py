"""The daemon makes everything private. What it writes into a project must not be."""

import contextlib
from pathlib import Path


def open_like(folder: Path, made: Path) -> None:
    """Give a new file or folder to whoever may use `folder`, though not for all to write."""
    with contextlib.suppress(OSError):  # some file systems have no modes
        made.chmod(folder.stat().st_mode & (0o2775 if made.is_dir() else 0o664))


def make_folders(folder: Path) -> None:
    """Makes a folder and its parents, each new one as open as its own parent."""
    for each in [*reversed(folder.parents), folder]:
        if not each.is_dir():
            each.mkdir(exist_ok=True)
            open_like(each.parent, each)
