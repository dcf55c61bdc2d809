"""Vectors as they are stored, a byte for each dimension, and as they are searched, a bit for each.

The bits of 100,000 vectors take 3 MB and are compared in about a millisecond.
"""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from margent_daemon.search.embeddings.encoders import Vectors

_ROWS_AT_ONCE = 5_000
_ABSENT = np.uint16(2**15)  # further than any vector, and adding its distance cannot overflow


def packed(vectors: Vectors) -> list[bytes]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return [row.tobytes() for row in np.rint(vectors * (127 / largest)).astype(np.int8)]


def cosines(vector: Vectors, stored: Sequence[bytes]) -> list[float]:
    rows = _unpacked(stored, len(vector)).astype(np.float32)
    found: list[float] = (
        rows @ vector / np.maximum(np.sqrt((rows * rows).sum(axis=1)), 1)
    ).tolist()
    return found


class Sketches:
    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        # A column for each n, so that comparing runs along whole rows.
        self._bits = np.zeros((-(-dimensions // 64), 0), np.uint64)
        self._is_present = np.zeros(0, bool)
        self._seq = 0
        self._lock = threading.Lock()

    def nearest(
        self, changes: Callable[[int], Iterator[Any]], vector: Vectors, count: int
    ) -> list[int]:
        """Shortlists the nearest rows, after taking in the (seq, n, vector) of `changes`."""
        with self._lock:
            rows = changes(self._seq)
            while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
                self._apply(batch)
            distances = ~self._is_present * _ABSENT
            for row, word in zip(self._bits, self._sketched(vector[None]), strict=True):
                distances += np.bitwise_count(row ^ word)
        furthest = np.partition(distances, count)[count] if len(distances) > count else _ABSENT
        near = np.flatnonzero(distances <= min(furthest, _ABSENT - 1))
        # Ties go to the lower n, so that the answer does not depend on the order of loading.
        numbers: list[int] = near[np.argsort(distances[near], kind="stable")[:count]].tolist()
        return numbers

    def _apply(self, rows: list[Any]) -> None:
        if (lacking := max(n for _, n, _ in rows) + 1 - len(self._is_present)) > 0:
            self._bits = np.pad(self._bits, ((0, 0), (0, lacking)))
            self._is_present = np.pad(self._is_present, (0, lacking))
        self._is_present[[n for _, n, _ in rows]] = [bool(vector) for _, _, vector in rows]
        live = {n: vector for _, n, vector in rows if vector}
        self._bits[:, list(live)] = self._sketched(_unpacked(list(live.values()), self._dimensions))
        self._seq = rows[-1][0]

    def _sketched(self, vectors: NDArray[Any]) -> NDArray[np.uint64]:
        signs = np.pad(vectors > 0, ((0, 0), (0, -self._dimensions % 64)))
        return np.packbits(signs, axis=1).view(np.uint64).T


def _unpacked(stored: Sequence[bytes], dimensions: int) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(stored), np.int8).reshape(-1, dimensions)
