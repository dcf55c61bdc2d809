"""Keeps scanned checkouts current.

A watch only saves work. Wherever there is none, or it may have missed something, the checkout is
walked before an answer is given.
"""

import math
import os
import threading
import time
import weakref

from margent_daemon.call import Call, Caller
from margent_daemon.code import stored
from margent_daemon.code.discovery import is_manifest, is_scanned
from margent_daemon.code.updating import Update, stamp_and_size
from margent_daemon.core import Core
from margent_daemon.places.registry import Checkout
from margent_daemon.project_files import locking, skipping, watching
from margent_daemon.project_files.excludes import Excludes
from margent_daemon.project_files.files import ProjectFiles
from margent_daemon.project_files.watching import Watch

_RETRY_SECONDS = 300.0  # after watches ran out


class Keeper:
    """Of one checkout in one instance. Hold `lock` to update it."""

    def __init__(self, instance: str, checkout: Checkout) -> None:
        self.instance = instance
        self.checkout = checkout
        self.lock = threading.Lock()
        self.job = f"scan {instance} {checkout.root}"
        self.watch: Watch | None = None
        self._told: set[str] = set()  # by the edit hook
        self._folders: list[str] = []
        self._size = 0
        self._walked = self._failed = -math.inf
        self._skipped = ""
        self._excludes = Excludes()

    def tell(self, file: str) -> None:
        self._told.add(file)

    def catch_up(self, call: Call, *, walk: bool = False) -> int:
        """Returns how many files it parsed. Does nothing for a checkout that was never scanned."""
        call.settle()
        scanned = stored.find(call.read(self.instance), self.checkout)
        if not scanned or not os.path.isdir(self.checkout.root):
            self._stop_watching()
            return 0
        changed = self._changed(call)
        if walk or not scanned.is_linked:
            changed = None
        elif changed is not None and not changed:
            return 0
        walked, self._walked = self._walked, -math.inf  # stays so if the update is cut short
        files = ProjectFiles(call, self.checkout)
        if changed is None:
            walked, self._excludes = time.time(), files.excludes
            found = {file: stamp_and_size(status) for file, status in files.walk(is_scanned)}
            self._folders, self._size = files.folders, len(found) + len(files.folders)
        else:
            found = {f: stamp_and_size(status) for f in changed if (status := files.status(f))}
        update = Update(call, self.instance, scanned, files)
        update.run(found, changed)
        if not update.is_whole:
            return update.parsed + self.catch_up(call)
        self._walked = walked
        if self._needs_watch(call.core):
            self.in_background(call)
        return update.parsed

    def in_background(self, call: Call) -> None:
        call.in_background(self.job, self._keep)

    def _keep(self, call: Call) -> None:
        with locking.held(call, self.lock):
            if self._needs_watch(call.core):
                self._start_watching(call.core, call.caller)
            self.catch_up(call)

    def _changed(self, call: Call) -> set[str] | None:
        changed = self.watch.take() if self.watch else None
        told = {self._told.pop() for _ in range(len(self._told))}
        skipped, self._skipped = self._skipped, call.caller.variables.get(skipping.VARIABLE, "")
        is_recent = 0 <= time.time() - self._walked < watching.TRUSTED_SECONDS
        is_trusted = is_recent and skipped == self._skipped and not self._excludes.have_changed()
        if changed is None or not is_trusted or self._size <= watching.ALWAYS_WALKED:
            return None
        changed |= told
        # A manifest decides whether the folder beside it is a build's output.
        return None if any(map(is_manifest, changed)) else changed

    def _needs_watch(self, core: Core) -> bool:
        if not self._folders or time.monotonic() - self._failed < _RETRY_SECONDS:
            return False
        if self.watch:
            return self.watch.is_broken or not self.watch.folders.issuperset(self._folders)
        watched = sum(bool(other.watch) for other in [*_keepers[core].values()])
        return watched < watching.MOST_WATCHED

    def _start_watching(self, core: Core, caller: Caller) -> None:
        folders = self._folders
        self._stop_watching()
        self._walked = -math.inf  # whatever happened before the watch began
        try:
            self.watch = Watch(self.checkout.root, folders, is_scanned)
        except OSError:
            if all(os.path.isdir(f"{self.checkout.root}/{folder}") for folder in folders):
                self._failed = time.monotonic()
            return
        self.watch.listen(core.jobs.stopping, lambda: self._on_news(core, caller))

    def _stop_watching(self) -> None:
        watch, self.watch, self._folders = self.watch, None, []
        if watch:
            watch.close()

    def _on_news(self, core: Core, caller: Caller) -> None:
        variables = {**caller.variables, skipping.VARIABLE: self._skipped}
        self.in_background(Call(core, Caller(caller.folder, variables)))


_keepers = weakref.WeakKeyDictionary[Core, dict[tuple[str, str, str], Keeper]]()


def keeper_of(call: Call, instance: str, checkout: Checkout) -> Keeper:
    key = (instance, checkout.project.id, checkout.root)
    return _keepers.setdefault(call.core, {}).setdefault(key, Keeper(instance, checkout))
