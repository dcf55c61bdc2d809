"""A store's connections for reading."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import apsw

_SPARE = 8  # a pulse reads with one for each source, and opening one parses the schema


class Readers:
    def __init__(self, connect: Callable[[], apsw.Connection]) -> None:
        self.most = 0  # open at once: SQLite keeps their descriptors until the last has closed
        self._connect = connect
        self._lock = threading.Lock()
        self._spare: list[apsw.Connection] = []
        self._lent = 0
        self._room = _SPARE

    @contextlib.contextmanager
    def lent(self) -> Iterator[apsw.Connection]:
        with self._lock:
            db = self._spare.pop() if self._spare else None
            self._lent += 1
            self.most = max(self.most, self._lent)
        try:
            if db is None:
                db = self._connect()
                db.pragma("query_only", True)
            yield db
            with self._lock:
                if len(self._spare) < self._room:
                    self._spare.append(db)
                    db = None
        finally:
            try:
                if db is not None:
                    db.close(force=True)  # a traceback may hold a cursor, and with it the snapshot
            finally:
                with self._lock:
                    self._lent -= 1

    @contextlib.contextmanager
    def shut_out(self) -> Iterator[bool]:
        """Closes them all, and makes new ones wait for the block. False if one is in use."""
        with self._lock:
            if not self._lent:
                self._close_spare()
                self.most = 0
            yield not self._lent

    def drop_caches(self) -> None:
        """Frees the spare ones' caches, each of which may hold 2 MB of pages."""
        with self._lock:
            for db in self._spare:
                db.release_memory()

    def close(self) -> None:
        """Closes the spare ones now, and the others as they come back."""
        with self._lock:
            self._room = 0
            self._close_spare()

    def _close_spare(self) -> None:
        while self._spare:
            self._spare.pop().close()
