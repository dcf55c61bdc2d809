"""Writing a file that belongs to the user."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from margent_protocol.system import disk


def replace_file(path: Path, content: bytes) -> None:
    """Replaces a file atomically, through any symlink, keeping its mode. A new one is private."""
    with replacing(path) as file:
        file.write(content)


@contextlib.contextmanager
def replacing(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the path's place unless the block raises."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            disk.sync(descriptor)
        if target.exists() and not is_private:
            os.chmod(temporary, target.stat().st_mode)
        disk.once_closed(lambda: os.replace(temporary, target))
    finally:
        Path(temporary).unlink(missing_ok=True)
