"""Views of scanned checkouts: the caller's, and those of the projects around it.

All but `as_stored` may update a checkout, and so end the call's transactions and snapshots.
"""

import os

from margent_daemon.call import Call
from margent_daemon.code import scanning, stored
from margent_daemon.code.keeping import keeper_of
from margent_daemon.code.view import View
from margent_daemon.places import registry
from margent_daemon.places.registry import Checkout
from margent_daemon.project_files.files import Excluded, ProjectFiles
from margent_daemon.store.database import BusyError
from margent_protocol.errors import NotFoundError

_PATIENCE_SECONDS = 2.0  # for a running scan, before answering from what it has so far


class NotScanned(NotFoundError):
    code = "not_scanned"


def current(call: Call, checkout: Checkout | None = None) -> View:
    """Up to date, unless it `is_scanning`. A repository's first question starts its scan.

    Raises NotScanned or Excluded.
    """
    checkout = checkout or call.checkout
    if refusal := ProjectFiles(call, checkout).refusal:
        raise Excluded(checkout.root, refusal)
    instance = scanning.instance_with(call, checkout)
    if instance is None:
        if not scanning.start_unasked(call, checkout):
            raise NotScanned(f"{checkout.root} has not been scanned. Run `margent scan` there.")
        call.core.jobs.wait_for("scan", _PATIENCE_SECONDS)
        instance = scanning.instance_for(call, checkout)
    keeper = keeper_of(call, instance, checkout)
    call.settle()
    patience = 0 if call.is_busy(instance) else _PATIENCE_SECONDS
    if is_free := keeper.lock.acquire(timeout=patience):
        try:
            keeper.catch_up(call)
            scanned = stored.find(call.read(instance), checkout)
        except BusyError:
            is_free = False
            keeper.in_background(call)
        finally:
            keeper.lock.release()
    if not is_free:
        scanned = stored.find(call.read(instance), checkout)
    if scanned is None:
        raise NotScanned(f"{checkout.root} was forgotten just now")
    return View(call, instance, checkout, scanned, is_scanning=not is_free)


def as_stored(call: Call, checkout: Checkout) -> View | None:
    """For hooks: it waits for nothing, and may be a moment behind."""
    instance = scanning.instance_with(call, checkout)
    scanned = stored.find(call.read(instance), checkout) if instance else None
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
        if scanning.instance_with(call, checkout) and not ProjectFiles(call, checkout).refusal:
            found[checkout.project.id] = current(call, checkout)
    return list(found.values())
