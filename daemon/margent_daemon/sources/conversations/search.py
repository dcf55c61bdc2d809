"""From a question to the best messages: words choose them, and vectors help to order them."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.conversations import documents, periods, postings, ranker, selection
from margent_daemon.sources.conversations.postings import Posting, Scores
from margent_daemon.sources.conversations.selection import Selection
from margent_daemon.text.question import Role, Word
from margent_daemon.text.words import any_of, stems_of
from margent_protocol.operations.chat import Hit, Message

_MOST_WORDS = 40
_LIGHT_WORD, _DATE_WORD = 0.6, 0.2
_MEANING = 0.4  # its share of the score
_EMBEDDED_CHARS = 500


class Effort(NamedTuple):
    matches: int  # read from the index
    shortlist: int
    uses_model: bool


THOROUGH = Effort(250_000, 80, uses_model=True)
QUICK = Effort(50_000, 20, uses_model=False)


class _Candidate(NamedTuple):
    score: float
    source: InstanceStore
    message: Message
    before: Message | None
    after: Message | None


def search(
    call: Call,
    sources: Sequence[InstanceStore],
    text: str,
    limit: int,
    chosen: Selection,
    effort: Effort,
) -> list[Hit]:
    """Finds the best messages for a question, one for each record."""
    sizes = [db.execute("SELECT max(n) FROM chat_messages").get or 0 for _, db in sources]
    if not (sources := [source for source, size in zip(sources, sizes, strict=True) if size]):
        return []
    limit = min(limit, sum(sizes))
    known = functools.partial(_known, sources) if effort.uses_model else None
    words = [w for w in questions.words(call, text, known) if w.role is not Role.ASKING][
        :_MOST_WORDS
    ]
    screen = documents.Screen(call)
    found = [
        postings.without_withheld(db, screen, postings.of_words(db, words, effort.matches))
        for _, db in sources
    ]
    asked = _asked(words, found, sum(sizes), periods.mentioned(text, call.core.clock()))
    count = max(effort.shortlist, 2 * limit)
    candidates = [
        candidate
        for source, own in zip(sources, found, strict=True)
        for candidate in _read(
            source, screen, ranker.best(source.db, asked, own, chosen, count), count
        )
    ]
    if candidates and effort.uses_model and asked.weights.any():
        candidates = _with_meaning(call, words, asked.weights, candidates)
    records: dict[str, _Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (c.score, c.message.at), reverse=True):
        records.setdefault(candidate.message.uuid, candidate)
    return [_hit(call, candidate) for candidate in list(records.values())[:limit]]


def _known(sources: Sequence[InstanceStore], stems: Iterable[str]) -> dict[str, int]:
    query = "SELECT 1 FROM chat_words WHERE chat_words MATCH ? LIMIT 1"
    return {
        stem: 1
        for stem in set(stems)
        if any(db.execute(query, (any_of([stem]),)).get for _, db in sources)
    }


def _asked(
    words: Sequence[Word],
    found: Sequence[Sequence[Posting]],
    size: int,
    date: periods.Mention | None,
) -> ranker.Asked:
    """Weighs each word by its rarity over all the stores, so that their scores compare."""
    own, related = np.zeros((2, len(words)))
    for posting in (posting for each in found for posting in each):
        (own if posting.strength == 1 else related)[posting.word] += len(posting.messages)
    uses = np.minimum(np.where(own > 0, own, related), size)
    dating = stems_of(date.words) if date else []
    roles = [_DATE_WORD if w.stem in dating else 1 if w.is_subject else _LIGHT_WORD for w in words]
    weights = np.log(1 + (size - uses + 0.5) / (uses + 0.5)) * roles * (uses > 0)
    is_only_a_date = date is not None and 1 not in roles
    return ranker.Asked(
        weights / (weights.sum() or 1), date.periods if date else [], is_only_a_date
    )


def _read(
    source: InstanceStore, screen: documents.Screen, scored: list[ranker.Scored], count: int
) -> list[_Candidate]:
    # A date alone can bring up a document that has none of the words.
    withheld = {copy.n for copy in screen.withheld(source.db, (s.n for s in scored))}
    kept = sorted((s for s in scored if s.n not in withheld), reverse=True)[:count]
    read = selection.messages(source.db, {n for s in kept for n in (s.n, s.before, s.after)})
    return [
        _Candidate(s.score, source, read[s.n], read.get(s.before), read.get(s.after)) for s in kept
    ]


def _with_meaning(
    call: Call, words: Sequence[Word], weights: Scores, candidates: list[_Candidate]
) -> list[_Candidate]:
    """Adds meaning to the scores, by the built-in model: another would take seconds."""
    if not (encoder := models.static(call)):
        return candidates
    # A word that no message has is the one that only its meaning can find.
    question = np.where(weights > 0, weights, weights.mean()) @ encoder.encode(
        [w.text for w in words]
    )
    trios = [
        [m.text[:_EMBEDDED_CHARS] if m else "" for m in (c.message, c.before, c.after)]
        for c in candidates
    ]
    texts = list({text for trio in trios for text in trio})
    vectors = dict(zip(texts, encoder.encode(texts), strict=True))
    grouped = np.array([[vectors[text] for text in trio] for trio in trios])
    exchanges = grouped.sum(axis=1)
    exchanges /= np.maximum(np.linalg.norm(exchanges, axis=1, keepdims=True), 1e-9)
    likeness = (grouped[:, 0] + exchanges) @ question / (2 * np.linalg.norm(question))
    by_words = np.array([candidate.score for candidate in candidates])
    fused = (1 - _MEANING) * by_words / by_words.max() + _MEANING * likeness
    return [c._replace(score=score) for c, score in zip(candidates, fused.tolist(), strict=True)]


def _hit(call: Call, candidate: _Candidate) -> Hit:
    score, (instance, db), message, before, after = candidate
    project = db.execute("SELECT project FROM chat_sessions WHERE id = ?", (message.session,)).get
    more = (round(score, 4), instance, call.project_name(project), before, after)
    return Hit(*astuple(message), *more)  # type: ignore[call-arg]
