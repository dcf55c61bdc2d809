"""What the areas' indexes have in common when they are checked and rebuilt."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import apsw

from margent_daemon.runtime.call import Call
from margent_daemon.store import page_cache
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, RecordType
from margent_protocol.errors import StoreError

if TYPE_CHECKING:
    from margent_daemon.runtime.call import Call

FAILURES = (apsw.Error, StoreError, OSError)
_RECORDS_AT_ONCE = 1_000


class Index(NamedTuple):
    """Tables that can be made anew. `doctor` checks them and `repair` rebuilds them."""

    name: str
    is_whole: Callable[[Db], bool]
    rebuild: Callable[[Call, str], None]  # given an instance
    files_behind: Callable[[Call, Db], int] | None = None


def have_equal_rows(db: Db, *tables: str) -> bool:
    """Whether these have as many rows. Each of `tables` is SQL that can follow FROM."""
    return len({db.execute(f"SELECT count(*) FROM {table}").get for table in tables}) == 1


def live(kind: RecordType[Any]) -> str:
    return f"records WHERE type = '{kind.name}' AND state = 'live'"


def empty_words(db: Db, table: str) -> None:
    """Empties a full-text index without reading it, as it may be damaged."""
    db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")


def of_records(name: str, rows: Mapping[str, RecordType[Any]], *others: str) -> Index:
    """Builds the Index of tables with a row for each live record, and of `others` with them."""

    def is_whole(db: Db) -> bool:
        return all(have_equal_rows(db, table, live(kind)) for table, kind in rows.items())

    def rebuild(call: Call, instance: str) -> None:
        db = call.write(instance)
        for table in (*rows, *others):
            db.execute(f"DELETE FROM {table}")
        with page_cache.enlarged(db):
            for kind in rows.values():
                for record in _oldest_first(db, kind):
                    kind.index(db, record)

    return Index(name, is_whole, rebuild)


def _oldest_first(db: Db, kind: RecordType[Any]) -> Iterator[Record[Any]]:
    """Yields live records by number, since FTS5 starts a new segment when one falls."""
    numbers = sorted(n for (n,) in db.execute(f"SELECT n FROM {live(kind)}"))
    for start in range(0, len(numbers), _RECORDS_AT_ONCE):
        yield from kind.numbered(db, numbers[start : start + _RECORDS_AT_ONCE])
