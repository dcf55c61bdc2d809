"""A store's write lock, which refuses at once whatever could only end in a deadlock."""

import contextlib
import enum
import math
import threading
import time
from collections.abc import Iterator

from margent_protocol.errors import StoreError

_LONGEST_WAIT_SECONDS = 30.0  # longer than any one transaction
_LOOK_SECONDS = 0.01  # between looks at the holder


class BusyError(StoreError):
    """The store's writer is taken. If by another program, SQLite's error is the cause."""


class LockOrderError(RuntimeError):
    """A thread asked for a lock that it holds, or that it had to take before one that it holds."""


class Rank(enum.IntEnum):
    """The order in which a thread takes write locks."""

    INSTANCE = 0
    GLOBAL = 1
    REGISTRY = 2
    MIRROR = 3


class _Holder(threading.local):
    def __init__(self) -> None:
        self.locks: list[WriteLock] = []


_this_thread = _Holder()


class WriteLock:
    def __init__(self, name: str, rank: Rank) -> None:
        self._name = name
        self._rank = rank
        self._lock = threading.Lock()
        self._held_since = math.inf  # on the monotonic clock
        self._holder_wants: WriteLock | None = None

    @contextlib.contextmanager
    def held(self, patience: float | None = None) -> Iterator[None]:
        """Holds the lock. With `patience`, raises BusyError once another has had it that long."""
        own = _this_thread.locks
        for other in own:
            if other is self or other._rank > self._rank:
                raise LockOrderError(f"{self._name} was asked for after {other._name}")
        if not self._lock.acquire(blocking=False):
            self._wait(own, patience)
        self._held_since = time.monotonic()
        own.append(self)
        try:
            yield
        finally:
            own.remove(self)
            self._held_since = math.inf
            self._lock.release()

    @contextlib.contextmanager
    def if_free(self) -> Iterator[bool]:
        """Holds the lock unless it is taken. That waits for nobody, so any order will do."""
        is_held = self._lock.acquire(blocking=False)
        try:
            yield is_held
        finally:
            if is_held:
                self._lock.release()

    def is_held_for(self, seconds: float) -> bool:
        """Whether the present holder has had the lock this long."""
        return time.monotonic() - self._held_since >= seconds

    def _wait(self, own: list["WriteLock"], patience: float | None) -> None:
        """Takes the lock. Of two threads that move rows in opposite directions, one gives up."""
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        for lock in own:
            lock._holder_wants = self
        try:
            while not self._lock.acquire(timeout=_LOOK_SECONDS):
                is_late = time.monotonic() >= deadline or (patience and self.is_held_for(patience))
                if is_late or self._holder_wants in own:
                    raise BusyError(f"{self._name} is busy; try again")
        finally:
            for lock in own:
                lock._holder_wants = None
