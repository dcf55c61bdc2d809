"""A snapshot is a store of the same format in which the tables that can be rebuilt are empty.

Those tables are never read, and the store's writer never waits.
"""

import contextlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import apsw

from margent_daemon.store import page_cache, pages
from margent_daemon.store.migrations import Migration
from margent_protocol.system.disk import flush

NOTE = "backup_note"  # a table that only snapshots have
_STEPS = 200_000  # of SQLite's, between looks at whether to stop
_CACHE_KIB = 16_000


class Format(NamedTuple):
    migrations: Sequence[Migration]
    rebuilt: Collection[str] = ()


def connect(path: Path) -> contextlib.closing[apsw.Connection]:
    """Opens a file for reading only."""
    db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    db.set_busy_timeout(1_000)
    return contextlib.closing(db)


def tables(db: apsw.Connection) -> list[str]:
    query = (
        "SELECT name FROM pragma_table_list WHERE schema = 'main'"
        " AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' ORDER BY name"
    )
    return [name for (name,) in db.execute(query)]


def write(
    source: Path,
    target: Path,
    format_: Format,
    note: str = "",
    should_stop: Callable[[], bool] | None = None,
) -> None:
    """Writes a snapshot. `target` appears whole, checked and on the disk, or not at all."""
    partial = target.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    partial.touch(0o600)
    try:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        with contextlib.closing(apsw.Connection(partial.as_uri(), flags)) as db:
            db.set_busy_timeout(5_000)
            db.set_progress_handler(should_stop, _STEPS)
            db.pragma("journal_mode", "memory")
            db.pragma("secure_delete", True)  # so that equal content gives equal bytes
            db.pragma("cache_size", -_CACHE_KIB)
            db.execute("ATTACH ? AS live", (f"{source.as_uri()}?mode=ro",))
            if db.pragma("page_size", schema="live") == pages.SMALL:
                db.pragma("page_size", pages.SMALL)
            with db:
                _fill(db, format_, note)
        with connect(partial) as db:
            db.set_progress_handler(should_stop, _STEPS)
            verify(db)
        partial.replace(target)
        flush(target.parent)
    finally:
        partial.unlink(missing_ok=True)


def verify(db: apsw.Connection) -> None:
    if not db.pragma("user_version"):
        raise apsw.NotADBError("it is not a Margent store")
    with page_cache.enlarged(db):  # the check looks each row up in every index
        found = db.execute("PRAGMA integrity_check(1)").get
    if found != "ok":
        raise apsw.CorruptError(" ".join(str(found).split()))


def note_of(path: Path) -> str:
    with connect(path) as db:
        return db.execute(f"SELECT text FROM {NOTE}").get if db.table_exists("main", NOTE) else ""


def _fill(db: apsw.Connection, format_: Format, note: str) -> None:
    number = db.pragma("user_version", schema="live")
    for migration in format_.migrations:
        if migration.number <= number:
            db.execute(migration.sql).fetchall()
    db.pragma("user_version", number)
    kept = [table for table in tables(db) if table not in format_.rebuilt]
    for table in kept:
        db.execute(f"DELETE FROM main.{table}; INSERT INTO main.{table} SELECT * FROM live.{table}")
    if db.table_exists("main", "sqlite_sequence"):  # a number once given is not given again
        for table in kept:
            db.execute(
                "DELETE FROM main.sqlite_sequence WHERE name = :table;"
                "INSERT INTO main.sqlite_sequence"
                " SELECT * FROM live.sqlite_sequence WHERE name = :table",
                {"table": table},
            )
    if note:
        db.execute(f"CREATE TABLE {NOTE} (text); INSERT INTO {NOTE} VALUES (?)", (note,))
