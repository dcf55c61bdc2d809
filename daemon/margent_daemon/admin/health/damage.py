"""Damage that a query meets. SQLite does not say in which store, so each suspect is checked."""

from collections.abc import Iterable
from pathlib import Path

from margent_daemon.runtime.core import Core
from margent_daemon.store import snapshots
from margent_daemon.store.database import DAMAGE, refuse_if_empty

_MOST_FINDINGS = 20


def findings(store: Path) -> list[str]:
    """Returns what is wrong with a store, seen afresh: others may have good pages cached."""
    refuse_if_empty(store)
    with snapshots.connect(store) as db:
        found = [str(line) for (line,) in db.execute(f"PRAGMA integrity_check({_MOST_FINDINGS})")]
    return [] if found == ["ok"] else found


def is_only_in_search_index(found: list[str]) -> bool:
    return all("fts5" in line.lower() for line in found)


def set_aside_damaged(core: Core, names: Iterable[str]) -> list[str]:
    """Sets aside and returns the damaged stores. A damaged search index is left for `repair`."""
    stores, damaged = core.stores, []
    for name in names:
        try:
            is_damaged = stores.path_of(name).exists() and not is_only_in_search_index(
                findings(stores.path_of(name))
            )
        except DAMAGE:
            is_damaged = True
        if is_damaged:
            stores.set_aside(name)
        if stores.is_aside(name):
            damaged.append(name)
        elif store := stores.find(name):
            store.is_suspect = False
    return damaged
