"""Which memories a prompt should bring to mind. A wrong hint costs more than a missing one."""

import math
from typing import TYPE_CHECKING, NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.memory import index, subjects
from margent_daemon.sources.memory.query.candidates import HURRIED, Search
from margent_daemon.sources.memory.query.contrast import Contrast
from margent_daemon.sources.memory.query.fit import Fit, Fitter
from margent_daemon.sources.memory.query.prompt_parts import (
    Match,
    best_match,
    parts_of,
    telling_hits,
)
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.question import Role
from margent_daemon.text.thesaurus import SAME

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder

MOST_HINTS = 3

# Evidence, in log odds, beside that of the words. The weights were fitted and then rounded.
_MEANING = 5.3
_SHARED_JARGON = 0.65  # "pprof" tells more than "merge", though one memory has each
_PROMPT_LENGTH = -1.8  # times its logarithm: of many sentences, one shares words with anything
_ENOUGH = 6.55

_SHORT_PROMPT = 12  # words
_USUAL_COSINE = 0.6  # of a memory that shares words, assumed without the model
_HOPELESS = 2.0  # evidence from words that meaning does not make up for
_MOST_WEIGHED = 5  # by meaning


class Weighed(NamedTuple):
    fit: Fit
    score: float  # it takes 1 to be a hint
    is_apt: bool  # it scores enough, and the prompt is not about a sibling of its subject

    @property
    def shared_words(self) -> list[str]:
        return [hit.word.text for hit in self.fit.hits if hit.word.is_subject]

    def load(self) -> Stored:
        return self.fit.candidate.load()


def weigh(call: Call, prompt: str) -> list[Weighed]:
    """Scores memories as hints, best first, by words alone until the model is loaded."""
    search = Search(memory_stores(call), questions.words(call, prompt), HURRIED)
    if not search.counts:
        return []
    if not (table := models.static(call)) and call.caller.channel == "hook":
        call.after_commit(lambda: warm_up(call))
    fitter, parts = Fitter(search.words), parts_of(prompt, search.words)
    fits = (fitter.fit(c) for c in search.candidates(call) if not c.muted)
    matches = sorted((best_match(search, parts, fit) for fit in fits), key=lambda m: -m.evidence)
    for_length = _PROMPT_LENGTH * math.log(max(parts[0].length / _SHORT_PROMPT, 1))
    weighed = []
    for rank, match in enumerate(matches):
        evidence = match.evidence + for_length
        if evidence > _HOPELESS and rank < _MOST_WEIGHED:
            evidence += _by_meaning(table, search, match) if table else _MEANING * _USUAL_COSINE
        score = max(evidence / _ENOUGH, 0)
        is_apt = score >= 1 and not Contrast(match.part.text, search.words).is_other_case(match.fit)
        weighed.append(Weighed(match.fit, score, is_apt))
    return _newer_first(call, sorted(weighed, key=lambda each: -each.score))


def warm_up(call: Call) -> None:
    """Loads the table of word vectors, in the background."""

    def work(job: Call) -> None:
        if memory_stores(job):
            models.static(job)

    call.in_background(f"word vectors {call.instance}", work)


def _by_meaning(table: "Encoder", search: Search, match: Match) -> float:
    said, stored = table.encode(
        [
            questions.spelt_out(match.part.text),
            index.meaning_of(match.fit.candidate.load().record.body),
        ]
    )
    jargon = [
        search.rarity(hit.form)
        for hit in telling_hits(match.fit)
        if hit.word.role is Role.SUBJECT
        and hit.strength == SAME
        and not table.is_one_token(hit.word.text)
    ]
    return _MEANING * float(said @ stored) + _SHARED_JARGON * min(sum(jargon), 2)


def _newer_first(call: Call, weighed: list[Weighed]) -> list[Weighed]:
    """Puts a later word on a hint's subject before that hint, even if it fits the prompt less."""
    for hint in [each for each in weighed if each.is_apt][:MOST_HINTS]:
        named = {hit.word.stem for hit in hint.fit.hits if hit.is_naming}
        at = next(at for at, each in enumerate(weighed) if each.fit is hint.fit)
        later = [
            other
            for other in weighed[at + 1 :]
            if other.fit.candidate.updated > hint.fit.candidate.updated
            and any(hit.word.stem in named for hit in telling_hits(other.fit) or other.fit.hits)
        ]
        later.sort(key=lambda other: other.fit.candidate.updated, reverse=True)
        for other in later[:MOST_HINTS]:
            if subjects.seem_one(call, hint.load().record.body, other.load().record.body):
                weighed.remove(other)
                weighed.insert(at, Weighed(other.fit, hint.score, is_apt=True))
                break
    return weighed
