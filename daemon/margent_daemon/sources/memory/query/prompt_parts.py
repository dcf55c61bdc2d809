"""A prompt as its sentences, and how far the words of one point to a memory."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.sources.memory.query.candidates import Search
from margent_daemon.sources.memory.query.fit import Fit, Hit, is_contradicted, within
from margent_daemon.text import thesaurus
from margent_daemon.text.question import Role, Word
from margent_daemon.text.words import terms_of

# Evidence, in log odds.
_SHARED_WORDS = 0.9
_NAMING_WORDS = 1.1  # more, for one in the term or a cue
_SEVERAL_WORDS = 1.1
_SHARED_PHRASE = 1.65  # two words in a row
_NAME_COVERED = 1.7
_IS_GUIDANCE = 0.55  # a rule applies to work on its subject; a fact only if it is needed
_NAMES_A_RIVAL = -1.5
_SCATTERED = -1.0  # over several sentences
_PART_LENGTH = -1.6  # times its logarithm: a long sentence shares words with anything
_MEMORY_LENGTH = -0.8  # likewise, for the opening of a rule file

_HALF = 0.5
_MOST_PHRASES = 2
_SHORT_PART = 4  # words
_SHORT_MEMORY = 30
_USUAL_NAME = 6  # a longer name or value shares more words by chance
_USUAL_VALUE = 15
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n\u3002\uff01\uff1f]")


class Part(NamedTuple):
    text: str
    words: dict[str, Word]  # by their stems
    pairs: frozenset[tuple[str, str]]  # stems that stand side by side, stop words aside
    length: float


class Match(NamedTuple):
    part: Part
    fit: Fit  # of that part's words
    evidence: float


def parts_of(prompt: str, words: Sequence[Word]) -> list[Part]:
    """Returns the whole prompt and then, if it has several, each sentence or line."""
    subjects = {word.stem: word for word in words if word.is_subject}

    def part(text: str, own: dict[str, Word], pairs: frozenset[tuple[str, str]]) -> Part:
        return Part(text, own, pairs, sum(word.role.share for word in own.values()))

    sentences = []
    for text in filter(None, _SENTENCE_END.split(prompt)):
        terms = [term for term in terms_of(text) if not term.is_stop_word]
        stems = {stem for term in terms for stem in (term.stem, *term.forms)}
        pairs = itertools.pairwise(term.stem for term in terms if not term.is_character)
        if own := {stem: subjects[stem] for stem in stems & subjects.keys()}:
            sentences.append(part(text, own, frozenset(pairs)))
    whole = part(prompt, subjects, frozenset().union(*(each.pairs for each in sentences)))
    return [whole, *sentences] if len(sentences) > 1 else [whole]


def best_match(search: Search, parts: Sequence[Part], fit: Fit) -> Match:
    """Weighs a memory against the whole prompt and the two sentences that share most with it."""
    whole, *sentences = parts
    shared = {hit.word.stem for hit in fit.hits}
    if len(shared) == 1 and fit.coverage < _HALF:  # hopeless, and most memories
        return _match(search, whole, fit)
    sharing = [part for part in sentences if not shared.isdisjoint(part.words)]
    sharing.sort(key=lambda part: (-len(shared & part.words.keys()), part.length))
    overall = _match(search, whole, fit)
    if sentences:
        overall = overall._replace(evidence=overall.evidence + _SCATTERED)
    matches = [*(_match(search, part, fit) for part in sharing[:2]), overall]
    return max(matches, key=lambda match: match.evidence)


def telling_hits(fit: Fit) -> list[Hit]:
    """Returns a hit for each shared word that is not said in most work on code."""
    hits = sorted(fit.hits, key=lambda hit: hit.strength)
    everyday = thesaurus.built_in().everyday
    return [
        *{h.form: h for h in hits if h.word.is_subject and h.word.stem not in everyday}.values()
    ]


def _match(search: Search, part: Part, whole: Fit) -> Match:
    fit, candidate = within(whole, part.words.keys() | _light(whole)), whole.candidate
    if not (hits := [hit for hit in fit.hits if hit.word.is_subject]):
        return Match(part, fit, -math.inf)
    in_name, in_value = _damped(len(fit.name), _USUAL_NAME), _value_weight(candidate.body)
    evidence = _NAME_COVERED * fit.coverage
    for hit in telling_hits(fit):
        weight = (_SHARED_WORDS + _NAMING_WORDS) * in_name if hit.is_naming else _SHARED_WORDS
        weight *= 1 if hit.is_naming else in_value
        if hit.word.role is Role.CHARACTER:  # a few characters recur anywhere
            weight *= hit.word.role.share * fit.coverage**2
        evidence += weight * search.rarity(hit.form) * hit.strength
    if len({hit.form for hit in hits}) > 1:
        evidence += _SEVERAL_WORDS
    stems = [hit.word.stem for hit in hits]
    phrases = [f" {a} {b} " for a, b in itertools.permutations(stems, 2) if (a, b) in part.pairs]
    quoted = [
        1 if p in candidate.naming else in_value if p in candidate.body else 0 for p in phrases
    ]
    evidence += _SHARED_PHRASE * min(sum(quoted), _MOST_PHRASES)
    size = len(candidate.naming.split()) + candidate.body.count(" ")
    evidence += _MEMORY_LENGTH * math.log(max(size / _SHORT_MEMORY, 1))
    if candidate.kind != "fact":
        evidence += _IS_GUIDANCE
    elif is_contradicted(fit, [*part.words.values()]):
        evidence += _NAMES_A_RIVAL
    return Match(part, fit, evidence + _PART_LENGTH * math.log(max(part.length / _SHORT_PART, 1)))


def _light(fit: Fit) -> set[str]:
    return {hit.word.stem for hit in fit.hits if hit.word.role is Role.LIGHT}


def _value_weight(stems: str) -> float:
    return _damped(stems.count(" ") - 1, _USUAL_VALUE)


def _damped(length: int, usual: int) -> float:
    return math.sqrt(usual / max(length, usual))
