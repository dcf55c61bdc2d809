"""An area's table of vectors. Writing a text only queues it, so that no write waits for a model.

A row is replaced, never updated, so `seq` tells a reader what has changed since it last looked.
Its vector is NULL while queued, and empty once its text is gone.
"""

import json
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from margent_daemon.store.database import AMONG, Database, Db

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Vectors
    from margent_daemon.search.embeddings.quantised import Sketches

_SHORTLIST = 20  # times as many as are wanted: a sketch ranks only roughly


class Queued(NamedTuple):
    seq: int
    n: int


class VectorTable:
    def __init__(
        self,
        name: str,
        texts: Callable[[Db, Sequence[int]], dict[int, str]],
        recency: str = "v.n",  # SQL that is greater for a newer row `v`
    ) -> None:
        self.name = name
        self.subject = name.removesuffix("_vectors")
        self._recency = recency
        self._texts = texts
        self._sketches = weakref.WeakKeyDictionary[Database, tuple[str, "Sketches"]]()

    def queue(self, db: Db, n: int) -> None:
        db.execute(f"REPLACE INTO {self.name} (n) VALUES (?)", (n,))

    def drop(self, db: Db, n: int) -> None:
        db.execute(f"REPLACE INTO {self.name} (n, vector) VALUES (?, x'')", (n,))

    def is_from(self, db: Db, model: str) -> bool:
        return bool(db.execute(f"SELECT name = ? FROM {self.name}_model", (model,)).get)

    def is_current(self, db: Db, model: str) -> bool:
        query = f"SELECT 1 FROM {self.name} WHERE vector IS NULL LIMIT 1"
        return self.is_from(db, model) and not db.execute(query).get

    def lacking(self, db: Db, model: str, most: int = -1) -> int:
        """Counts the texts that have no vector from this model, up to `most`."""
        condition = "vector IS NULL" if self.is_from(db, model) else "vector IS NOT x''"
        query = f"SELECT count(*) FROM (SELECT 1 FROM {self.name} WHERE {condition} LIMIT ?)"
        return int(db.execute(query, (most,)).get)

    def adopt(self, store: Database, model: str, patience: float | None = None) -> None:
        """Queues every text again if its vector is another model's."""
        with store.writing(durable=False, patience=patience) as db:
            if not self.is_from(db, model):
                db.execute(f"UPDATE {self.name}_model SET name = ?", (model,))
                live = f"SELECT n FROM {self.name} WHERE length(vector)"
                db.execute(f"REPLACE INTO {self.name} (n) {live}")

    def newest(self, store: Database, count: int) -> list[Queued]:
        query = (
            f"SELECT v.seq, v.n FROM {self.name} v INDEXED BY {self.name}_queued"
            f" WHERE v.vector IS NULL ORDER BY {self._recency} DESC LIMIT ?"
        )
        with store.reading() as db:
            return [Queued(*row) for row in db.execute(query, (count,))]

    def texts(self, store: Database, queued: Sequence[Queued]) -> list[str]:
        with store.reading() as db:
            found = self._texts(db, [n for _, n in queued])
        return [found.get(n, "") for _, n in queued]

    def keep(
        self,
        store: Database,
        model: str,
        queued: Sequence[Queued],
        vectors: Sequence[bytes],
        patience: float | None = None,
    ) -> bool:
        """Stores the vectors of texts that have not changed since, if the model still holds."""
        with store.writing(durable=False, patience=patience) as db:
            if not self.is_from(db, model):
                return False
            db.executemany(
                f"REPLACE INTO {self.name} (n, vector) SELECT n, ? FROM {self.name} WHERE seq = ?",
                [(vector, seq) for vector, (seq, _) in zip(vectors, queued, strict=True)],
            )
        return True

    def similarities(self, db: Db, vector: "Vectors", numbers: Iterable[int]) -> dict[int, float]:
        """Returns the cosine to `vector` of each of these rows that has a vector."""
        from margent_daemon.search.embeddings.quantised import cosines

        # As one row, since each row would give up the interpreter to a pulse's other sources.
        found, stored = db.execute(
            "SELECT json_group_array(n), CAST(group_concat(vector, '') AS BLOB)"
            f" FROM {self.name} WHERE n {AMONG} AND length(vector)",
            (json.dumps(list(numbers)),),
        ).get
        return dict(zip(json.loads(found), cosines(vector, [stored or b""]), strict=True))

    def nearest(
        self, store: Database, db: Db, model: str, vector: "Vectors", count: int
    ) -> list[int]:
        from margent_daemon.search.embeddings.quantised import Sketches

        made_for, sketches = self._sketches.get(store, (None, None))
        if sketches is None or made_for != model:
            sketches = Sketches(len(vector))
            self._sketches[store] = (model, sketches)
        changes = f"SELECT seq, n, vector FROM {self.name} WHERE seq > ? ORDER BY seq"
        shortlist = sketches.nearest(
            lambda seq: db.execute(changes, (seq,)), vector, count * _SHORTLIST
        )
        exact = self.similarities(db, vector, shortlist)
        return sorted(exact, key=lambda n: (-exact[n], n))[:count]
