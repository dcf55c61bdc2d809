"""Keeping an index level with a tree of files, for code, documents, rule files and team files.

A walk is what tells the truth, and a watch only saves walks. So wherever there is no watch, or it
may have missed something, `take_changes` asks for a walk. That also makes it safe to evict the
refreshers that were used least recently, and with them their watches.
"""

import abc
import contextlib
import math
import os
import threading
import time
import weakref
from collections.abc import Callable, Collection
from typing import TypeVar, cast

import cachetools

from margent_daemon.indexing import throttle
from margent_daemon.indexing.watch import Watch
from margent_daemon.runtime.call import Call, Caller

ALWAYS_WALKED = 100  # files and folders; so few cost no more to walk than to ask about
LOOKED_AT_BY_HOOKS = 20  # files; looking at more would show in the time of every hook
MOST_KEPT = 64
MOST_WATCHES = 20  # each takes three descriptors and two threads
_TRUSTED_SECONDS = 300.0  # since the last walk: a network drive sends no events
_RETRY_SECONDS = 300.0  # after the system's watches ran out
_LOOK_SECONDS = 0.05


class Refresher(abc.ABC):
    """Keeps one index current. `catch_up` calls `take_changes` and, after a walk, `note_walk`."""

    def __init__(self, job: str, is_wanted: Callable[[str], object]) -> None:
        self.job = job
        self.lock = threading.Lock()
        self.watch: Watch | None = None
        self.used = time.monotonic()
        self._is_wanted = is_wanted
        self._caller = Caller("", {})
        self._root = ""
        self._folders: Collection[str] = ()
        self._walked = self._failed = -math.inf

    @abc.abstractmethod
    def catch_up(self, call: Call) -> object:
        """Brings the index up to date. The caller holds `lock`."""

    def held(self, call: Call) -> contextlib.AbstractContextManager[None]:
        """Commits the call, and holds `lock`."""
        return throttle.held(call, self.lock)

    def in_background(self, call: Call) -> None:
        call.in_background(self.job, self._watch_and_catch_up)

    def wait(self, call: Call, instance: str, seconds: float) -> None:
        """Waits for the background job, unless a long write to the instance holds that up."""
        deadline = time.monotonic() + seconds
        while call.core.jobs.is_running(self.job) and not call.is_busy(instance):
            if (left := deadline - time.monotonic()) <= 0:
                break
            call.core.jobs.join(self.job, min(left, _LOOK_SECONDS))

    def is_current(self, call: Call) -> bool:
        """Whether the watch vouches that nothing has changed since the last walk."""
        if not ((watch := self.watch) and self._is_walk_recent()):
            return False
        return not (watch.has_heard() if call.caller.channel == "hook" else watch.has_news())

    def take_changes(self, call: Call) -> set[str] | None:
        """Returns the files changed since the last call, or None if only a walk can tell."""
        self._caller = Caller(call.caller.folder, call.caller.variables, call.caller.instance)
        changed = self.watch.take() if self.watch else None
        return changed if self._is_walk_recent() else None

    def distrust(self) -> float:
        """Asks for a walk until the next `note_walk`. Returns when the last one began."""
        walked, self._walked = self._walked, -math.inf
        return walked

    def note_walk(self, call: Call, began: float, root: str, folders: Collection[str]) -> None:
        """Trusts the watch from `began` on, and starts a new one if it lacks a folder."""
        self._walked, self._root, self._folders = began, root, folders
        if self._needs_watch():
            self.in_background(call)

    def stop_watching(self) -> None:
        watch, self.watch, self._folders = self.watch, None, ()
        if watch:
            watch.close()

    def _is_walk_recent(self) -> bool:
        return 0 <= time.time() - self._walked < _TRUSTED_SECONDS

    def _needs_watch(self) -> bool:
        if not self._folders or time.monotonic() - self._failed < _RETRY_SECONDS:
            return False
        return not ((watch := self.watch) and watch.covers(self._root, self._folders))

    def _watch_and_catch_up(self, call: Call) -> None:
        with self.held(call):
            if self._needs_watch():
                self._start_watching(call)
            self.catch_up(call)

    def _start_watching(self, call: Call) -> None:
        core, folders = call.core, sorted(self._folders)
        self.stop_watching()
        self.distrust()  # for whatever happened before the watch began
        try:
            self.watch = Watch(self._root, folders, self._is_wanted)
        except OSError:
            if all(os.path.isdir(f"{self._root}/{folder}") for folder in folders):
                self._failed = time.monotonic()
            return
        self.watch.listen(core.jobs.stopping, lambda: self.in_background(Call(core, self._caller)))
        core.state(_Pool).keep(self)  # it may have been evicted while it walked
        core.state(_Pool).limit_watches()


RefresherT = TypeVar("RefresherT", bound=Refresher)


class _Pool(cachetools.LRUCache[str, Refresher]):
    """A daemon's refreshers, by job. An evicted one is found again for as long as it is in use."""

    def __init__(self) -> None:
        super().__init__(MOST_KEPT)
        self._in_use = weakref.WeakValueDictionary[str, Refresher]()
        self._lock = threading.Lock()

    def keep(self, new: Refresher) -> Refresher:
        with self._lock:
            kept = self[new.job] = self._in_use.setdefault(new.job, new)
        kept.used = time.monotonic()
        return kept

    def limit_watches(self) -> None:
        with self._lock:
            watching = [each for each in self._in_use.values() if each.watch]
        for each in sorted(watching, key=lambda each: each.used)[:-MOST_WATCHES]:
            each.stop_watching()

    def popitem(self) -> tuple[str, Refresher]:
        job, evicted = super().popitem()
        evicted.stop_watching()
        return job, evicted


def shared(call: Call, new: RefresherT) -> RefresherT:
    """Returns the daemon's one refresher with this one's job, which is `new` if there is none."""
    return cast(RefresherT, call.core.state(_Pool).keep(new))
