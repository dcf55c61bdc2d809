"""Keeping a store's write-ahead log short.

The log starts over only at a moment when all of it has been copied to the store and nobody reads
it. SQLite never waits for such a moment, and readers that overlap may leave it none.
"""

import contextlib

import apsw

_USUAL_PAGES = 1_000  # SQLite's own threshold
_LONG_PAGES = 4_000
_WAIT_MILLISECONDS = 50  # for the readers of the moment


class Checkpoints:
    def __init__(self, writer: apsw.Connection) -> None:
        self._pages = 0
        self._copy_at, self._wait_at = _USUAL_PAGES, _LONG_PAGES
        writer.set_wal_hook(self._note)  # in place of SQLite's automatic checkpoints

    def keep_up(self, writer: apsw.Connection) -> None:
        """Folds a long log into the store, outside a transaction. A failure loses nothing."""
        if self._pages < self._copy_at:
            return
        # A long read stays in the way, so the next attempt is put off.
        self._copy_at = self._pages + _USUAL_PAGES
        with contextlib.suppress(apsw.Error):
            writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_PASSIVE)
            if self._pages >= self._wait_at:
                self._wait_at = self._pages + _LONG_PAGES
                _restart(writer)

    def _note(self, _writer: apsw.Connection, _name: str, pages: int) -> int:
        if pages <= self._pages:  # it has started over
            self._copy_at, self._wait_at = _USUAL_PAGES, _LONG_PAGES
        self._pages = pages
        return apsw.SQLITE_OK


def _restart(writer: apsw.Connection) -> None:
    usual = writer.pragma("busy_timeout")
    writer.set_busy_timeout(_WAIT_MILLISECONDS)
    try:
        writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_RESTART)
    finally:
        writer.set_busy_timeout(usual)
