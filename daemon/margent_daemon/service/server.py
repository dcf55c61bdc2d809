"""Serving connections until the daemon's time is up, and leaving in order.

A request that has been read is finished and answered. One that has not is never started, and its
caller sends it again to the next daemon.
"""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import trio

from margent_daemon.admin import redaction_pass
from margent_daemon.admin.backups import daily
from margent_daemon.runtime.call import Caller
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.log import describe, open_log
from margent_daemon.search.embeddings import models
from margent_daemon.service.areas import SCHEMA
from margent_daemon.service.dispatch import Answer, Dispatcher, refusal
from margent_daemon.service.lifetime import Lifetime
from margent_daemon.service.peer import Peer
from margent_daemon.service.startup import Lock
from margent_daemon.service.transport import Endpoint
from margent_protocol import VERSION, frames, version_order
from margent_protocol.errors import InputError
from margent_protocol.operations.gateway import GatewayCall
from margent_protocol.system import processes

_log = logging.getLogger(__name__)

_GRACE_SECONDS = 4.0  # for running requests; then they are cancelled
_CANCELLED_SECONDS = 2.0
_PROGRESS_SECONDS = 0.1
_FIRST_BACKUP_SECONDS = 2.0  # after the calls that started the daemon
_BACKUP_LOOK_SECONDS = 60.0
_SHRINK_SECONDS = 30.0
# After each statement and each look at a file, a hook waits this long for a thread that computes.
_SWITCH_SECONDS = 0.0005
_THREADS = 16  # for hooks, and as many again for the rest, so that no hook waits its turn


def run(data: str, lock: Lock, endpoint: Endpoint) -> None:
    open_log(Path(data))
    processes.prepare_to_serve()
    sys.setswitchinterval(_SWITCH_SECONDS)
    core = Core(Path(data), time.time, SCHEMA)
    _log.info("started: version %s, process %d", VERSION, os.getpid())
    try:
        trio.run(_serve, core, lock, endpoint)
    except BaseException as error:  # noqa: BLE001 - Python's own report would quote stored text
        _log.error("crashed: %s", describe(error))
    os._exit(0)  # without waiting for a thread that ignored its cancellation


async def _serve(core: Core, lock: Lock, endpoint: Endpoint) -> None:
    await Server(core, lock, endpoint).serve()


