"""A connection that is lent for one transaction, and refuses to be used after it."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

from margent_daemon.store.database import Db


class LeaseEndedError(RuntimeError):
    """A connection was used after its transaction, when another thread may have it."""


class _Lease:
    def __init__(self, db: Db) -> None:
        self._db: Db | None = db
        self.execute = db.execute  # found without the slower `__getattr__`

    def __getattr__(self, name: str) -> Any:
        if self._db is None:
            raise LeaseEndedError("the call has committed since it got this connection")
        return getattr(self._db, name)

    def __enter__(self) -> Any:
        return self.__getattr__("__enter__")()

    def __exit__(self, *error: object) -> Any:
        return self.__getattr__("__exit__")(*error)

    def end(self) -> None:
        self._db = None
        del self.execute


@contextlib.contextmanager
def leased(db: Db) -> Iterator[Db]:
    lease = _Lease(db)
    try:
        yield cast(Db, lease)
    finally:
        lease.end()
