"""A store's page size. Each table and index takes a page at least, so a store starts with the
smallest pages, and gets the usual, faster ones once it has something to fill them with.
"""

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path

import apsw

from margent_daemon.store.migrations import Migration, migrate

SMALL = 512
USUAL = 4_096
_OUTGROWN_BYTES = 2**19  # about an empty store of usual pages
_LOG_VERSIONS = slice(18, 20)  # the bytes of the header that choose the write-ahead log
_LOG_HEADER, _FRAME_HEADER = 32, 24
_SEAMED_BYTES = 2**22  # more than a store of small pages has, in its file or its log
_PAGE_NUMBER = re.compile(rb"(?=\0\0(?!\0\0)..)", re.DOTALL)


@functools.cache
def empty_store(migrations: tuple[Migration, ...]) -> bytes:
    """Returns the content of a new store's file."""
    with contextlib.closing(apsw.Connection(":memory:")) as db:
        db.pragma("page_size", SMALL)
        db.pragma("secure_delete", True)
        migrate(db, migrations, back_up=None)
        content = bytearray(db.serialize("main"))
    content[_LOG_VERSIONS] = b"\2\2"
    return bytes(content)


def are_small(db: apsw.Connection) -> bool:
    return bool(db.pragma("page_size") < USUAL)


def are_outgrown(db: apsw.Connection) -> bool:
    return bool(db.pragma("page_count") * SMALL > _OUTGROWN_BYTES)


def enlarge(only: apsw.Connection) -> None:
    """Rewrites a store with the usual pages. It comes without its log, which fixes their size."""
    try:
        only.pragma("page_size", USUAL)
        only.execute("VACUUM")
    finally:
        only.pragma("journal_mode", "wal")


def seams(store: Path) -> Iterator[bytes]:
    """Yields the bytes on both sides of each place where a small page may have cut a row.

    It is for searching a file that SQLite cannot read, and trusts nothing in it.
    """
    file, log = (_start_of(Path(f"{store}{ending}")) for ending in ("", "-wal"))
    versions = {at // SMALL + 1: {file[at : at + SMALL]} for at in range(0, len(file), SMALL)}
    for at in range(_LOG_HEADER, len(log), _FRAME_HEADER + SMALL):
        frame = log[at : at + _FRAME_HEADER + SMALL]
        versions.setdefault(int.from_bytes(frame[:4]), set()).add(frame[_FRAME_HEADER:])
    for page in (page for each in versions.values() for page in each):
        for at in (found.start() for found in _PAGE_NUMBER.finditer(page)):
            # The next page's number follows a row's first part, and precedes each later one.
            for following in versions.get(int.from_bytes(page[at : at + 4]), ()):
                yield (page[:at] or page) + following[4:]


def _start_of(path: Path) -> bytes:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(_SEAMED_BYTES)
    return b""


def undo_unfinished(store: Path) -> None:
    """Rolls back an enlargement that was killed, which a read-only connection cannot."""
    with (
        contextlib.suppress(apsw.Error),  # whoever opens the store reports it
        contextlib.closing(apsw.Connection(str(store), apsw.SQLITE_OPEN_READWRITE)) as db,
    ):
        db.pragma("user_version")