class Server:
    def __init__(self, core: Core, lock: Lock, endpoint: Endpoint) -> None:
        self._core = core
        self._lock = lock
        self._endpoint = endpoint
        self._dispatcher = Dispatcher(core)
        self._lifetime = Lifetime(core.jobs.is_busy, endpoint.is_reachable)
        self._cancellations: dict[bytes, threading.Event] = {}
        self._reading: set[trio.CancelScope] = set()
        self._hook_threads = trio.CapacityLimiter(_THREADS)
        self._other_threads = trio.CapacityLimiter(_THREADS)
        self._relay_threads = trio.CapacityLimiter(4 * _THREADS)  # they wait on other servers

    async def serve(self) -> None:
        async with trio.open_nursery() as conversations:
            async with trio.open_nursery() as doors:
                doors.start_soon(self._accept, conversations)
                doors.start_soon(self._watch_signals)
                doors.start_soon(self._back_up_daily)
                doors.start_soon(self._stay_small)
                self._lock.announce()
                await self._lifetime.wait_for_end()
                self._leave_if_homeless()
                self._endpoint.withdraw()
                doors.cancel_scope.cancel()
            for scope in self._reading:
                scope.cancel()
            conversations.cancel_scope.relative_deadline = _GRACE_SECONDS
        with trio.move_on_after(_CANCELLED_SECONDS):
            await trio.to_thread.run_sync(
                self._core.close, _CANCELLED_SECONDS, abandon_on_cancel=True
            )
        _log.info("stopped: %s", self._lifetime.reason)

    def _leave_if_homeless(self) -> None:
        """Exits at once if the data folder is gone: closing would delete a new daemon's logs."""
        if not self._lock.is_in_place():
            self._endpoint.withdraw()
            os._exit(0)

    async def _accept(self, conversations: trio.Nursery) -> None:
        listeners = [self._endpoint.listener()]
        await trio.serve_listeners(self._converse, listeners, handler_nursery=conversations)

    async def _watch_signals(self) -> None:
        with trio.open_signal_receiver(*processes.STOP_SIGNALS) as signals:
            async for number in signals:
                self._lifetime.end(signal.Signals(number).name)

    async def _back_up_daily(self) -> None:
        await trio.sleep(_FIRST_BACKUP_SECONDS)
        redaction_pass.start(self._core)
        while True:
            self._leave_if_homeless()
            await trio.to_thread.run_sync(daily.start_if_due, self._core)
            await trio.sleep(_BACKUP_LOOK_SECONDS)

    async def _stay_small(self) -> None:
        while True:
            await trio.sleep(_SHRINK_SECONDS)
            await trio.to_thread.run_sync(models.of(self._core).unload_idle)
            await trio.to_thread.run_sync(self._core.shrink)

    async def _converse(self, stream: trio.abc.Stream) -> None:
        self._core.scheduler.expect_hook()
        peer = Peer(stream)
        frame = await self._next(peer) if await self._greet(peer) else None
        while isinstance(frame, frames.Hook):  # which nobody cancels, so it needs no task
            await self._respond(peer, frame, threading.Event())
            frame = await self._next(peer)
        if frame:
            await self._take_requests(peer, frame)

    async def _take_requests(self, peer: Peer, frame: frames.ToDaemon | None) -> None:
        """Answers a caller's requests in order, and reads on meanwhile for a cancellation."""
        turn = trio.Semaphore(1)

        async def respond(request: frames.Asking, cancelled: threading.Event) -> None:
            await self._respond(peer, request, cancelled)
            turn.release()

        async with trio.open_nursery() as requests:
            while frame:
                if isinstance(frame, frames.Asking):
                    await turn.acquire()
                    if self._lifetime.reason:
                        break
                    cancelled = self._cancellations.setdefault(frame.id, threading.Event())
                    requests.start_soon(respond, frame, cancelled)
                elif isinstance(frame, frames.Cancel) and frame.id in self._cancellations:
                    self._cancellations[frame.id].set()
                elif isinstance(frame, frames.Stop):
                    self._lifetime.end("asked to stop")
                frame = await self._next(peer)

    async def _next(self, peer: Peer) -> frames.ToDaemon | None:
        """Returns the next frame, or None once the caller or the daemon is leaving."""
        frame = None
        with trio.CancelScope() as reading:
            self._reading.add(reading)
            try:
                frame = None if self._lifetime.reason else await peer.receive()
            finally:
                self._reading.remove(reading)
        return None if self._lifetime.reason else frame

    async def _greet(self, peer: Peer) -> bool:
        hello = await self._next(peer)
        if not isinstance(hello, frames.Hello):
            return False
        is_newer = version_order(hello.version[:40].decode(errors="replace")) > _OWN_VERSION
        if is_newer:
            self._endpoint.withdraw()
        await peer.send(frames.Welcome(VERSION.encode(), os.getpid(), int(is_newer)))
        if is_newer:
            self._lifetime.end("a newer version called")
        return not is_newer

    async def _respond(
        self, peer: Peer, request: frames.Asking, cancelled: threading.Event
    ) -> None:
        self._leave_if_homeless()
        deferred: list[Callable[[], None]] = []
        with self._lifetime.serving():
            try:
                answer = await self._answer(peer, request, cancelled, deferred)
            finally:
                self._cancellations.pop(request.id, None)
            is_sent = await peer.send(answer.frame)
            for start in deferred:
                start()
            if not is_sent and answer.if_unsent:
                await trio.to_thread.run_sync(_logging_failure, answer.if_unsent)

    async def _answer(
        self,
        peer: Peer,
        request: frames.Asking,
        cancelled: threading.Event,
        deferred: list[Callable[[], None]],
    ) -> Answer:
        variables, environment = (
            dict(pair.partition("=")[::2] for pair in part.split("\0") if pair)
            for part in os.fsdecode(request.variables).partition("\0\0")[::2]
        )
        is_hook = isinstance(request, frames.Hook)
        try:
            self._lifetime.set_idle_minutes(variables.get("MARGENT_IDLE_MINUTES"))
        except InputError as error:
            if not is_hook:
                return refusal(request, error)
        folder = os.fsdecode(request.folder)
        is_relay = self._threads_for(request) is self._relay_threads
        report = _reporter(peer, 0 if is_relay else _PROGRESS_SECONDS)  # a worker's all passes
        caller = Caller(
            folder,
            variables,
            cancelled=cancelled,
            on_progress=report,
            deferred=deferred if is_hook else None,
            environment=environment,
        )
        return await trio.to_thread.run_sync(
            self._dispatcher.answer,
            request,
            caller,
            abandon_on_cancel=True,
            limiter=self._threads_for(request),
        )

    def _threads_for(self, request: frames.Asking) -> trio.CapacityLimiter:
        if isinstance(request, frames.Request) and request.op == GatewayCall.declared.name:
            return self._relay_threads
        return self._hook_threads if isinstance(request, frames.Hook) else self._other_threads


_OWN_VERSION = version_order(VERSION)


def _reporter(peer: Peer, pause: float) -> Callable[[str, int, int], None]:
    token, next_due = trio.lowlevel.current_trio_token(), 0.0

    def report(message: str, done: int, total: int) -> None:
        nonlocal next_due
        if time.monotonic() >= next_due:
            next_due = time.monotonic() + pause
            frame = frames.Progress(message.encode(errors="replace"), done, total)
            with contextlib.suppress(trio.RunFinishedError, trio.Cancelled):
                trio.from_thread.run(peer.send, frame, trio_token=token)

    return report


def _logging_failure(action: Callable[[], None]) -> None:
    try:
        action()
    except Exception as error:  # noqa: BLE001 - still inside the request's boundary
        _log.error("taking back an unsent answer failed: %s", describe(error))
