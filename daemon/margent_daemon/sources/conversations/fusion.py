"""Scores passages by words, meaning, surroundings and how like an answer they are."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from margent_daemon.runtime.call import InstanceStore
from margent_daemon.sources.conversations import passages
from margent_daemon.sources.conversations.ranker import Scored
from margent_daemon.text import lazy_regex
from margent_daemon.text.question import Word
from margent_daemon.text.thesaurus import ALIKE
from margent_daemon.text.words import stems_of
from margent_protocol.operations.chat import Message

Likeness = Mapping[int, Mapping[int, float]]  # cosines, by message and by passage

_WORDS, _OWN_WORDS = 0.7, 0.4
_MEANING, _MESSAGE, _BEFORE, _AFTER, _SESSION = 1.3, 0.3, 0.25, 0.1, 1.0
_PRESUMED = 0.45  # the cosine of a perfect match by words that has no vector
_SYNONYM = 0.5
# What each sign of an answer adds to a score, as a share of it.
_FULL, _EXPLAINS, _NAMES_CODE, _REPORTS = 0.08, 0.09, 0.06, 0.05
_FULL_CHARS = 300
_EXPLANATION = lazy_regex.regex(
    r"\b(?:root cause|because|caused by|the (?:bug|problem|issue|cause|reason)|fix(?:ed)?"
    r"|instead of|replaced?|changed?|now|decided)\b",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    score: float
    part: int
    text: str
    coverage: float  # the share of the question's words that it has, by weight
    cosine: float | None


class Candidate(NamedTuple):
    source: InstanceStore
    message: Message
    before: Message | None
    after: Message | None
    passages: list[Passage]  # the best first

    @property
    def score(self) -> float:
        return self.passages[0].score


class Question(NamedTuple):
    words: Sequence[Word]
    weights: Sequence[float]  # adding up to 1

    def coverage(self, text: str) -> float:
        """Returns the share of the words that a text has, by weight."""
        stems = f" {' '.join(stems_of(text))} "
        total = 0.0
        for word, weight in zip(self.words, self.weights, strict=True):
            if found := [strength for form, strength in word.forms.items() if f" {form} " in stems]:
                total += weight if max(found) > ALIKE else weight * _SYNONYM
        return total


class Rated(NamedTuple):
    """A message's score without that of its best passage, and what that is likely to add."""

    context: float
    cosine: float
    scored: Scored

    @property
    def promise(self) -> float:
        return self.context + _MEANING * self.cosine


def rated(scored: Sequence[Scored], top: float, likeness: Likeness) -> list[Rated]:
    """Rates a store's messages, the most promising first. `top` is the best score by words."""
    cosines = {s.n: _PRESUMED * s.score / top for s in scored}
    cosines |= {n: max(parts.values()) for n, parts in likeness.items()}
    sessions: dict[int, float] = defaultdict(float)
    for s in scored:
        sessions[s.session] = max(sessions[s.session], cosines[s.n])
    found = [
        Rated(
            _WORDS * s.score / top
            + _MESSAGE * cosines[s.n]
            + _BEFORE * cosines.get(s.before, 0)
            + _AFTER * cosines.get(s.after, 0)
            + _SESSION * sessions[s.session],
            cosines[s.n],
            s,
        )
        for s in scored
    ]
    return sorted(found, key=lambda each: (each.promise, each.scored.n), reverse=True)


def ranked_passages(
    question: Question, rating: Rated, text: str, cosines: Mapping[int, float], *, is_report: bool
) -> list[Passage]:
    """Scores each passage of a message, the best first."""
    found = []
    for part, passage in enumerate(passages.split(text)):
        coverage, cosine = question.coverage(passage), cosines.get(part)
        presumed = (rating.cosine + _PRESUMED * coverage) / 2
        score = rating.context + _OWN_WORDS * coverage**2
        score += _MEANING * (presumed if cosine is None else cosine)
        bonus = _like_an_answer(passage) + (_REPORTS if is_report else 0)
        found.append(Passage(score * (1 + bonus), part, passage, coverage, cosine))
    return sorted(found, key=lambda each: -each.score)


def _like_an_answer(passage: str) -> float:
    return (
        _FULL * min(len(passage) / _FULL_CHARS, 1)
        + _EXPLAINS * min(len(_EXPLANATION.findall(passage)) / 2, 1)
        + _NAMES_CODE * min(passage.count("`") / 4, 1)
    )
