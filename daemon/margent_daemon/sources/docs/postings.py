"""The chunks that have each form of a question's words, as arrays. Importing this loads numpy."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from margent_daemon.store.database import Db
from margent_daemon.text.words import any_of

Numbers = NDArray[np.int64]
Scores = NDArray[np.float64]

_MOST_SATURATED = 2.2  # FTS5's k1 + 1
_SCALE = 2**50  # whole numbers are quicker to write and to read than fractions


class Posting(NamedTuple):
    word: int  # its place in the question
    worth: float
    chunks: Numbers
    saturations: Scores


def saturations(db: Db, form: str, fields: str, uses: int, size: int) -> tuple[Numbers, Scores]:
    """BM25 without FTS5's own rarity, which is next to nothing in a small store.

    It comes as one row, since each row would give up the interpreter to a pulse's other sources.
    """
    theirs = math.log((size - uses + 0.5) / (uses + 0.5))
    chunks, scaled = db.execute(
        "WITH found AS MATERIALIZED ("
        f" SELECT rowid AS n, CAST(bm25(docs_words, {fields}) * ? AS INTEGER) AS scaled"
        " FROM docs_words WHERE docs_words MATCH ?"
        ") SELECT group_concat(n), group_concat(scaled) FROM found",
        (-_SCALE / _MOST_SATURATED / (theirs if theirs > 0 else 1e-6), any_of([form])),
    ).get
    numbers, scores = (np.fromstring(listed, np.int64, sep=",") for listed in (chunks, scaled))
    return numbers, scores / _SCALE


def summed(postings: Sequence[Posting], whole: float) -> tuple[dict[int, float], dict[int, float]]:
    """Each chunk's score and coverage, as shares of `whole`. A word counts by its best form."""
    if not postings:
        return {}, {}
    chunks = np.unique(np.concatenate([posting.chunks for posting in postings]))
    scores, coverage = np.zeros((2, len(chunks)))
    for _, forms in itertools.groupby(postings, key=lambda posting: posting.word):
        best, worth = np.zeros((2, len(chunks)))
        for form in forms:
            places, score = np.searchsorted(chunks, form.chunks), form.worth * form.saturations
            better = score > best[places]
            best[places[better]], worth[places[better]] = score[better], form.worth
        scores += best
        coverage += worth
    numbers = chunks.tolist()
    return (
        dict(zip(numbers, (scores / whole).tolist(), strict=True)),
        dict(zip(numbers, (coverage / whole).tolist(), strict=True)),
    )
