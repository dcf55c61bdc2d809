"""Which instances may know of a transcript. Every turn asks, so resting stores stay closed."""

import functools
from collections.abc import Sequence

from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.store.database import Database

_MOST_KEPT = 200_000  # hashes of paths


class _Listed(Cache[frozenset[int]]):
    pass


def of(call: Call, table: str, paths: Sequence[str] | None) -> list[str]:
    """Returns the instances, less some whose table has no row, or none for these paths."""
    stores, kept = call.core.stores, call.core.state(_Listed, _MOST_KEPT)
    wanted = frozenset(map(hash, paths or ()))

    def may_list(name: str) -> bool:
        if not (store := stores.find(name)):
            return False
        if paths and store.descriptors:  # asking it is quicker than listing all that it has
            return True
        version = store.versions.of(table.__eq__)
        listed = kept.get((name, table), version, functools.partial(_listed, store, table))
        return bool(listed if paths is None else listed & wanted)

    return [*filter(may_list, stores.names())] if paths is None or paths else []


def _listed(store: Database, table: str) -> tuple[frozenset[int], int]:
    with store.reading() as db:
        hashes = frozenset(hash(path) for (path,) in db.execute(f"SELECT path FROM {table}"))
    return hashes, len(hashes) + 1
