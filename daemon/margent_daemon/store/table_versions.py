"""When each table of a store last changed, for whoever caches what it read.

SQLite itself names the tables that a statement may write, so no writer has anything to remember.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator

import apsw

_CHANGES = (apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE)
_ticks = itertools.count(1)  # shared, so that a store which was opened again repeats no version


class Versions:
    def __init__(self) -> None:
        self._opened = next(_ticks)
        self._changed: dict[str, int] = {}

    def of(self, is_wanted: Callable[[str], object]) -> int:
        """Returns a number that rises with each write to a wanted table. Read it first."""
        ticks = (tick for table, tick in self._changed.items() if is_wanted(table))
        return max(ticks, default=self._opened)

    @contextlib.contextmanager
    def watching(self, writer: apsw.Connection) -> Iterator[None]:
        tables: set[str] = set()

        def note(action: int, table: str | None, *_: str | None) -> int:
            if table and action in _CHANGES:
                tables.add(table)
            return apsw.SQLITE_OK

        before = writer.total_changes()
        writer.authorizer = note  # setting it makes cached statements pass through it again
        try:
            yield
        finally:
            if tables and writer.total_changes() != before:
                self._changed = self._changed | dict.fromkeys(tables, next(_ticks))
