"""A connection that is lent for one transaction, and refuses to be used after it."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, cast

import apsw

from margent_daemon.store.database import Db

_TURNS = 4


class LeaseEndedError(RuntimeError):
    """A connection was used after its transaction, when another thread may have it."""

    def __init__(self) -> None:
        super().__init__("the call has committed since it got this connection")


class _Proxy:
    def __getattr__(self, name: str) -> Any:
        raise NotImplementedError

    def __enter__(self) -> Any:
        return self.__getattr__("__enter__")()

    def __exit__(self, *error: object) -> Any:
        return self.__getattr__("__exit__")(*error)


class _Lease(_Proxy):
    def __init__(self, db: Db) -> None:
        self._db: Db | None = db
        self.execute = db.execute  # found without the slower `__getattr__`

    def __getattr__(self, name: str) -> Any:
        if self._db is None:
            raise LeaseEndedError
        return getattr(self._db, name)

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


Opener = Callable[[contextlib.ExitStack], Db]  # begins a snapshot that ends with the stack


class Rota:
    """Lends readers of any number of stores, of which only the last few used are open.

    One that is used again after its turn sees a newer snapshot.
    """

    def __init__(self) -> None:
        self._open: deque[_Turn] = deque()
        self._has_ended = False

    def __enter__(self) -> "Rota":
        return self

    def __exit__(self, *error: Any) -> None:
        self._has_ended = True
        with contextlib.ExitStack() as closing:
            while self._open:
                closing.callback(self._open.pop().stack.__exit__, *error)

    def reader(self, opener: Opener) -> Db:
        return cast(Db, _Turn(self, opener))

    def admit(self, new: "_Turn") -> None:
        if self._has_ended:
            raise LeaseEndedError
        for turn in list(self._open)[: 1 - _TURNS]:
            if not turn.is_amid_rows():
                self._open.remove(turn)
                turn.stack.close()
        self._open.append(new)


class _Turn(_Proxy):
    def __init__(self, rota: Rota, opener: Opener) -> None:
        self.stack = contextlib.ExitStack()
        self._rota, self._opener = rota, opener
        self._db: Db | None = None

    def __getattr__(self, name: str) -> Any:
        if self._db is None:
            self._rota.admit(self)
            self._db = self._opener(self.stack)
            self.stack.callback(setattr, self, "_db", None)
        return getattr(self._db, name)

    def is_amid_rows(self) -> bool:
        """Whether a cursor has rows left, which is what keeps a snapshot past its commit."""
        if self._db is None:
            return False
        self._db.execute("COMMIT; BEGIN")
        return self._db.txn_state() != apsw.SQLITE_TXN_NONE
