"""Tells when a later message changes what an earlier one said, by its wording."""

import functools
import re
from collections.abc import Sequence

from margent_daemon.sources.conversations import passages
from margent_daemon.sources.conversations.fusion import Candidate, Question
from margent_daemon.text import lazy_regex
from margent_daemon.text.words import telling_terms

_LEAST_SCORE = 0.6  # of the earlier message's
_LEAST_COVERAGE = 0.5  # likewise
_LEAST_OVERLAP = 0.3
_OWN_COVERAGE = 0.6  # in a long passage, the sentence itself must name the subject
_CHANGE = lazy_regex.regex(
    r"\b(?:instead\b(?! of)|no longer|any ?more|after all|from now on|going forward|scrap that"
    r"|chang(?:e|ed|ing) (?:of plans?|(?:my|our) minds?)|on second thoughts?"
    r"|(?:switch|mov|migrat|chang|rais|lower|bump|renam)(?:ed|ing)\b.{0,60}\b(?:to|from|off)"
    r"|(?:switch|go(?:ing)? back|went back|roll(?:ed)? back) (?:\w+ ){0,4}to"
    r"|revers(?:e|ed|ing) (?:the|our|that)|revert(?:ed|ing)?|abandon(?:ed|ing)?|supersed\w+"
    r"|replac(?:e|ed|ing)\b.{1,60}\b(?:with|by)|(?:we(?:'re| are|'ve| have)?|let's) drop\w*"
    r"|(?:we|let's) (?:\w+ )?(?:use|go with)\b.{1,60}\b(?:instead of|rather than|now)"
    r"|(?:is|are|we) now|now uses?|(?:we|i) (?:have )?(?:decided|chose))\b"
    r"|^\W{0,4}(?:actually|decision)\b",
    re.IGNORECASE,
)


def latest_word(
    question: Question, earlier: Candidate, pool: Sequence[Candidate]
) -> Candidate | None:
    """Finds the last of the candidates that states a change to what `earlier` is about."""
    said = earlier.passages[0]
    later = [
        each
        for each in pool
        if each.message.at > earlier.message.at
        and each.score >= _LEAST_SCORE * earlier.score
        and _may_overrule(each, earlier)
        and each.passages[0].coverage > _LEAST_COVERAGE * said.coverage
        and _states_a_change(question, each.passages[0].text)
        and _overlap(each.passages[0].text, said.text) >= _LEAST_OVERLAP
    ]
    return max(later, key=lambda each: each.message.at, default=None)


def _may_overrule(later: Candidate, earlier: Candidate) -> bool:
    """Within one conversation an agent mostly reports on what was asked, and overrules nothing."""
    if later.message.session == earlier.message.session:
        return later.message.kind == "human"
    return later.message.kind in ("human", "assistant")


def _states_a_change(question: Question, passage: str) -> bool:
    is_brief = len(passage) <= passages.CHARS // 2
    return any(
        is_brief or question.coverage(sentence) >= _OWN_COVERAGE for sentence in _changes(passage)
    )


@functools.lru_cache(maxsize=128)  # each candidate is held against every earlier one
def _changes(passage: str) -> tuple[str, ...]:
    said = passages.sentences(passage)
    return tuple(each for each in said if _CHANGE.search(each) and not each.endswith(("?", "？")))


def _overlap(one: str, other: str) -> float:
    first, second = ({term.stem for term in telling_terms(text)} for text in (one, other))
    return len(first & second) / max(min(len(first), len(second)), 1)
