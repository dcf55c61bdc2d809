"""From a question to the best sections, by words and by meaning together."""

import functools
import heapq
import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.search import questions
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.docs import bm25, nodes, versions
from margent_daemon.sources.docs.vectors import VECTORS, with_headings
from margent_daemon.store import bulk
from margent_daemon.store.database import AMONG
from margent_daemon.text.question import Role
from margent_protocol.operations.docs import Passage

_MOST_WORDS = 24
_NEAR_CHARS = 3_000
_DOCUMENT, _WITNESSES = 0.3, 3  # a chunk gains this share of the mean of its document's best few
# Evidence is the share of the question's words that a chunk has, plus their likeness in meaning.
SURE, PLAUSIBLE = 1.0, 0.55
_USUAL_LIKENESS = 0.3  # taken for a chunk that has no vector yet
_COPIES = 8  # times as many chunks are read when outdated documents may crowd a shortlist
_LEEWAY = 0.15  # for the other hits, once one shows that the topic is known


class _Ranking(NamedTuple):
    """The lengths of the two shortlists, and what each measure of a chunk is worth."""

    by_words: int
    by_meaning: int
    words: float
    meaning: float
    nearness: float


_LITERAL = _Ranking(100, 30, 0.5, 0.5, 0)
_PARAPHRASED = _Ranking(60, 60, 0.15, 0.75, 0.2)  # when no chunk has all of the question's words
_ALL_WORDS = 0.99
_WORDS_ALONE = 0.7  # puts the score of a chunk without a vector on the scale of the others


class _Candidate(NamedTuple):
    score: float
    evidence: float
    source: InstanceStore
    node: int
    chunk: int
    is_outdated: bool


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

    A thorough search takes about twice as long over a paraphrase, and ranks it better.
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
    return list(itertools.islice(_without_old_copies(call, best.values()), limit))


def node(call: Call, id_: str) -> Passage | None:
    """Returns a node with its opening text, or None if it is gone."""
    for source, found in nodes.matching(call, "d.id = ?", id_):
        return nodes.passage(call, source, found, found.line, nodes.opening_of(source.db, found))
    return None


def stocked(call: Call) -> list[InstanceStore]:
    return [s for s in call.stores() if s.db.execute("SELECT 1 FROM docs_chunks LIMIT 1").get]


def _without_old_copies(call: Call, candidates: Iterable[_Candidate]) -> Iterator[Passage]:
    """Yields each hit, except an outdated one with the file name and headings of a better one."""
    seen = set()
    for candidate in candidates:
        hit = _hit(call, candidate)
        place = (hit.project, (hit.file or "").rpartition("/")[2], *hit.trail)
        if not (candidate.is_outdated and place in seen):
            yield hit
        seen.add(place)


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
    outdated = versions.weights(db, text)
    spare = _COPIES if outdated else 1

    def shortlist(values: dict[int, float], count: int) -> list[int]:
        owners = _owners(
            source, heapq.nlargest(count * spare, values, key=values.__getitem__), project
        )
        return heapq.nlargest(
            count, owners, key=lambda n: values[n] * outdated.get(owners[n][1], 1)
        )

    chunks = shortlist(scores, max(ranking.by_words, 4 * limit))
    likeness: dict[int, float] = {}
    background.start(call, VECTORS, instance)
    if (encoder := models.encoder(call)) and VECTORS.is_from(db, encoder.name):
        vector = encoder.encode([text])[0]
        store = call.core.stores.open(instance)
        nearest = VECTORS.nearest(store, db, encoder.name, vector, ranking.by_meaning * spare)
        likeness = VECTORS.similarities(db, vector, chunks + nearest)
        chunks += shortlist(likeness, ranking.by_meaning)
    owners = _owners(source, chunks, project)
    fused = {
        n: ranking.words * scores.get(n, 0) + ranking.meaning * likeness[n]
        if n in likeness
        else (ranking.words + ranking.meaning) * _WORDS_ALONE * scores.get(n, 0)
        for n in owners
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
            (fused[chunk] + _DOCUMENT * support[document]) * outdated.get(document, 1),
            coverage.get(chunk, 0) + max(likeness.get(chunk, _USUAL_LIKENESS), 0),
            source,
            owner,
            chunk,
            document in outdated,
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
    rows = bulk.select(
        source.db,
        "c.n, c.node, coalesce(d.file, -d.n)",
        "docs_chunks c JOIN docs_nodes d ON d.n = c.node"
        f" WHERE c.n {AMONG} AND (?2 IS NULL OR d.project = ?2)",
        json.dumps(chunks),
        project,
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
