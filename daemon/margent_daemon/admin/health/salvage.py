"""Replacing a damaged store with a new one that holds every row that can still be read.

What cannot is taken from the newest backup.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from margent_daemon.admin.backups.restore import draft
from margent_daemon.runtime.call import Call
from margent_daemon.store import snapshots
from margent_daemon.store.database import Database, Db
from margent_daemon.text.layout import counted

_MOST_MISSES = 20_000  # row numbers in a row that lead into damage, before a table is given up
_UNREADABLE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError)
_TABLES = """
SELECT name, wr FROM pragma_table_list
WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'
"""


def salvage(call: Call, name: str) -> str:
    """Replaces a damaged store with its readable rows, and says what was saved."""
    stores = call.core.stores
    format_ = stores.format_of(name)
    call.commit()
    stores.set_aside(name)
    with draft(call, name) as new:
        with contextlib.closing(Database(new, format_.migrations)) as store, _filling(store) as db:
            saved = _copy(call, stores.aside_path(name), db, dict(db.execute(_TABLES)))
            told = f"Saved {counted(saved.rows, 'row')}."
            gaps = {
                table: kind for table, kind in saved.gaps.items() if table not in format_.rebuilt
            }
            if gaps and (backups := stores.backups.sound(name)):
                filled = _copy(call, backups[0].path, db, gaps, saved.begun)
                told += f" Took {counted(filled.rows, 'more row')} from the backup {backups[0].id}."
            elif gaps:
                told += " There is no backup to take the rest from."
        damaged = stores.replace(name, new, "before-salvage")
    return f"{told} The damaged file is {damaged and damaged.path}"


class _Copied(NamedTuple):
    rows: int
    begun: set[str]  # the tables that got any
    gaps: dict[str, int]  # those that could not be read whole


def _filling(store: Database) -> contextlib.AbstractContextManager[Db]:
    store.expect_much()
    return store.writing()


def _copy(
    call: Call, file: Path, target: Db, tables: Mapping[str, int], begun: Iterable[str] = ()
) -> _Copied:
    """Copies the readable rows that the target lacks. `tables` tells which have no rowid."""
    count, begun, gaps = 0, set(begun), dict(tables)
    # SQLite would delete the log of an empty file.
    if not file.stat().st_size:
        return _Copied(count, begun, gaps)
    with snapshots.connect(file) as source:
        with contextlib.suppress(*_UNREADABLE):
            source.pragma("writable_schema", True)  # makes SQLite read a file that was cut short
        for done, (table, lacks_numbers) in enumerate(tables.items()):
            call.progress("Salvaging", done, len(tables))
            with contextlib.suppress(*_UNREADABLE):
                if not (columns := sorted(_columns(source, table) & _columns(target, table))):
                    continue
                names = ", ".join(f'"{column}"' for column in columns)
                insert = f"INSERT OR IGNORE INTO {table} ({names})"
                insert += f" VALUES ({', '.join('?' * len(columns))})"
                query = f"{names} FROM {table}"
                rows = source.execute(f"SELECT {query}") if lacks_numbers else _rows(source, query)
                for row in rows:
                    if table not in begun:
                        target.execute(f"DELETE FROM {table}")  # what a new store starts with
                        begun.add(table)
                    target.execute(insert, row)
                    count += target.changes()
                if source.execute(f"PRAGMA quick_check({table})").get == "ok":
                    del gaps[table]
    return _Copied(count, begun, gaps)


def _columns(db: Db, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _rows(source: Db, query: str) -> Iterator[list[Any]]:
    """Steps over a damaged page by asking for each later row number in turn."""
    start, misses = 0, 0
    while misses < _MOST_MISSES:
        try:
            rows = source.execute(f"SELECT rowid, {query} WHERE rowid >= ? ORDER BY 1", (start,))
            for number, *row in rows:
                start, misses = max(start, number + 1), 0
                yield row
            return
        except _UNREADABLE:
            start, misses = start + 1, misses + 1
