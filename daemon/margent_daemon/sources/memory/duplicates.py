"""Whether two memories say the same, nearly the same, or the opposite. By words alone."""

import functools
import re
from typing import Literal, NamedTuple

from margent_daemon.sources.memory import claims, scope
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.claims import Claim, Reader
from margent_daemon.text.thesaurus import built_in
from margent_daemon.text.words import STOP_WORDS, key_of, phrase_of

Relation = Literal["duplicate", "contradiction", "same_subject"]

_MOSTLY = 0.75
_LONGEST_DATUM = 4  # words: "5432" or "the platform team" may be the value of many things
_SIGNS = re.compile(r"[+#$@%&*=<>|~^]+")  # no words, though they tell `==` from `===`

# In a preference's term, these say nothing of what it applies to.
_LABELS = """
agent approach behavior behaviour communication convention format habit length output preference
rule size style tone verbosity voice way work workflow
"""


class Statement(NamedTuple):
    body: MemoryBody
    subject: frozenset[str]  # empty for an untitled memory
    claim: Claim


def statement(reader: Reader, body: MemoryBody) -> Statement:
    subject = frozenset[str]() if body.is_untitled else reader.claim(body.term).words
    return Statement(body, subject, reader.claim(body.value))


def says_again(reader: Reader, new: Statement, old: Statement) -> bool:
    """Whether one memory can stand for both. "Python: spaces" is not "YAML: spaces"."""
    ours, theirs = new.body.value, old.body.value
    if _signs(f"{new.body.term} {ours}") != _signs(f"{old.body.term} {theirs}"):
        return False
    is_read_whole = max(len(ours), len(theirs)) <= claims.READ_CHARS and new.claim.words
    if key_of(ours) != key_of(theirs) and not (is_read_whole and new.claim == old.claim):
        return False
    beyond_the_value = (new.subject ^ old.subject) - new.claim.words
    return all(reader.spellings(word) & _labels() for word in beyond_the_value)


def relation(a: Statement, b: Statement) -> Relation | None:
    if scope.are_disjoint(a.body, b.body):
        return None
    if a.subject and b.subject and _shared(a.subject, b.subject) == 1:
        if _signs(a.body.term) != _signs(b.body.term):
            return None
        return "contradiction" if _are_at_odds(a, b) else "duplicate"
    ours, theirs = _telling(a.claim), _telling(b.claim)
    swapped = {word for word in ours - theirs if claims.antonyms(word) & (theirs - ours)}
    if _shared(ours, theirs, swapped) < _MOSTLY or _are_about_different_things(a, b):
        return None
    if _is_opposite(a.claim, b.claim) or _numbers_differ(a.claim, b.claim):
        return "contradiction"
    return None if _has_rival(ours, theirs) else "duplicate"


def _signs(text: str) -> set[str]:
    return set(_SIGNS.findall(text))


def _are_at_odds(a: Statement, b: Statement) -> bool:
    """Whether two memories with one subject contradict each other."""
    ours, theirs = _telling(a.claim), _telling(b.claim)
    if _is_opposite(a.claim, b.claim) or _numbers_differ(a.claim, b.claim):
        return True
    if min(len(ours), len(theirs)) > _LONGEST_DATUM and _shared(ours, theirs) < _MOSTLY:
        return False  # two descriptions may well both be true
    is_datum = not (a.body.is_binding and b.body.is_binding)
    one_has_the_other = _matched(ours, theirs) == ours or _matched(theirs, ours) == theirs
    is_unlike = not one_has_the_other and _shared(ours, theirs) < _MOSTLY
    return (is_datum and is_unlike) or _has_rival(a.claim.pro, b.claim.pro)


def _are_about_different_things(a: Statement, b: Statement) -> bool:
    """Whether two memories whose values are alike have different subjects."""
    only_ours = a.subject - _matched(a.subject, b.subject | b.claim.words)
    only_theirs = b.subject - _matched(b.subject, a.subject | a.claim.words)
    are_siblings = only_ours and only_theirs and _shared(a.subject, b.subject) >= 0.5
    if are_siblings or _has_rival(a.subject, b.subject):
        return True
    size = min(len(a.claim.words), len(b.claim.words))
    if a.body.is_binding and b.body.is_binding:
        return size < 2 and bool(a.subject or b.subject)
    is_narrower = a.subject and b.subject and not (only_ours and only_theirs)
    return size <= _LONGEST_DATUM and not (is_narrower and a.claim == b.claim and a.claim.marks)


def _is_opposite(a: Claim, b: Claim) -> bool:
    if not (a.pro - a.contra).isdisjoint(b.contra - b.pro) or not (a.contra - a.pro).isdisjoint(
        b.pro - b.contra
    ):
        # "Short answers" and "no long answers" agree.
        return not _has_antonym(a.words, b.words) or a.words == b.words
    return _has_antonym(a.pro, b.pro) or _has_antonym(a.contra, b.contra)


def _has_antonym(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return any(claims.antonyms(word) & (theirs - ours) for word in ours - theirs)


def _has_rival(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return any(built_in().rivals.get(word, set()) & (theirs - ours) for word in ours - theirs)


def _numbers_differ(a: Claim, b: Claim) -> bool:
    return bool(set(a.marks) - set(b.marks) and set(b.marks) - set(a.marks))


def _telling(claim: Claim) -> frozenset[str]:
    return claim.words - STOP_WORDS or claim.words


def _matched(ours: frozenset[str], theirs: frozenset[str]) -> set[str]:
    """Returns those of our words that the other side has, or has something like."""
    related, only_theirs = built_in().related, theirs - ours
    return {w for w in ours if w in theirs or not only_theirs.isdisjoint(related.get(w, ()))}


def _shared(ours: frozenset[str], theirs: frozenset[str], also: set[str] | None = None) -> float:
    """Returns how much two sets of words share, from 0 to 1."""
    both = len(_matched(ours, theirs)) + len(_matched(theirs, ours)) + 2 * len(also or ())
    return both / (len(ours) + len(theirs) or 1)


@functools.cache
def _labels() -> set[str]:
    return set(phrase_of(_LABELS).split())
