"""Concepts that are near in meaning to a text, or to each other."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search.embeddings import models
from margent_daemon.sources.concepts import graph, view
from margent_daemon.text.layout import listing
from margent_daemon.text.words import terms_of
from margent_protocol.errors import InputError
from margent_protocol.operations import concepts as ops

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Vectors

# The most salient, since vectors are made on demand.
_SEARCHED, _COMPARED = 5_000, 1_500
_NEAR, _ALIKE = 0.47, 0.75  # by the static table, unrelated short names reach 0.45
_SAME_LETTERS, _INITIALS = 1.0, 0.8


def search(op: ops.ConceptsSearch, call: Call) -> Reply[ops.Concepts]:
    if not op.text.strip():
        raise InputError("say what to search for")
    here = graph.of(call, op.session)
    found = {concept.id: concept for concept in here.about(op.text, op.limit)}
    concepts = here.everything()[:_SEARCHED]
    texts = [f"{concept.name} {concept.description or ''}".strip() for concept in concepts]
    if concepts and (vectors := _encoded(call, [op.text, *texts])) is not None:
        scores = vectors[1:] @ vectors[0]
        near = (concepts[at] for at in (-scores).argsort() if scores[at] >= _NEAR)
        found |= {concept.id: concept for concept in near}
    reply = view.listed(here, [*found.values()], op.limit, "No concept is near that")
    return dataclasses.replace(reply, status=int(not found))


def merge_candidates(op: ops.ConceptsMergeCandidates, call: Call) -> Reply[ops.MergeCandidates]:
    names = [concept.name for concept in graph.of(call, op.session).everything()[:_COMPARED]]
    scores: dict[tuple[int, int], float] = {}
    if len(names) > 1 and (vectors := _encoded(call, names)) is not None:
        alike = vectors @ vectors.T
        pairs = zip(*(alike >= _ALIKE).nonzero(), strict=True)
        scores = {(int(a), int(b)): float(alike[a, b]) for a, b in pairs if a < b}
    for pair, score in _spelt_alike(names):
        scores[pair] = max(score, scores.get(pair, 0))
    best = sorted(scores, key=lambda pair: -scores[pair])[: op.limit]
    found = [ops.MergeCandidate(names[b], names[a], round(scores[a, b], 2)) for a, b in best]
    lines = [f'"{each.source}" into "{each.target}" ({each.similarity:.2f})' for each in found]
    text = listing(lines, len(scores), "No two concepts look alike.")
    return Reply(ops.MergeCandidates(len(scores), found), text)


def _spelt_alike(names: Sequence[str]) -> Iterator[tuple[tuple[int, int], float]]:
    """Finds pairs like "web hook" and "webhook", or "content delivery network" and "CDN"."""
    words = [[term.word for term in terms_of(name)] for name in names]
    by_letters = defaultdict(list)
    for at, each in enumerate(words):
        by_letters["".join(each)].append(at)
    for group in by_letters.values():
        yield from ((pair, _SAME_LETTERS) for pair in combinations(group, 2))
    for at, each in enumerate(words):
        for short in by_letters.get("".join(word[0] for word in each), []):
            if len(each) > 2 and names[short].isupper():
                yield (min(at, short), max(at, short)), _INITIALS


def _encoded(call: Call, texts: Sequence[str]) -> "Vectors | None":
    table = models.static(call)
    return table.encode([text.lower() for text in texts]) if table else None
