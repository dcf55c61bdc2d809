"""Who has the interpreter: hooks go first, and one at a time.

A thread lets go of Python's lock at each statement and each look at a file, and then has to win it
back. Two that do so side by side both take several times as long. Nothing here is needed for a
right answer, so every wait has an end.
"""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Iterator

_TURN_SECONDS = 0.015  # a hook that takes longer is waiting for something, so the next one starts
_LINGER_SECONDS = 0.001  # for its answer to leave
# Under an unbroken stream of hooks, background work waits this long and then runs this long.
_LONGEST_WAIT_SECONDS = 0.1
_OWN_SECONDS = 0.01
_LONGEST_LULL_WAIT_SECONDS = 1.0
_ADMISSION_SECONDS = 0.002  # about what a job takes to find that it has nothing to do


class Scheduler:
    def __init__(self) -> None:
        self._hooks = threading.Condition(threading.Lock())
        self._looking = threading.Lock()  # of the threads that give way, one looks for the end
        self._admitting = threading.Lock()
        self._lull = threading.Condition()
        self._requests = 0
        self._taken_until = -math.inf
        self._busy_until = -math.inf
        self._free_until = -math.inf

    def expect_hook(self) -> None:
        """Holds background work for a moment, since whoever has connected is often a hook."""
        self._busy_until = max(self._busy_until, time.monotonic() + 2 * _LINGER_SECONDS)

    @contextlib.contextmanager
    def hook_turn(self) -> Iterator[None]:
        with self._hooks:
            while (left := self._taken_until - time.monotonic()) > 0:
                self._hooks.wait(left)
            own = self._taken_until = time.monotonic() + _TURN_SECONDS
        try:
            yield
        finally:
            with self._hooks:
                self._busy_until = time.monotonic() + _LINGER_SECONDS
                if self._taken_until == own:
                    self._taken_until = -math.inf
                    self._hooks.notify()

    @contextlib.contextmanager
    def counting_request(self) -> Iterator[None]:
        """Counts a request other than a hook as running, for `wait_for_lull`."""
        with self._lull:
            self._requests += 1
        try:
            yield
        finally:
            with self._lull:
                self._requests -= 1
                self._lull.notify_all()

    def wait_for_lull(self) -> None:
        """Waits briefly until no request runs. Long work calls it between transactions."""
        with self._lull:
            self._lull.wait_for(lambda: not self._requests, _LONGEST_LULL_WAIT_SECONDS)

    def give_way(self) -> None:
        """Waits until no hook is being answered. Background work calls it often."""
        if not self._is_taken():
            return
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        with self._looking:
            while self._is_taken():
                if time.monotonic() > deadline:
                    self._free_until = time.monotonic() + _OWN_SECONDS
                else:
                    time.sleep(2 * _LINGER_SECONDS)

    def admit(self) -> None:
        """Lets jobs begin one by one, between hooks. Each session's start asks for a dozen."""
        with self._admitting:
            time.sleep(_ADMISSION_SECONDS)
            self.give_way()

    @contextlib.contextmanager
    def giving_way(self) -> Iterator[None]:
        """Gives way at every function call, for a short computation that runs no statement."""
        sys.setprofile(lambda _frame, event, _arg: self.give_way() if event == "call" else None)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _is_taken(self) -> bool:
        return self._free_until < time.monotonic() < max(self._taken_until, self._busy_until)
