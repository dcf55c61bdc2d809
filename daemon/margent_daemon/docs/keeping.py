"""Keeps followed documents current.

A watch only saves work. Wherever there is none, or it may have missed something, the folders are
walked before an answer is given.
"""

import math
import os
import threading
import time
import weakref
from collections.abc import Container
from contextlib import AbstractContextManager
from typing import Any

from margent_daemon.call import Call, Caller, Handler, Reply
from margent_daemon.core import Core
from margent_daemon.docs import followed, updating
from margent_daemon.docs.readers import formats
from margent_daemon.docs.updating import Changes
from margent_daemon.places import registry
from margent_daemon.places.registry import Checkout
from margent_daemon.project_files import excludes, locking, watching
from margent_daemon.project_files.watching import Watch

_JOB = "documents"
_PATIENCE_SECONDS = 2.0  # for an update, before answering from what is stored so far


class Keeper:
    """Of one project's documents in one instance."""

    def __init__(self, instance: str, project: str) -> None:
        self.instance = instance
        self.project = project
        self.job = f"{_JOB} {instance} {project}"
        self.watch: Watch | None = None
        self._lock = threading.Lock()
        self._walked = -math.inf
        self._size = 0
        self._excludes = excludes.Excludes()

    def held(self, call: Call) -> AbstractContextManager[None]:
        return locking.held(call, self._lock)

    def is_updating(self) -> bool:
        return self._lock.locked()

    def is_current(self) -> bool:
        """As far as can be told without a walk."""
        watch = self.watch
        if not watch or watch.is_broken or watch.has_news() or self._size <= watching.ALWAYS_WALKED:
            return False
        if self._excludes.have_changed():
            return False
        return 0 <= time.time() - self._walked < watching.TRUSTED_SECONDS

    def catch_up(self, call: Call, retried: Container[str] = ()) -> Changes:
        """Call it while `held`. Documents stay as they are while their whole checkout is away."""
        self._walked = -math.inf  # stays so if the update is cut short
        call.settle()
        if self.watch:
            self.watch.take()
        began = time.time()
        wanted = followed.of_project(call.read(self.instance), self.project)
        checkout = wanted and self._checkout(call, wanted.root)
        if checkout:
            self._excludes = excludes.of(call, checkout)
        if not (wanted and checkout and (found := updating.listing(call, checkout, wanted.paths))):
            self.stop_watching()
            return Changes()
        if self._watch_anew(call, checkout.root, found.folders):
            found = updating.listing(call, checkout, wanted.paths) or found  # with what came first
        changes = updating.update(call, self.instance, checkout, found.stamps, retried)
        self._walked, self._size = began, len(found.stamps) + len(found.folders)
        return changes

    def in_background(self, call: Call) -> None:
        def keep(job: Call) -> None:
            with self.held(job):
                self.catch_up(job)

        call.in_background(self.job, keep)

    def stop_watching(self) -> None:
        watch, self.watch = self.watch, None
        if watch:
            watch.close()

    def _checkout(self, call: Call, root: str) -> Checkout | None:
        """Another of the project's takes over from one that has moved or gone."""
        known = registry.checkouts(call.registry(), "id = ?", self.project)
        there = (checkout for checkout in known if os.path.isdir(checkout.root))
        checkout = min(there, key=lambda one: one.root != root, default=None)
        if checkout and checkout.root != root:
            followed.move(call.write(self.instance, durable=False), self.project, checkout.root)
            call.settle()
        return checkout

    def _watch_anew(self, call: Call, root: str, folders: set[str]) -> bool:
        if self.watch and self.watch.covers(root, folders):
            return False
        self.stop_watching()
        core, caller = call.core, Caller(root, call.caller.variables)

        def on_news() -> None:
            self.in_background(Call(core, caller))

        peers = [one.watch for one in [*_keepers[core].values()]]
        stopping = core.jobs.stopping
        self.watch = watching.start(root, folders, formats.format_of, peers, stopping, on_news)
        return self.watch is not None


_keepers = weakref.WeakKeyDictionary[Core, dict[tuple[str, str], Keeper]]()


def keeper_of(call: Call, instance: str, project: str) -> Keeper:
    keepers = _keepers.setdefault(call.core, {})
    return keepers.setdefault((instance, project), Keeper(instance, project))


def refresh(call: Call, patience: float = _PATIENCE_SECONDS) -> None:
    """Before an answer about documents. It ends the call's transactions and snapshots."""
    keepers = _keepers_in_scope(call)
    behind = [keeper for keeper in keepers if not keeper.is_current()]
    call.settle()
    for keeper in behind:
        keeper.in_background(call)
    if any(not call.is_busy(keeper.instance) for keeper in behind):
        call.core.jobs.wait_for(_JOB, patience)


def refreshed(handler: Handler) -> Handler:
    def handle(op: Any, call: Call) -> Reply[Any]:
        refresh(call)
        return handler(op, call)

    return handle


def on_session_start(call: Call, *_: object) -> None:
    call.in_background(f"refresh documents of {call.instance}", lambda job: refresh(job, 0))


def _keepers_in_scope(call: Call) -> list[Keeper]:
    return [
        keeper_of(call, instance, one.project)
        for instance, db in call.sources()
        for one in followed.every(db)
    ]
