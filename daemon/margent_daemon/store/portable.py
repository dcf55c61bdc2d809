"""What cannot be rebuilt and is not a record, in a form that can travel between stores.

An area lists these in `Area.portables`. An item holds no row numbers, and merging one twice
changes nothing. `merging.py` does the same for records.
"""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

import msgspec

from margent_daemon.store.database import Db
from margent_daemon.store.records import Stamp
from margent_daemon.text.clock import timestamp
from margent_daemon.text.redaction import redact_within

ItemT = TypeVar("ItemT", bound=msgspec.Struct)

# What a reader has seen. It starts empty, and can be kept as JSON.
Cursor = dict[str, str]


class Arrival(NamedTuple):
    """The circumstances of a merge."""

    stamp: Stamp
    project: Callable[[str], str] = str  # this machine's id for a project that an item names
    is_replica: bool = True  # the item comes from another copy of this same instance


@dataclass(frozen=True)
class Portable(Generic[ItemT]):
    name: str
    form: type[ItemT]
    # At least the items that have changed since the cursor, which it advances as it yields.
    read: Callable[[Db, Cursor], Iterator[ItemT]]
    # Redacts the item, and says whether the store changed.
    merge: Callable[[Db, ItemT, Arrival], bool]
    is_conversation: bool = False  # then it leaves the machine only on request
    is_erasure: bool = False  # then a merge may take text out of the store


def of_table(
    name: str, form: type[ItemT], table: str, wins: str, where: str = "1"
) -> Portable[ItemT]:
    """An item for each row. The form's fields are columns.

    `wins` is SQL that says when an `excluded` row replaces the one with its key.
    """
    columns = form.__struct_fields__
    listed, theirs = ", ".join(columns), ", ".join(f"excluded.{column}" for column in columns)

    def read(db: Db, cursor: Cursor) -> Iterator[ItemT]:
        rows = db.execute(
            f"SELECT {listed} FROM {table} WHERE {where} ORDER BY {listed}"
        ).fetchall()
        if cursor.get(table) != (mark := f"{zlib.crc32(msgspec.json.encode(rows)):08x}"):
            yield from (form(*row) for row in rows)
            cursor[table] = mark

    def merge(db: Db, item: ItemT, arrival: Arrival) -> bool:
        row = redact_within(msgspec.structs.asdict(item))
        if row.get("project"):
            row["project"] = arrival.project(row["project"])
        db.execute(
            f"INSERT INTO {table} ({listed}) VALUES ({', '.join('?' * len(row))})"
            f" ON CONFLICT DO UPDATE SET ({listed}) = ({theirs})"
            f" WHERE {wins} AND ({listed}) IS NOT ({theirs})",
            [*row.values()],
        )
        return db.changes() > 0

    return Portable(name, form, read, merge)


def in_utc(field: str, value: str) -> str:
    """Rewrites a time as times are stored, so that they sort. Raises ValueError."""
    with contextlib.suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(value)).tzinfo:
            return timestamp(moment.timestamp())
    raise ValueError(f"`{field}` is not a time like 2026-01-31T09:30:00.000Z")
