"""Scoring a store's chunks by their words: BM25 over headings, triggers and text."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from margent_daemon.store import bulk
from margent_daemon.store.database import Db
from margent_daemon.text.question import Word
from margent_daemon.text.thesaurus import SAME

HEADING = 4
# A word counts this many times in: the heading, the headings above, given words, the text.
_FIELDS = f"{HEADING}, 1.5, 6.0, 1.0"
_RELATED = 0.5  # how surely a related word stands for the one that was asked
_LIGHT = 0.3
_COMMON = 1_500  # chunks: ranking more for one word takes long and tells little


class Matches(NamedTuple):
    scores: dict[int, float]  # by chunk, up to 1
    coverage: dict[int, float]  # the share of the question that it has, by rarity
    weights: dict[str, float]  # of the question's words


def frequencies(db: Db, forms: Iterable[str]) -> dict[str, int]:
    """Counts the chunks that have each form."""
    count = """SELECT count(*) FROM docs_words WHERE docs_words MATCH '"' || value || '"'"""
    return dict(bulk.select(db, f"value, ({count})", "json_each(?)", json.dumps([*set(forms)])))


def known(stores: Sequence[Db], stems: Iterable[str]) -> dict[str, int]:
    wanted = set(stems)
    return sum((Counter(frequencies(db, wanted)) for db in stores), Counter[str]())


def rarity(uses: int, size: int) -> float:
    return math.log(1 + (size - uses + 0.5) / (uses + 0.5))


def match(db: Db, words: Sequence[Word]) -> Matches:
    from margent_daemon.sources.docs import postings  # loads numpy

    size = db.execute("SELECT count(*) FROM docs_chunks").get
    uses = frequencies(db, (form for word in words for form in word.forms))
    own = [max((uses[form] for form in word.own_forms), default=0) for word in words]
    most = max(_COMMON, min(filter(None, own), default=0))
    weights, found = {}, []
    for at, (word, count) in enumerate(zip(words, own, strict=True)):
        if count > most:
            continue
        weight = rarity(max(count, 1), size) * (1 if word.is_subject else _LIGHT)
        weights[word.text] = weight
        for form, strength in word.forms.items():
            if 0 < uses[form] <= most:
                trust = 1 if strength == SAME else strength * _RELATED
                worth = trust * min(weight, rarity(uses[form], size))
                saturations = postings.saturations(db, form, _FIELDS, uses[form], size)
                found.append(postings.Posting(at, worth, *saturations))
    return Matches(*postings.summed(found, sum(weights.values())), weights)
