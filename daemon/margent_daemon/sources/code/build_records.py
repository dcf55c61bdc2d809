"""What a build writes about how it compiled, which is read although git ignores it."""

import glob
import os
from collections.abc import Iterable, Iterator

from margent_daemon.sources.code.discovery import language_of

_FOLDERS = ("", "*/", "*/*/", "*/*/*/")  # as deep as `out/build/debug`
_LARGEST_BYTES = 256 * 2**20


def found_for(root: str, sources: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """The records that these sources' languages read. No link is followed."""
    languages = filter(None, map(language_of, sources))
    names = {name for language in languages for name in language.build_records}
    for pattern in (folder + name for name in names for folder in _FOLDERS):
        for found in glob.iglob(pattern, root_dir=root):
            if status := _status(root, file := found.replace(os.sep, "/")):
                yield file, status


def read(root: str, file: str) -> bytes:
    """Returns a record's bytes, or none if it cannot or may not be read."""
    if not _status(root, file):
        return b""
    try:
        with open(f"{root}/{file}", "rb") as opened:
            return opened.read(_LARGEST_BYTES)
    except OSError:
        return b""


def _status(root: str, file: str) -> os.stat_result | None:
    path, parts = f"{root}/{file}", file.split("/")
    folders = ["/".join([root, *parts[:count]]) for count in range(1, len(parts))]
    is_foreign = any(os.path.islink(one) or os.path.lexists(f"{one}/.git") for one in folders)
    if is_foreign or not file.isprintable() or os.path.islink(path) or not os.path.isfile(path):
        return None
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status if status.st_size <= _LARGEST_BYTES else None
