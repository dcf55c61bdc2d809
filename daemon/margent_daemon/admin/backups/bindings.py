"""An instance's backup notes its projects and their folders, which only the registry knows.

So it is of use even after the registry has lost or forgotten them.
"""

import contextlib
from pathlib import Path

import apsw
import msgspec

from margent_daemon.projects import registry, sync_state
from margent_daemon.projects.registry import Checkout, Use
from margent_daemon.runtime.call import Call
from margent_daemon.store import snapshots
from margent_daemon.store.database import Db
from margent_daemon.store.stores import REGISTRY


def noted(backup: Path) -> list[Checkout]:
    with contextlib.suppress(apsw.Error, msgspec.DecodeError):
        return msgspec.json.decode(snapshots.note_of(backup), type=list[Checkout], strict=False)
    return []


def bind_again(call: Call, instance: str, checkouts: list[Checkout]) -> list[Checkout]:
    """Registers a restored store's projects, and lets sync keep what it holds up to date.

    Returns the folders' present checkouts where they have gone on in another instance or project.
    """
    left, stores = [], call.core.stores
    with stores.open(instance).reading() as store, stores.open(REGISTRY).writing() as db:
        known = {project.id: project for project in registry.projects(db)}
        for checkout in checkouts:
            project = known.get(checkout.project.id, checkout.project._replace(instance=instance))
            there = next(iter(registry.checkouts(db, "root = ?", checkout.root)), None)
            if project.id in known:
                if there and there.project.instance != instance:
                    left.append(there)
            elif checkout.root and not (there and _has_gone_on(there, instance)):
                _take_back(db, checkout._replace(project=project), there)
            else:
                registry.add_project(db, project)
                left += [there] if there else []
        sync_state.let_in(db, sync_state.held_in(store))
    return left


def _has_gone_on(checkout: Checkout, instance: str) -> bool:
    """Whether a folder was filled on purpose, in another store than the restored one."""
    return checkout.use >= Use.FILLED and checkout.project.instance != instance


def _take_back(db: Db, checkout: Checkout, successor: Checkout | None) -> None:
    """Returns a folder to its project, from one that a visit or a conversation has started."""
    use = max(checkout.use, Use.FILLED) if checkout.project.claimed else checkout.use
    registry.save(db, checkout._replace(use=use))
    if not successor or successor.project.id == checkout.project.id:
        return
    sync_state.pair_instead(db, successor.project.id, checkout.project.id)
    if successor.project.claimed:
        registry.note_parting(db, checkout.root, successor.project.id, is_told=True)
    elif not registry.checkouts(db, "project = ?", successor.project.id):
        registry.drop_project(db, successor.project.id)
