"""When the daemon leaves: when asked to, or after a while with no request and no job."""

import contextlib
import math
from collections.abc import Callable, Iterator

import trio

from margent_protocol.errors import InputError

_DEFAULT_IDLE_MINUTES = 30.0
_WATCH_SECONDS = 1.0
_SHORTEST_IDLE_SECONDS = 0.05  # watching more often would spin while a job runs


class Lifetime:
    def __init__(self, has_jobs: Callable[[], bool], is_reachable: Callable[[], bool]) -> None:
        self.reason: str | None = None
        self._has_jobs = has_jobs
        self._is_reachable = is_reachable
        self._idle_seconds = 60 * _DEFAULT_IDLE_MINUTES
        self._requests = 0
        self._last_busy = trio.current_time()
        self._nap = trio.CancelScope()

    def set_idle_minutes(self, typed: str | None) -> None:
        """Takes the idle time from MARGENT_IDLE_MINUTES. The latest caller with one decides."""
        if not typed:
            return
        try:
            minutes = float(typed)
        except ValueError:
            minutes = math.nan
        if not minutes > 0:
            raise InputError(f"MARGENT_IDLE_MINUTES must be a number above 0, not {typed!r}")
        self._idle_seconds = max(60 * minutes, _SHORTEST_IDLE_SECONDS)

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            self._last_busy = trio.current_time()

    def end(self, reason: str) -> None:
        self.reason = self.reason or reason
        self._nap.cancel()

    async def wait_for_end(self) -> None:
        while self.reason is None:
            with trio.CancelScope() as self._nap:
                await trio.sleep(min(_WATCH_SECONDS, self._idle_seconds / 4))
            if not self._is_reachable():
                self.end("its socket was deleted")
            elif self._requests or self._has_jobs():
                self._last_busy = trio.current_time()
            elif trio.current_time() - self._last_busy >= self._idle_seconds:
                self.end("idle")
