"""Parsing in low-priority processes, so that it costs the daemon neither its GIL nor its memory.

A worker reads pickled calls until its input ends. So it ends with its job, and with the daemon
however that ends.
"""

import collections
import contextlib
import logging.handlers
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from margent_protocol.errors import MargentError
from margent_protocol.system import processes

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

_log = logging.getLogger(__name__)

_MOST_WORKERS = 8
_MOST_LOGGED = 1_000  # lines for one item
_AHEAD = 2  # results for each worker that may wait to be taken


class WorkerDied(MargentError):
    """A worker died twice on one item, so the item is the likely cause."""


def mapped(
    function: Callable[[ItemT], ResultT],
    items: Iterable[ItemT],
    if_fatal: Callable[[ItemT], ResultT] | None = None,
    most: int = _MOST_WORKERS,
) -> Generator[ResultT, None, None]:
    """`function` of each item, in order. `if_fatal` stands in where an item kills its worker.

    A worker imports the function's module, so keep that light. It costs about 50 ms to start.
    """
    count = min(os.cpu_count() or 1, most)
    workers = [_Worker() for _ in range(count)]
    idle = queue.LifoQueue[_Worker]()  # the latest first, so that a small job starts only one
    for worker in workers:
        idle.put(worker)

    def run(item: ItemT) -> ResultT:
        worker = idle.get()
        try:
            return worker.call(function, item)
        except WorkerDied:
            if if_fatal is None:
                raise
            return if_fatal(item)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    pending = collections.deque[Future[ResultT]]()
    try:
        for item in items:
            pending.append(threads.submit(run, item))
            if len(pending) >= count * _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.dismiss()
        threads.shutdown()
        for worker in workers:
            worker.reap()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_dismissed = False

    def call(self, function: Callable[[ItemT], ResultT], item: ItemT) -> ResultT:
        """Runs a function in the worker, and once more in a new one if that was killed."""
        for _ in range(2):
            if self._is_dismissed:
                break
            try:
                outcome: tuple[ResultT, Exception | None, list[str]] = self._exchange(
                    (function, item)
                )
            except (EOFError, OSError, pickle.UnpicklingError):
                self.reap()
                continue
            for line in outcome[2]:
                _log.error("%s", line)
            if outcome[1]:
                raise outcome[1]
            return outcome[0]
        raise WorkerDied("a worker process died")

    def dismiss(self) -> None:
        self._is_dismissed = True
        if process := self._process:
            process.kill()

    def reap(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()
            process.wait()

    def _exchange(self, message: object) -> Any:
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


class _RelayedLog(logging.handlers.BufferingHandler):
    """A worker's log, which goes to the daemon's with the next result."""

    def taken(self) -> list[str]:
        lines, self.buffer = [record.getMessage() for record in self.buffer], []
        return lines


def _serve() -> None:
    logging.getLogger("margent_daemon").addHandler(log := _RelayedLog(_MOST_LOGGED))
    processes.lower_priority()
    results = os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_WRONLY)  # a library's warning may quote a user's text
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, item = pickle.load(sys.stdin.buffer)
        try:
            outcome = pickle.dumps((function(item), None, log.taken()))
        except Exception as error:  # noqa: BLE001 - raised again in the daemon
            outcome = pickle.dumps((None, error, log.taken()))
        results.write(outcome)
        results.flush()


if __name__ == "__main__":
    _serve()
