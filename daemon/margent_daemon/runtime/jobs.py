"""Work that no caller waits for. The daemon stays while any runs, and ends it before it exits."""

import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

from margent_daemon.runtime.log import describe
from margent_protocol.errors import CancelledError

_log = logging.getLogger(__name__)

_GATHER_SECONDS = 2.0
_LONGEST_QUEUE = 1_000  # then the oldest are dropped


class Jobs:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._running: dict[str, threading.Thread] = {}
        self._again: dict[str, Callable[[], None]] = {}
        self._queues: dict[str, deque[Callable[[], None]]] = {}
        self._awaited = threading.Condition(self._lock)
        self._waiters = 0

    def start(self, key: str, work: Callable[[], None]) -> None:
        """Run `work` now or, if a job with this key is running, once more after it.

        The key's first word names the job in the log.
        """
        with self._lock:
            if self.stopping.is_set():
                return
            self._again[key] = work
            if key not in self._running:
                self._running[key] = threading.Thread(target=self._run, args=(key,), daemon=True)
                self._running[key].start()

    def enqueue(self, key: str, work: Callable[[], None]) -> None:
        """Run `work` after all that was queued under this key before it."""
        queue = self._queues.setdefault(key, deque(maxlen=_LONGEST_QUEUE))
        queue.append(work)

        def drain() -> None:
            while queue and not self.stopping.is_set():
                _logging_failure(key, queue.popleft())

        self.start(key, drain)

    def is_running(self, key: str) -> bool:
        return key in self._running

    def is_busy(self) -> bool:
        return bool(self._running)

    def gather(self) -> None:
        """Pauses a job to let more work arrive, unless someone is waiting for jobs."""
        with self._awaited:
            self._awaited.wait_for(lambda: self._waiters, _GATHER_SECONDS)

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with self._hurrying():
            while (threads := self._started()) and time.monotonic() < deadline:
                threads[0].join(deadline - time.monotonic())

    def join(self, key: str, seconds: float) -> None:
        """Waits this long at most for the job with this key."""
        with self._lock:
            thread = self._running.get(key)
        if thread:
            thread.join(seconds)

    def wait_for(self, name: str, seconds: float) -> None:
        """Waits this long at most for the jobs of a name that have started by now."""
        deadline = time.monotonic() + seconds
        with self._lock:
            threads = [thread for key, thread in self._running.items() if key.split()[0] == name]
        with self._hurrying():
            for thread in threads:
                thread.join(deadline - time.monotonic())

    @contextlib.contextmanager
    def _hurrying(self) -> Iterator[None]:
        with self._awaited:
            self._waiters += 1
            self._awaited.notify_all()
        try:
            yield
        finally:
            with self._awaited:
                self._waiters -= 1

    def _started(self) -> list[threading.Thread]:
        with self._lock:  # a thread is listed just before it starts
            return list(self._running.values())

    def _run(self, key: str) -> None:
        while work := self._next(key):
            _logging_failure(key, work)

    def _next(self, key: str) -> Callable[[], None] | None:
        with self._lock:
            work = self._again.pop(key, None)
            if work is None or self.stopping.is_set():
                del self._running[key]
                return None
            return work


def _logging_failure(key: str, work: Callable[[], None]) -> None:
    try:
        work()
    except CancelledError:
        pass
    except Exception as error:  # noqa: BLE001 - a job's boundary
        _log.error("job %s failed: %s", key.split()[0], describe(error))
