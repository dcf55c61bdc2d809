"""Inserting many rows with few statements.

`executemany` runs a statement for each row. Where the table has a trigger, SQLite then copies the
pages that each row changes to a temporary file, which costs more than the rows themselves.
"""

import itertools
from collections.abc import Sequence

import apsw

from margent_daemon.store.database import Db

_MOST_ROWS = 300  # in one statement, during which no job can give way to a hook


def insert(db: Db, statement: str, rows: Sequence[Sequence["apsw.SQLiteValue"]]) -> None:
    """Runs an INSERT that has `VALUES {}` in the place of its rows."""
    for start in range(0, len(rows), _MOST_ROWS):
        some = rows[start : start + _MOST_ROWS]
        marks = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
        values = [*itertools.chain.from_iterable(some)]
        db.execute(statement.format(marks), values, can_cache=False)
