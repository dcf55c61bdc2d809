"""Views of scanned checkouts: the caller's, and those of the projects around it.

All but `as_stored` may update a checkout, and so end the call's transactions and snapshots.
"""

import os

from margent_daemon.indexing.project_files import Excluded, ProjectFiles
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import rows, scan
from margent_daemon.sources.code.refresh import refresher_of
from margent_daemon.sources.code.view import View
from margent_daemon.store.write_lock import BusyError
from margent_protocol.errors import NotFoundError

_PATIENCE_SECONDS = 2.0  # for a running scan, before answering from what it has so far


class NotScanned(NotFoundError):
    code = "not_scanned"


def current(call: Call, checkout: Checkout | None = None) -> View:
    """Returns a view that is up to date unless it `is_scanning`, and starts a first scan.

    Raises NotScanned or Excluded.
    """
    checkout = checkout or call.checkout
    if refusal := ProjectFiles(call, checkout).refusal:
        raise Excluded(checkout.root, refusal)
    instance = scan.instance_with(call, checkout)
    if instance is None:
        if not os.path.isdir(checkout.root):
            raise NotScanned(f"the folder of {checkout.project.name} is not on this machine")
        if not scan.start_unasked(call, checkout):
            raise NotScanned(f"{checkout.root} has not been scanned. Run `margent scan` there.")
        call.core.jobs.wait_for("scan", _PATIENCE_SECONDS)
        instance = scan.instance_for(call, checkout)
    refresher = refresher_of(call, instance, checkout)
    call.commit()
    patience = 0 if call.is_busy(instance) else _PATIENCE_SECONDS
    if is_free := refresher.lock.acquire(timeout=patience):
        try:
            refresher.catch_up(call)
            scanned = rows.find(call.read(instance), checkout)
        except BusyError:
            is_free = False
            refresher.in_background(call)
        finally:
            refresher.lock.release()
    if not is_free:
        scanned = rows.find(call.read(instance), checkout)
    if scanned is None:
        raise NotScanned(f"{checkout.root} was forgotten just now")
    return View(call, instance, checkout, scanned, is_scanning=not is_free)


def as_stored(call: Call, checkout: Checkout) -> View | None:
    """Returns a view without waiting for anything, so it may be a moment behind."""
    instance = scan.instance_with(call, checkout)
    scanned = rows.find(call.read(instance), checkout) if instance else None
    if not (instance and scanned):
        return None
    return View(call, instance, checkout, scanned, is_scanning=not scanned.is_linked)


def others(call: Call, view: View | None = None) -> list[View]:
    """One current view of every other scanned project, in any instance."""
    own = view.checkout if view else call.checkout
    known = registry.checkouts(call.registry(), "claimed AND id != ?", own.project.id)
    found: dict[str, View] = {}
    for checkout in sorted(known, key=lambda one: not os.path.isdir(f"{one.root}/.git")):
        if checkout.project.id in found or not os.path.isdir(checkout.root):
            continue
        if scan.instance_with(call, checkout) and not ProjectFiles(call, checkout).refusal:
            found[checkout.project.id] = current(call, checkout)
    return list(found.values())
