"""From a question to the best sections, by words and by meaning together."""

import functools
import heapq
import json
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.search import questions
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.docs import bm25, nodes
from margent_daemon.sources.docs.vectors import VECTORS, with_headings
from margent_daemon.store.database import AMONG
from margent_daemon.text.question import Role
from margent_protocol.operations.docs import Passage

_MOST_WORDS = 24
_NEAR_CHARS = 3_000
_DOCUMENT, _WITNESSES = 0.3, 3  # a chunk gains this share of the mean of its document's best few
# Evidence is the share of the question's words that a chunk has, plus their likeness in meaning.
SURE, PLAUSIBLE = 0.7, 0.55
_LEEWAY = 0.15  # for the other hits, once one shows that the topic is known


class _Ranking(NamedTuple):
    """The lengths of the two shortlists, and what each measure of a chunk is worth."""

    by_words: int
    by_meaning: int
    words: float
    meaning: float
    nearness: float


_LITERAL = _Ranking(100, 30, 0.5, 0.5, 0)
_PARAPHRASED = _Ranking(200, 100, 0.25, 0.5, 0.3)  # when no chunk has all of the question's words
_ALL_WORDS = 0.99


class _Candidate(NamedTuple):
    score: float
    evidence: float
    source: InstanceStore
    node: int
    chunk: int


def search(
    call: Call,
    text: str,
    limit: int,
    project: str | None = None,
    evidence: float = SURE,
    *,
    is_thorough: bool = False,
) -> list[Passage]:
    """Finds the best sections, one for each node, or nothing for an unknown topic.

    A thorough search takes about three times as long over a paraphrase, and ranks it better.
    """
    if not (sources := stocked(call)):
        return []
    known = functools.partial(bm25.known, [db for _, db in sources])
    words = [w for w in questions.words(call, text, known) if w.role is not Role.ASKING]
    matches = [bm25.match(db, words[:_MOST_WORDS]) for _, db in sources]
    shares = (share for own in matches for share in own.coverage.values())
    ranking = _PARAPHRASED if is_thorough and max(shares, default=0) < _ALL_WORDS else _LITERAL
    candidates = [
        candidate
        for source, own in zip(sources, matches, strict=True)
        for candidate in _candidates(call, source, text, own, limit, project, ranking)
        if candidate.evidence >= evidence - _LEEWAY
    ]
    if not any(candidate.evidence >= evidence for candidate in candidates):
        return []
    best: dict[tuple[str, int], _Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (-c.score, c.chunk)):
        best.setdefault((candidate.source.instance, candidate.node), candidate)
    return [_hit(call, candidate) for candidate in list(best.values())[:limit]]


def node(call: Call, id_: str) -> Passage | None:
    """Returns a node with its opening text, or None if it is gone."""
    for source, found in nodes.matching(call, "d.id = ?", id_):
        return nodes.passage(call, source, found, found.line, nodes.opening_of(source.db, found))
    return None


def stocked(call: Call) -> list[InstanceStore]:
    return [s for s in call.stores() if s.db.execute("SELECT 1 FROM docs_chunks LIMIT 1").get]


def _candidates(
    call: Call,
    source: InstanceStore,
    text: str,
    matches: bm25.Matches,
    limit: int,
    project: str | None,
    ranking: _Ranking,
) -> list[_Candidate]:
    instance, db = source
    scores, coverage, weights = matches
    if project:
        owned = _owners(source, list(scores), project)
        scores = {chunk: scores[chunk] for chunk in owned}
    chunks = heapq.nlargest(max(ranking.by_words, 4 * limit), scores, key=scores.__getitem__)
    likeness: dict[int, float] = {}
    background.start(call, VECTORS, instance)
    if (encoder := models.encoder(call)) and VECTORS.is_from(db, encoder.name):
        vector = encoder.encode([text])[0]
        store = call.core.stores.open(instance)
        chunks += VECTORS.nearest(store, db, encoder.name, vector, ranking.by_meaning)
        likeness = VECTORS.similarities(db, vector, chunks)
    owners = _owners(source, chunks, project)
    fused = {
        n: ranking.words * scores.get(n, 0) + ranking.meaning * likeness.get(n, 0) for n in owners
    }
    if ranking.nearness:
        for chunk, near in _nearness(call, source, weights, list(owners)).items():
            fused[chunk] += ranking.nearness * near
    documents = defaultdict(list)
    for chunk, (_, document) in owners.items():
        documents[document].append(fused[chunk])
    support = {d: sum(heapq.nlargest(_WITNESSES, own)) / _WITNESSES for d, own in documents.items()}
    return [
        _Candidate(
            fused[chunk] + _DOCUMENT * support[document],
            coverage.get(chunk, 0) + max(likeness.get(chunk, 0), 0),
            source,
            owner,
            chunk,
        )
        for chunk, (owner, document) in owners.items()
    ]


def _nearness(
    call: Call, source: InstanceStore, weights: dict[str, float], chunks: list[int]
) -> dict[int, float]:
    """Compares words by the static table, since a transformer would be slow on so many."""
    if not (encoder := models.static(call)):
        return {}
    from margent_daemon.search.embeddings.similarity import (
        nearness,  # needs numpy, which that has loaded
    )

    texts = with_headings(source.db, chunks, _NEAR_CHARS)
    return dict(zip(texts, nearness(encoder, weights, list(texts.values())), strict=True))


def _owners(
    source: InstanceStore, chunks: list[int], project: str | None
) -> dict[int, tuple[int, int]]:
    """The node and document of each chunk in the project. An added node is its own document."""
    rows = source.db.execute(
        "SELECT c.n, c.node, coalesce(d.file, -d.n) FROM docs_chunks c"
        " JOIN docs_nodes d ON d.n = c.node"
        f" WHERE c.n {AMONG} AND (?2 IS NULL OR d.project = ?2)",
        (json.dumps(chunks), project),
    )
    return {chunk: (owner, document) for chunk, owner, document in rows}


def _hit(call: Call, candidate: _Candidate) -> Passage:
    db = candidate.source.db
    (found,) = nodes.select(db, "d.n = ?", candidate.node)
    line, text = db.execute(
        "SELECT line, text FROM docs_chunks WHERE n = ?", (candidate.chunk,)
    ).get
    hit = nodes.passage(call, candidate.source, found, line, text)
    return replace(hit, score=round(candidate.score, 4))
