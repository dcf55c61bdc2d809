"""The vectors of documents' chunks."""

import json
from collections.abc import Sequence

from margent_daemon.search.embeddings.vector_table import VectorTable
from margent_daemon.store.database import AMONG, Db

_OPENING_CHARS = 360  # says what a chunk is about; its words find the rest


def with_headings(db: Db, numbers: Sequence[int], most: int = _OPENING_CHARS) -> dict[int, str]:
    """Returns the start of each chunk after its headings, as a model reads it."""
    rows = db.execute(
        "SELECT c.n, d.trail, c.text FROM docs_chunks c JOIN docs_nodes d ON d.n = c.node"
        f" WHERE c.n {AMONG}",
        (json.dumps(list(numbers)),),
    )
    return {
        n: ". ".join([*json.loads(trail)[-3:], " ".join(text.split())[:most]])
        for n, trail, text in rows
    }


VECTORS = VectorTable("docs_vectors", with_headings)
