"""A cache that threads can share, and whose entries go stale with a version."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import cachetools

ValueT = TypeVar("ValueT")


class Cache(Generic[ValueT]):
    """Keeps the most recently used values up to a total size. A larger value is kept alone."""

    def __init__(self, most: int) -> None:
        self._lock = threading.Lock()
        self._kept = cachetools.LRUCache[Hashable, tuple[Hashable, ValueT, int]](
            most, getsizeof=lambda entry: min(entry[2], most)
        )

    def get(
        self, key: Hashable, version: Hashable, make: Callable[[], tuple[ValueT, int]]
    ) -> ValueT:
        """Returns the value kept for this version, or else makes one, with its size."""
        with self._lock:
            kept = self._kept.get(key)
        if kept is None or kept[0] != version:
            kept = version, *make()
            with self._lock:
                self._kept[key] = kept
        return kept[1]
