"""Writing a plan's chunks into one folder. No link is followed, and no other file is touched."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from margent_daemon.projects import permissions
from margent_daemon.workflow.specs.spec import DISPATCHED
from margent_protocol.errors import InputError
from margent_protocol.operations.specs import Assignment


def write(
    folder: Path, plan: str, assignments: Sequence[Assignment]
) -> tuple[list[str], list[str]]:
    """Writes the chunks, and returns the names of the files written and removed."""
    mark = f"{DISPATCHED}{quote(os.fsencode(plan))}. Edit the plan, not this file. -->"
    stem = re.sub(r"[^\w.-]+", "-", Path(plan).stem).lstrip(".")
    texts = {f"{stem}-chunk-{one.chunk.number:02}.md": one.text for one in assignments}
    if folder.is_symlink():
        raise InputError(f"{folder} is a symbolic link, so nothing was written")
    try:
        permissions.make_folders(folder)
        own = {path.name for path in folder.glob(f"{stem}-chunk-*.md") if _bears(path, mark)}
        for name in texts:
            if name not in own and os.path.lexists(folder / name):
                raise InputError(f"{folder / name} was not written from {plan}; move it first")
        for name in own:
            (folder / name).unlink()  # rather than overwritten, which a hard link would share
        for name, text in texts.items():
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(f"{mark}\n\n{text}\n")
            permissions.open_like(folder.parent, folder / name)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return list(texts), sorted(own - set(texts))


def _bears(path: Path, mark: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(mark)) == mark.encode()
