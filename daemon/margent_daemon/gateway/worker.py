"""Keeping one copy of a server running: starting, heartbeats, back-off and idle sleep.

Its methods run on the pool's event loop. Other threads use only its public attributes. Every
deadline is on the daemon's steady clock.
"""

import contextlib
import importlib
import logging
import math
import os
import sys
import time
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any

import trio

from margent_daemon.gateway.errors import GoneError, WorkerError
from margent_daemon.gateway.register import Definition, Register, Registration
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.log import describe
from margent_daemon.runtime.settings import Settings
from margent_protocol.operations.gateway import Called, State

if TYPE_CHECKING:
    from margent_daemon.gateway.link import Link

_log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
_STEADY_SECONDS = 60.0  # of running, after which earlier failures are forgiven
_LONGEST_BACKOFF_SECONDS = 300.0
_QUIET_SECONDS = 0.2  # since the last hook, before the SDK is loaded
_QUIET_TICKS = 30


class Worker:
    def __init__(self, core: Core, register: Register, server: Registration, folder: str) -> None:
        self.server = server
        self.folder = folder
        self.state: State = "asleep"
        self.tools: list[Definition] | None = None
        self.restarts = 0
        self.relayed = 0  # calls by others, any of which may change what a search finds
        self.last_error: str | None = None
        self._core = core
        self._register = register
        self._link: Link | None = None  # while it is ready
        self._supervision: trio.CancelScope | None = None
        self._changed = trio.Event()
        self._last_used = core.steady_clock()
        self._calls = 0
        self._failures = 0  # in a row
        self._is_dismissed = False

    @property
    def pid(self) -> int | None:
        link = self._link
        return link.pid if link else None

    def has_folder(self) -> bool:
        return os.path.isdir(self.folder)

    def wake(self, nursery: trio.Nursery) -> None:
        self._last_used = self._core.steady_clock()
        if self._supervision is None and not self._is_dismissed:
            self._supervision, self._failures = trio.CancelScope(), 0
            self._become("starting")
            nursery.start_soon(self._supervise, self._supervision)

    async def dismiss(self) -> None:
        self._is_dismissed = True
        while self._supervision:
            self._supervision.cancel()
            await self._changed.wait()

    async def ready(self, nursery: trio.Nursery) -> "Link":
        self.wake(nursery)
        while self._link is None or self._link.is_broken:
            if self._is_dismissed:
                raise WorkerError(f"{self.server.name} was removed")
            if self.state == "failing" or self._supervision is None:
                raise WorkerError(f"{self.server.name} is not running: {self.last_error}")
            await self._changed.wait()
        return self._link

    async def call(
        self,
        nursery: trio.Nursery,
        params: dict[str, Any],
        on_progress: Callable[[dict[str, Any]], None],
    ) -> Called:
        """Calls a tool, and never twice, since it may have done its work."""
        name, seconds = self.server.name, self._settings().gateway_call_seconds
        self._calls += 1
        try:
            link = await self.ready(nursery)
            async with self._answering(seconds, f"from {name}"):
                return await link.ask("tools/call", params, on_progress)
        except GoneError as gone:
            fate = str(gone) or "ended during the call; `margent gateway list` says why"
            raise WorkerError(f"{name} {fate}") from None
        finally:
            self._calls -= 1
            self._last_used = self._core.steady_clock()

    async def _supervise(self, scope: trio.CancelScope) -> None:
        with scope:
            await self._load_sdk()
            while True:
                if problem := await self._run():
                    await self._back_off(problem)
                if self._is_idle() or not self.has_folder():
                    break
                self.restarts += bool(problem)
        self._supervision = None
        self._become("failing" if self.state == "failing" else "asleep")

    async def _load_sdk(self) -> None:
        for _ in range(0 if "mcp" in sys.modules else _QUIET_TICKS):
            if time.monotonic() - self._core.last_hook > _QUIET_SECONDS:
                break
            await trio.sleep(TICK_SECONDS)
        await trio.to_thread.run_sync(importlib.import_module, f"{__package__}.link")

    async def _run(self) -> str | None:
        """One life of the process. Returns what went wrong, or None if it was left idle."""
        from margent_daemon.gateway.link import Link

        link, began, was_ready = Link(self.server, self.folder), self._core.steady_clock(), False
        problem: WorkerError | None = WorkerError(f"its folder {self.folder} is gone")
        try:
            if self.has_folder():
                async with link.opened():
                    try:
                        await self._start(link)
                        was_ready, problem = True, None
                        await self._watch(link)
                    except WorkerError as error:
                        problem = error
                    finally:
                        self._link = None
        except Exception as error:  # noqa: BLE001 - a worker's boundary
            problem = WorkerError(f"it could not be run: {describe(error)}")
        if problem is None:
            return None
        if was_ready and self._core.steady_clock() - began >= _STEADY_SECONDS:
            self._failures = 0
        # Only the first crash of one that did start is forgiven without a wait.
        self._failures = max(self._failures + 1, 1 if was_ready else 2)
        return link.last_words() if isinstance(problem, GoneError) else str(problem)

    async def _start(self, link: "Link") -> None:
        async with self._answering(self._settings().gateway_start_seconds, "at its start"):
            await link.greet()
            self.tools = await link.tools()
        self._link = link
        self._become("ready")
        self._publish()

    async def _watch(self, link: "Link") -> None:
        last_beat = self._core.steady_clock()
        while not self._is_idle():
            await trio.sleep(TICK_SECONDS)
            settings = self._settings()
            interval = settings.gateway_heartbeat_seconds
            if link.is_broken:
                raise GoneError
            if self._calls:  # one that does a thing at a time could not answer now
                continue
            if link.has_new_tools:
                async with self._answering(settings.gateway_start_seconds, "about its tools"):
                    self.tools = await link.tools()
                self._publish()
            elif interval and self._core.steady_clock() - last_beat >= interval:
                async with self._answering(interval, "to a heartbeat"):
                    await link.ask("ping", {})  # even an error shows that it lives
                last_beat = self._core.steady_clock()

    async def _back_off(self, problem: str) -> None:
        _log.warning("gateway worker %s failed", self.server.name)  # the cause may quote anything
        self.last_error, until = problem, self._core.steady_clock()
        if self._failures > 1:
            wait = self._settings().gateway_backoff_seconds * 2 ** min(self._failures - 2, 20)
            until += min(wait, _LONGEST_BACKOFF_SECONDS)
        self._become("failing" if self._failures > 1 else "starting")
        await self._until(until)

    def _become(self, state: State) -> None:
        was, self.state = self.state, state
        self._changed.set()
        self._changed = trio.Event()
        if state == "failing" != was:
            with contextlib.suppress(OSError):  # a full disk must not stop the workers
                self._register.announce()

    def _publish(self) -> None:
        with contextlib.suppress(OSError):
            self._register.keep_tools(self.server, self.tools or [])
            self._register.announce()

    def _is_idle(self) -> bool:
        allowed = 60 * self._settings().gateway_idle_minutes or math.inf
        return not self._calls and self._core.steady_clock() - self._last_used >= allowed

    def _settings(self) -> Settings:
        return self._core.settings.load().settings

    async def _until(self, moment: float) -> None:
        while self._core.steady_clock() < moment:  # noqa: ASYNC110 - it cannot be waited on
            await trio.sleep(TICK_SECONDS)

    @contextlib.asynccontextmanager
    async def _answering(self, seconds: float, about: str) -> AsyncIterator[None]:
        """Cancels the block when its time is up, and raises WorkerError."""
        deadline = self._core.steady_clock() + seconds
        failure: WorkerError | None = WorkerError(f"no answer {about} within {seconds:g} s")

        async def expire() -> None:
            await self._until(deadline)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(expire)
            try:
                yield
                failure = None
            except WorkerError as error:
                failure = error  # or else the nursery would wrap it in a group
            nursery.cancel_scope.cancel()
        if failure:
            raise failure
