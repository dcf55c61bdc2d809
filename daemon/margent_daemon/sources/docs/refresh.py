"""Keeps each project's stored documents level with its followed folders."""

import math
import os
import time
from collections.abc import Container

from margent_daemon.indexing import git_excludes, refresher
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.docs import followed, update
from margent_daemon.sources.docs.readers import formats
from margent_daemon.sources.docs.update import Changes

_PATIENCE_SECONDS = 2.0  # for an update, before answering from what is stored so far


class DocsRefresher(refresher.Refresher):
    """Refreshes one project's documents in one instance."""

    def __init__(self, instance: str, project: str) -> None:
        super().__init__(f"documents {instance} {project}", formats.format_of)
        self.instance = instance
        self.project = project
        self._excludes = git_excludes.Excludes()

    def is_current(self, call: Call) -> bool:
        return super().is_current(call) and not self._excludes.have_changed()

    def catch_up(self, call: Call, retried: Container[str] = ()) -> Changes:
        """Walks the followed folders and stores what changed, unless their checkout is away."""
        self.distrust()
        call.commit()
        self.take_changes(call)
        began = time.time()
        wanted = followed.of_project(call.read(self.instance), self.project)
        if checkout := wanted and self._checkout(call, wanted.root):
            self._excludes = git_excludes.of(call, checkout)
        if not (wanted and checkout and (found := update.listing(call, checkout, wanted.paths))):
            self.stop_watching()
            return Changes()
        changes = update.update(call, self.instance, checkout, found.stamps, retried)
        is_large = len(found.stamps) + len(found.folders) > refresher.ALWAYS_WALKED
        self.note_walk(call, began if is_large else -math.inf, checkout.root, found.folders)
        return changes

    def _checkout(self, call: Call, root: str) -> Checkout | None:
        """Returns the checkout at `root` or, if that has gone, follows another of the project's."""
        known = registry.checkouts(call.registry(), "id = ?", self.project)
        there = (checkout for checkout in known if os.path.isdir(checkout.root))
        checkout = min(there, key=lambda one: one.root != root, default=None)
        if checkout and checkout.root != root:
            followed.move(call.write(self.instance, durable=False), self.project, checkout.root)
            call.commit()
        return checkout


def refresher_of(call: Call, instance: str, project: str) -> DocsRefresher:
    return refresher.shared(call, DocsRefresher(instance, project))


def refresh(call: Call, patience: float = _PATIENCE_SECONDS) -> None:
    """Commits the call, and waits this long at most for its documents to be brought up to date."""
    in_scope = [
        refresher_of(call, instance, one.project)
        for instance, db in call.stores()
        for one in followed.every(db)
    ]
    behind = [each for each in in_scope if not each.is_current(call)]
    call.commit()
    deadline = time.monotonic() + patience
    for each in behind:
        each.in_background(call)
    for each in behind:
        each.wait(call, each.instance, deadline - time.monotonic())


def on_session_start(call: Call, *_: object) -> None:
    call.in_background(f"refresh documents of {call.instance}", lambda job: refresh(job, 0))
