"""Whether the lines that a memory rests on are still in its source. Hooks ask this."""

import functools
import os
import stat
import time
from pathlib import Path

from margent_daemon.indexing.file_filters import is_binary
from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.code import definitions
from margent_daemon.sources.memory.anchors import passages
from margent_daemon.sources.memory.body import Anchor, MemoryBody
from margent_daemon.text.decoder import text_of

LARGEST_FILE_MB = 4
_FILES_CACHED = 64
_MOST_NAMESAKES = 20
_COARSEST_FILE_TIME = 2.0  # seconds, within which a second write may leave the time unchanged


class Unreadable(Exception):
    """A source cannot be read. The message ends a sentence that starts with its name."""


def staleness(call: Call, found: Found[MemoryBody]) -> str | None:
    """Why the memory may no longer hold. None if it is fresh, or if nothing can be known."""
    body = found.record.body
    if body.anchor is None or (path := path_of(call, body)) is None:
        return None
    why = _fault(path, body.anchor)
    return None if why is None or moved_to(call, body) else why


def moved_to(call: Call, body: MemoryBody) -> str | None:
    """The one other file in which a source that is a symbol now stands, unchanged."""
    anchor = body.anchor
    if not (anchor and anchor.passages and body.symbol and body.source_project):
        return None
    if (path := path_of(call, body)) is None or _fault(path, anchor) is None:
        return None
    root = path.removesuffix(anchor.file)
    files = definitions.files(call, os.path.normpath(root), body.symbol)[:_MOST_NAMESAKES]
    holding = [file for file in files if _fault(os.path.join(root, file), anchor) is None]
    return holding[0] if len(holding) == 1 else None


def source_now(call: Call, body: MemoryBody) -> str | None:
    file = moved_to(call, body)
    return f"{file}::{body.symbol}" if file else body.source


def _fault(path: str, anchor: Anchor) -> str | None:
    try:
        file = _survey(path)
    except Unreadable as why:
        return f"{anchor.file} {why}"
    if all(passages.find(file, passage) for passage in anchor.passages):
        return None
    return f"its lines in {anchor.file} have changed or gone"


def is_readable(call: Call, body: MemoryBody) -> bool:
    """Whether the anchor's file is there to anchor to again."""
    try:
        _survey(path_of(call, body) or "")
    except Unreadable:
        return False
    return True


def path_of(call: Call, body: MemoryBody) -> str | None:
    """The anchor's file in the caller's checkout or, for another project, in its main one."""
    assert body.anchor
    if body.source_project in (None, call.checkout.project.id):
        return os.path.join(call.checkout.root, body.anchor.file)
    checkout = registry.main_checkout(call.registry(), body.source_project)
    return os.path.join(checkout.root, body.anchor.file) if checkout else None


def read(path: str) -> str:
    """Reads a source file. Raises Unreadable."""
    _status(path)
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None
    if is_binary(data):
        raise Unreadable("is not text")
    return text_of(data)


def _survey(path: str) -> passages.Survey:
    status = _status(path)
    if time.time() - status.st_ctime < _COARSEST_FILE_TIME:
        return passages.survey(read(path), path)
    return _cached(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@functools.lru_cache(maxsize=_FILES_CACHED)
def _cached(path: str, _version: tuple[int, ...]) -> passages.Survey:
    return passages.survey(read(path), path)


def _status(path: str) -> os.stat_result:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        raise Unreadable("is gone") from None
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("is no longer a file")
    if status.st_size > LARGEST_FILE_MB * 2**20:
        raise Unreadable(f"is over the limit of {LARGEST_FILE_MB} MB")
    return status
