"""Indexers give way to hooks."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from margent_daemon.runtime.call import Call

BatchT = TypeVar("BatchT")

_BUSY_SECONDS = 1.0  # after a hook, within which another is likely

_WAIT_SECONDS = 0.1  # between looks at whether the caller has given up


class _Pace:
    def __init__(self, call: Call, share: float = 1) -> None:
        call.gives_way = True
        self._core = call.core
        self._share = share
        self._rested = time.thread_time()

    def rest(self, at_least: float = 0) -> None:
        """Sleeps for a share of what this thread has computed since, if hooks are arriving."""
        if time.monotonic() - self._core.last_hook < _BUSY_SECONDS:
            time.sleep(self._share * max(at_least, time.thread_time() - self._rested))
            self._core.scheduler.give_way()
        self._rested = time.thread_time()


def paced(call: Call, batches: Iterable[BatchT], rest: float = 1) -> Iterator[BatchT]:
    """Commits after each batch. Get `call.write` anew for each, and keep it to some 10 ms.

    While hooks are arriving, it rests after each for `rest` times as long as that took.
    """
    pace = _Pace(call, rest)
    for batch in batches:
        call.end_if_cancelled()
        began = time.monotonic()
        yield batch
        call.commit()
        pace.rest(time.monotonic() - began)


def paced_progress(call: Call, message: str) -> Callable[[int, int], None]:
    """Returns a progress callback that rests, for work that makes its own transactions."""
    pace = _Pace(call)

    def progress(done: int, total: int) -> None:
        call.progress(message, done, total)
        if done:
            pace.rest()

    return progress


@contextlib.contextmanager
def held(call: Call, lock: threading.Lock) -> Iterator[None]:
    """Commits the call, for which the lock's holder may be waiting, and holds the lock."""
    call.commit()
    while not lock.acquire(timeout=_WAIT_SECONDS):
        call.end_if_cancelled()
    try:
        yield
    finally:
        lock.release()
