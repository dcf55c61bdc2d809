"""An area's table of vectors. Writing a text only queues it, so that no write waits for a model.

A row is replaced, never updated, so `seq` tells a reader what has changed since it last looked.
Its vector is NULL while queued, and empty once its text is gone.
"""

import json
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from margent_daemon.store.database import AMONG, Database, Db
from margent_daemon.store.write_lock import BusyError

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder, Vectors
    from margent_daemon.search.embeddings.quantised import Sketches

_BATCH = 200
_SHORTLIST = 20  # times as many as are wanted: a sketch ranks only roughly


class VectorTable:
    def __init__(self, name: str, texts: Callable[[Db, Sequence[int]], dict[int, str]]) -> None:
        self._name = name
        self._texts = texts
        self._sketches = weakref.WeakKeyDictionary[Database, tuple[str, "Sketches"]]()

    def queue(self, db: Db, n: int) -> None:
        db.execute(f"REPLACE INTO {self._name} (n) VALUES (?)", (n,))

    def drop(self, db: Db, n: int) -> None:
        db.execute(f"REPLACE INTO {self._name} (n, vector) VALUES (?, x'')", (n,))

    def is_from(self, db: Db, model: str) -> bool:
        return bool(db.execute(f"SELECT name = ? FROM {self._name}_model", (model,)).get)

    def is_current(self, db: Db, model: str) -> bool:
        query = f"SELECT 1 FROM {self._name} WHERE vector IS NULL LIMIT 1"
        return self.is_from(db, model) and not db.execute(query).get

    def catch_up(
        self,
        store: Database,
        model: str,
        encoder: "Encoder",
        progress: Callable[[int, int], None],
        patience: float | None,
    ) -> None:
        """Makes the queued vectors. With `patience`, they stay queued while the store is busy."""
        try:
            self._make_queued(store, model, encoder, progress, patience)
        except BusyError:
            if patience is None:
                raise

    def _make_queued(
        self,
        store: Database,
        model: str,
        encoder: "Encoder",
        progress: Callable[[int, int], None],
        patience: float | None,
    ) -> None:
        from margent_daemon.search.embeddings.quantised import packed

        with store.writing(durable=False, patience=patience) as db:
            if not self.is_from(db, model):
                db.execute(f"UPDATE {self._name}_model SET name = ?", (model,))
                live = f"SELECT n FROM {self._name} WHERE length(vector)"
                db.execute(f"REPLACE INTO {self._name} (n) {live}")
            queued = list(db.execute(f"SELECT seq, n FROM {self._name} WHERE vector IS NULL"))
        for start in range(0, len(queued), _BATCH):
            progress(start, len(queued))
            batch = queued[start : start + _BATCH]
            with store.reading() as db:
                texts = self._texts(db, [n for _, n in batch])
            vectors = packed(encoder.encode([texts.get(n, "") for _, n in batch]))
            with store.writing(durable=False, patience=patience) as db:
                if self.is_from(db, model):  # and by `seq`, only texts that have not changed since
                    db.executemany(
                        f"REPLACE INTO {self._name} (n, vector)"
                        f" SELECT n, ? FROM {self._name} WHERE seq = ?",
                        [(vector, seq) for vector, (seq, _) in zip(vectors, batch, strict=True)],
                    )

    def similarities(self, db: Db, vector: "Vectors", numbers: Iterable[int]) -> dict[int, float]:
        """Returns the cosine to `vector` of each of these rows that has a vector."""
        from margent_daemon.search.embeddings.quantised import cosines

        query = f"SELECT n, vector FROM {self._name} WHERE n {AMONG} AND length(vector)"
        stored = dict(db.execute(query, (json.dumps(list(numbers)),)))
        return dict(zip(stored, cosines(vector, list(stored.values())), strict=True))

    def nearest(
        self, store: Database, db: Db, model: str, vector: "Vectors", count: int
    ) -> list[int]:
        from margent_daemon.search.embeddings.quantised import Sketches

        made_for, sketches = self._sketches.get(store, (None, None))
        if sketches is None or made_for != model:
            sketches = Sketches(len(vector))
            self._sketches[store] = (model, sketches)
        changes = f"SELECT seq, n, vector FROM {self._name} WHERE seq > ? ORDER BY seq"
        shortlist = sketches.nearest(
            lambda seq: db.execute(changes, (seq,)), vector, count * _SHORTLIST
        )
        exact = self.similarities(db, vector, shortlist)
        return sorted(exact, key=lambda n: (-exact[n], n))[:count]
