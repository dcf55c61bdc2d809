"""The workers, on an event loop of their own that starts with the first of them."""

import functools
import queue
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import trio

from margent_daemon.gateway.register import Register, Registration
from margent_daemon.gateway.worker import TICK_SECONDS, Worker
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.core import Core
from margent_protocol.operations.gateway import Called

ResultT = TypeVar("ResultT")
Progress = dict[str, Any]  # MCP's, without its token

_WATCH_SECONDS = 0.5


class Pool:
    def __init__(self, core: Core) -> None:
        self.register = Register(core.data)
        self._core = weakref.ref(core)  # it is the key to this pool
        self._stopping = core.jobs.stopping
        self._lock = threading.Lock()
        self._workers: dict[tuple[str, str], Worker] = {}
        self._started: Future[tuple[trio.lowlevel.TrioToken, trio.Nursery]] | None = None

    def worker(self, server: Registration, folder: str) -> Worker:
        """Returns a server's worker, which every session shares. It sleeps until woken."""
        core = self._core()
        assert core
        with self._lock:
            if (key := (server.id, folder)) not in self._workers:
                self._workers[key] = Worker(core, self.register, server, folder)
            return self._workers[key]

    def workers_of(self, server: Registration) -> list[Worker]:
        with self._lock:
            return [worker for worker in self._workers.values() if worker.server.id == server.id]

    def wake(self, worker: Worker) -> None:
        token, nursery = self._loop()
        trio.from_thread.run_sync(worker.wake, nursery, trio_token=token)

    def await_ready(self, call: Call, worker: Worker) -> None:
        self._wait(call, worker.ready, queue.SimpleQueue())

    def call(
        self,
        call: Call,
        worker: Worker,
        params: dict[str, Any],
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> Called:
        errands = queue.SimpleQueue[Callable[[], None]]()

        def report(progress: Progress) -> None:
            errands.put(functools.partial(on_progress, progress))

        return self._wait(call, lambda nursery: worker.call(nursery, params, report), errands)

    def dismiss(self, server: Registration) -> None:
        """Ends a server's workers, and returns once their processes have ended."""
        for worker in self.workers_of(server):
            trio.from_thread.run(worker.dismiss, trio_token=self._loop()[0])
            with self._lock:
                self._workers.pop((server.id, worker.folder), None)
        self.register.forget_tools(server)

    def _wait(
        self,
        call: Call,
        work: Callable[[trio.Nursery], Awaitable[ResultT]],
        errands: queue.SimpleQueue[Callable[[], None]],
    ) -> ResultT:
        """Runs `work` on the loop, and its errands in this thread. It ends with the call."""
        (token, nursery), scope, outcome = self._loop(), trio.CancelScope(), Future[ResultT]()

        async def task() -> None:
            with scope:
                try:
                    outcome.set_result(await work(nursery))
                except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
                    outcome.set_exception(error)
                errands.put(lambda: None)

        call.commit()  # no snapshot is held while a worker takes its time
        token.run_sync_soon(nursery.start_soon, task)
        try:
            while not (outcome.done() and errands.empty()):
                call.end_if_cancelled()
                try:
                    errands.get(timeout=TICK_SECONDS)()
                except queue.Empty:
                    pass
            return outcome.result()
        finally:
            if not (outcome.done() or self._stopping.is_set()):
                token.run_sync_soon(scope.cancel)

    def _loop(self) -> tuple[trio.lowlevel.TrioToken, trio.Nursery]:
        with self._lock:
            if self._started is None:
                self._started = Future()
                threading.Thread(target=trio.run, args=(self._serve,), daemon=True).start()
        return self._started.result()

    async def _serve(self) -> None:
        assert self._started
        async with trio.open_nursery() as nursery:
            self._started.set_result((trio.lowlevel.current_trio_token(), nursery))
            while not self._stopping.is_set():  # noqa: ASYNC110 - another thread's event
                await trio.sleep(_WATCH_SECONDS)
            nursery.cancel_scope.cancel()
        with self._lock:
            self._workers.clear()


def pool_of(call: Call) -> Pool:
    return call.core.state(Pool, call.core)
