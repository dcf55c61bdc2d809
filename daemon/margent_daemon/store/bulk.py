"""Writing and reading many rows in one step of SQLite.

Each step gives up the interpreter, which is slow to win back while other threads run. And where a
table has a trigger, each statement copies the pages that it changes to a temporary file.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import apsw
import msgspec

from margent_daemon.store.database import Db

_MOST_ROWS = 300  # in one statement, during which no job can give way to a hook


def insert(db: Db, statement: str, rows: Sequence[Sequence["apsw.SQLiteValue"]]) -> None:
    """Runs an INSERT that has `VALUES {}` in the place of its rows."""
    for start in range(0, len(rows), _MOST_ROWS):
        some = rows[start : start + _MOST_ROWS]
        marks = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
        values = [*itertools.chain.from_iterable(some)]
        db.execute(statement.format(marks), values, can_cache=False)


def select(db: Db, columns: str, source: str, *values: "apsw.SQLiteValue") -> list[list[Any]]:
    """Runs `SELECT columns FROM source`, for texts and whole numbers, without ORDER or LIMIT."""
    query = f"SELECT json_group_array(json_array({columns})) FROM {source}"
    rows: list[list[Any]] = msgspec.json.decode(db.execute(query, values).get)
    return rows
