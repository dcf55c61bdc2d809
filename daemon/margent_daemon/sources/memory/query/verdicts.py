"""Which memory answers a question, if any surely does.

Similarity cannot tell a paraphrase from a near miss: both are equally close. So an answer needs
enough evidence, and nothing that shows it to be about a neighbouring thing. The weights were
fitted on `scripts/cases`, and rounded.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.memory.query import candidates
from margent_daemon.sources.memory.query.candidates import THOROUGH, Candidate, Search
from margent_daemon.sources.memory.query.contrast import Contrast
from margent_daemon.sources.memory.query.fit import (
    Fit,
    Fitter,
    is_contradicted,
    is_qualified_otherwise,
)
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.question import Form, Role, Word, form_of
from margent_daemon.text.thesaurus import SAME

# Evidence, in log odds.
_NAME_COVERED = 3.6
_QUESTION_COVERED = 1.0
_NOTHING_MISSING = 2.0
_EACH_MISSING = -0.55
_KIND_OF_ANSWER = 1.5  # asked how long, and it is a timeout
_CONDUCT = 1.9  # asked whether one may, and it is a rule
_LEAD_IN_MEANING = 5.0  # times the cosine by which it leads the next memory
_ENOUGH = 3.4
_CLEAR_LEAD = 0.5  # over the next memory that could be the answer

# A lead counts from this cosine at least, and for this much at most, or else the only memory of
# a small store would answer anything.
_USUAL_RUNNER_UP = 0.25
_GREATEST_LEAD = 0.25
_DURATION = re.compile(r" \d+ (?:ms|second|minut|hour|day|week) ")  # in stems
_ASKING_FOR_A_NUMBER = ("how many", "how much", "how long", "how big")


class Verdict(NamedTuple):
    fit: Fit
    evidence: float
    nearness: float  # for listing; a near miss is near, though it is no answer
    is_sure: bool


def asked(call: Call, text: str, project: str | None = None) -> tuple[list[Word], list[Verdict]]:
    """The question's words, and the call's memories that come near it, nearest first."""
    if not memory_stores(call):
        return questions.words(call, text), []
    sources = candidates.with_vectors(call)
    words = questions.words(call, text, functools.partial(candidates.frequencies, sources))
    search = Search(sources, words, THOROUGH)
    encoder = models.encoder(call)
    vector = encoder.encode([questions.spelt_out(text)])[0] if encoder else None
    return words, ranking(text, search, search.candidates(call, vector, project))


def ranking(text: str, search: Search, found: Sequence[Candidate]) -> list[Verdict]:
    fitter, form = Fitter(search.words), form_of(text)
    contrast = Contrast(text, search.words)
    shares = {word.stem: word.role.share * search.rarity_of(word) for word in search.words}
    best, second, *_ = sorted([*(c.cosine for c in found), *[_USUAL_RUNNER_UP] * 2], reverse=True)
    verdicts = []
    for candidate in found:
        fit = fitter.fit(candidate)
        covered = sum(shares[hit.word.stem] * hit.strength for hit in fit.hits)
        covered /= sum(shares.values()) or 1
        lead = min(
            candidate.cosine - (second if candidate.cosine == best else best), _GREATEST_LEAD
        )
        missing = _missing(fit, search.words)
        evidence = _evidence(fit, form, covered, missing) + _LEAD_IN_MEANING * lead
        nearness = covered + 0.5 * fit.coverage + 1.5 * candidate.cosine + 0.1 * evidence
        is_sure = evidence >= _ENOUGH and not _is_near_miss(fit, form, search.words, missing)
        is_sure = is_sure and not contrast.is_other_thing(fit)
        verdicts.append(Verdict(fit, evidence, nearness, is_sure))
    return sorted(verdicts, key=lambda verdict: -verdict.nearness)


def answer_among(verdicts: Sequence[Verdict]) -> Verdict | None:
    sure = sorted((v for v in verdicts if v.is_sure), key=lambda verdict: -verdict.evidence)
    if not sure:
        return None
    best, *others = sure
    close = [other for other in others if best.evidence - other.evidence < _CLEAR_LEAD]
    return best if all(_outranks(best.fit, other.fit) for other in close) else None


def _outranks(best: Fit, other: Fit) -> bool:
    """Whether only `best` is called exactly what was asked, which settles a tie."""
    return best.is_named_exactly and not other.is_named_exactly


def _missing(fit: Fit, words: Sequence[Word]) -> list[Word]:
    found = {hit.word.stem for hit in fit.hits}
    missing = [word for word in words if word.stem not in found]
    # It takes two characters to make a word, and hiragana are mostly endings.
    characters = [w for w in missing if w.role is Role.CHARACTER and not "ぁ" <= w.text <= "ゖ"]
    subjects = [word for word in missing if word.role is Role.SUBJECT]
    return subjects + (characters if len(characters) > 1 else [])


def _evidence(fit: Fit, form: Form, covered: float, missing: list[Word]) -> float:
    if not (any(hit.word.is_subject for hit in fit.hits) or fit.is_named_exactly):
        return 0
    return (
        _NAME_COVERED * fit.coverage
        + _QUESTION_COVERED * covered
        + (_EACH_MISSING * len(missing) if missing else _NOTHING_MISSING)
        + _KIND_OF_ANSWER * any(hit.word.role is Role.ASKING for hit in fit.hits)
        + _CONDUCT * (form is Form.CONDUCT and fit.candidate.kind != "fact")
    )


def _is_near_miss(fit: Fit, form: Form, words: Sequence[Word], missing: list[Word]) -> bool:
    if is_contradicted(fit, words):
        return True
    if form is Form.KEYWORDS:
        return bool(missing)
    has = {hit.word.stem for hit in fit.hits if hit.is_naming or hit.strength == SAME}
    focus = [word for word in words if word.is_focus and word.role is Role.SUBJECT]
    asks = [word for word in words if word.text in _ASKING_FOR_A_NUMBER and word.stem not in has]
    if asks and not any(map(str.isdigit, fit.candidate.body)):
        return True
    if any(word.text == "how many times" for word in words) and _DURATION.match(fit.candidate.body):
        return True
    naming = {hit.word.role for hit in fit.hits if hit.is_naming}
    if fit.candidate.kind == "fact" and naming == {Role.ASKING}:
        return True  # "how many shops" is not answered by a rate limit for each shop
    return fit.candidate.kind == "fact" and (
        any(word.stem not in has for word in focus) or is_qualified_otherwise(fit, missing)
    )
