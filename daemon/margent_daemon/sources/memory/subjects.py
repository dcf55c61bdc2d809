"""Whether two memories settle one subject under different terms. This takes the model."""

from typing import TYPE_CHECKING

from margent_daemon.runtime.call import Call
from margent_daemon.search.embeddings import models
from margent_daemon.search.questions import spelt_out
from margent_daemon.sources.memory import index, scope
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.text.thesaurus import built_in
from margent_daemon.text.words import telling_terms

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder

# Cosines.
_WORTH_COMPARING = 0.4  # by the static table, which spares the model most pairs
_SEEMS_ALIKE = 0.6  # likewise, where there is no time for the model
_ALIKE = 0.52
_TERMS_ALIKE = 0.55
_FACTS_ALIKE = 0.62  # neighbouring facts are many, and mostly all true
_FEWEST_FACT_WORDS = 4


def is_a_choice(body: MemoryBody) -> bool:
    """Whether a memory says how something is to be done, so that a later one may overrule it."""
    if body.imported or body.kind == "lesson":
        return False
    words = body.value.split(maxsplit=_FEWEST_FACT_WORDS)[:_FEWEST_FACT_WORDS]
    return body.kind != "fact" or sum(map(str.isalpha, words)) == _FEWEST_FACT_WORDS


def are_one(call: Call, a: MemoryBody, b: MemoryBody) -> bool:
    if _rough_likeness(call, a, b) < _WORTH_COMPARING or not (encoder := models.encoder(call)):
        return False
    least = _FACTS_ALIKE if "fact" in (a.kind, b.kind) else _ALIKE
    return (
        _cosine(encoder, spelt_out(a.term), spelt_out(b.term)) >= _TERMS_ALIKE
        and _cosine(encoder, index.meaning_of(a), index.meaning_of(b)) >= least
    )


def seem_one(call: Call, a: MemoryBody, b: MemoryBody) -> bool:
    """Gives a rougher answer than `are_one`, in the time that a hook has."""
    return _rough_likeness(call, a, b) >= _SEEMS_ALIKE


def _rough_likeness(call: Call, a: MemoryBody, b: MemoryBody) -> float:
    if not (is_a_choice(a) and is_a_choice(b)) or scope.are_disjoint(a, b) or _are_siblings(a, b):
        return 0
    table = models.static(call)
    return _cosine(table, index.meaning_of(a), index.meaning_of(b)) if table else 0


def _are_siblings(a: MemoryBody, b: MemoryBody) -> bool:
    """Whether the terms name two of a kind: "guest cart expiry", "member cart expiry"."""
    ours, theirs = ([term.stem for term in telling_terms(body.term)] for body in (a, b))
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    if any(built_in().rivals.get(stem, set()) & only_theirs for stem in only_ours):
        return True
    return len(ours) == len(theirs) > 1 and len(only_ours) == 1 and ours[-1] == theirs[-1]


def _cosine(encoder: "Encoder", a: str, b: str) -> float:
    first, second = encoder.encode([a, b])
    return float(first @ second)
