"""A larger cache of pages, for work that visits every record.

Ids are random, so each visit lands on another page of their indexes. Once those outgrow the cache,
every record costs a read, and in a long transaction also a search of the growing log.
"""

import contextlib
from collections.abc import Iterator

import apsw

MOST_KIB = 64_000
_INDEXES_SHARE = 1 / 8  # of a store of memories, with room for the rows that pass through


@contextlib.contextmanager
def enlarged(db: apsw.Connection, more_kib: int | None = None) -> Iterator[None]:
    """Unless told by how much, it grows with the store, up to MOST_KIB."""
    if more_kib is None:
        store_kib = db.pragma("page_count") * db.pragma("page_size") / 1_024
        more_kib = min(int(store_kib * _INDEXES_SHARE), MOST_KIB)
    usual = db.pragma("cache_size")  # negative, which means KiB
    db.pragma("cache_size", usual - more_kib)
    try:
        yield
    finally:
        db.pragma("cache_size", usual)
