"""Keeps each scanned checkout's code graph level with its files."""

import math
import os
import time

from margent_daemon.indexing import refresher, skip_list
from margent_daemon.indexing.git_excludes import Excludes
from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import build_records, rows
from margent_daemon.sources.code.discovery import is_manifest, is_scanned
from margent_daemon.sources.code.update import Update, stamp_and_size


class CodeRefresher(refresher.Refresher):
    """Refreshes one checkout in one instance."""

    def __init__(self, instance: str, checkout: Checkout) -> None:
        super().__init__(f"scan {instance} {checkout.project.id} {checkout.root}", is_scanned)
        self.instance = instance
        self.checkout = checkout
        self._edited: set[str] = set()
        self._left_out: tuple[str, Excludes] = ("", Excludes())

    def note_edit(self, file: str) -> None:
        self._edited.add(file)

    def catch_up(self, call: Call, *, walk: bool = False) -> int:
        """Updates a checkout that was scanned before, and returns how many files it parsed."""
        call.commit()
        scanned = rows.find(call.read(self.instance), self.checkout)
        if not scanned or not os.path.isdir(self.checkout.root):
            self.stop_watching()
            return 0
        changed = self._changed(call)
        if walk or not scanned.is_linked:
            changed = None
        elif changed is not None and not changed:
            return 0
        began, folders = self.distrust(), self._folders
        files = ProjectFiles(call, self.checkout)
        if changed is None:
            now = time.time()
            self._left_out = _skip_list(call), files.excludes
            found = {file: stamp_and_size(status) for file, status in files.walk(is_scanned)}
            records = build_records.found_for(self.checkout.root, list(found))
            found |= {file: stamp_and_size(status) for file, status in records}
            folders = files.folders
            began = now if len(found) + len(folders) > refresher.ALWAYS_WALKED else -math.inf
        else:
            found = {f: stamp_and_size(status) for f in changed if (status := files.status(f))}
        update = Update(call, self.instance, scanned, files)
        update.run(found, changed)
        if not update.is_whole:
            return update.parsed + self.catch_up(call)
        self.note_walk(call, began, self.checkout.root, folders)
        return update.parsed

    def _changed(self, call: Call) -> set[str] | None:
        changed, (skipped, excludes) = self.take_changes(call), self._left_out
        edited = {self._edited.pop() for _ in range(len(self._edited))}
        if changed is None or skipped != _skip_list(call) or excludes.have_changed():
            return None
        changed |= edited
        # A manifest decides whether the folder beside it is a build's output.
        return None if any(map(is_manifest, changed)) else changed


def refresher_of(call: Call, instance: str, checkout: Checkout) -> CodeRefresher:
    return refresher.shared(call, CodeRefresher(instance, checkout))


def _skip_list(call: Call) -> str:
    return call.caller.variables.get(skip_list.VARIABLE, "")
