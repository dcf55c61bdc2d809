"""What lives as long as the daemon does, and is shared by every call."""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from margent_daemon.projects.resolver import ProjectResolver
from margent_daemon.runtime.jobs import Jobs
from margent_daemon.runtime.long_answers import LongAnswers
from margent_daemon.runtime.scheduler import Scheduler
from margent_daemon.runtime.settings import SettingsFile
from margent_daemon.store.schema import Schema
from margent_daemon.store.stores import Stores
from margent_daemon.text.clock import Clock
from margent_protocol.system import processes

StateT = TypeVar("StateT")
Arguments = ParamSpec("Arguments")


class Core:
    def __init__(
        self, data: Path, clock: Clock, schema: Schema, steady_clock: Clock = time.monotonic
    ) -> None:
        self.data = data
        self.clock = clock
        self.steady_clock = steady_clock  # for deadlines, since the time of day may jump
        self.schema = schema
        self.stores = Stores(data, clock, *schema.formats)
        self.stores.backups.drop_unfinished()
        self.projects = ProjectResolver(self.stores)
        self.settings = SettingsFile(data)
        self.jobs = Jobs()
        self.scheduler = Scheduler()
        self.long_answers = LongAnswers()
        self.last_hook = -math.inf  # on the monotonic clock
        self._state: dict[object, Any] = {}

    def state(
        self, kind: Callable[Arguments, StateT], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> StateT:
        """Returns this daemon's one object of a class, which is made on first use."""
        if kind not in self._state:
            self._state.setdefault(kind, kind(*args, **kwargs))
        found: StateT = self._state[kind]
        return found

    def lock(self, name: str) -> threading.Lock:
        """Returns this daemon's one lock of a name."""
        found: threading.Lock = self._state.setdefault(name, threading.Lock())
        return found

    def shrink(self) -> None:
        """Gives cached pages and freed memory back to the system."""
        self.stores.drop_caches()
        processes.return_freed_memory()

    def close(self, seconds: float) -> None:
        """Ends the jobs, waiting this long for them at most, and closes the stores."""
        self.jobs.stopping.set()
        self.jobs.wait(seconds)
        self.stores.close_all()
