"""The vectors of documents' chunks."""

import json
from collections.abc import Sequence

from margent_daemon.search.embeddings.vector_table import VectorTable
from margent_daemon.store.database import AMONG, Db


def with_headings(db: Db, numbers: Sequence[int]) -> dict[int, str]:
    """Chunks, as a model reads them."""
    rows = db.execute(
        "SELECT c.n, d.trail, c.text FROM docs_chunks c JOIN docs_nodes d ON d.n = c.node"
        f" WHERE c.n {AMONG}",
        (json.dumps(list(numbers)),),
    )
    return {n: " ".join([*json.loads(trail)[-2:], *text.split()]) for n, trail, text in rows}


VECTORS = VectorTable("docs_vectors", with_headings)
