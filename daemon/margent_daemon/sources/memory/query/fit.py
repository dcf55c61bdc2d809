"""How the words of a question line up with one memory."""

import itertools
from collections.abc import Container, Sequence
from typing import NamedTuple

from margent_daemon.sources.memory.query.candidates import Candidate, Name
from margent_daemon.text.question import Role, Word
from margent_daemon.text.thesaurus import ALIKE, SAME
from margent_daemon.text.words import STOP_WORDS

_ACCOUNTED = 0.9  # the word itself, its mended spelling, or the question word that asks for it


class Hit(NamedTuple):
    word: Word
    form: str
    strength: float
    is_naming: bool  # in the term or a cue, and not only in the value


class Fit(NamedTuple):
    candidate: Candidate
    hits: list[Hit]  # one for each word that the memory has
    name: Name  # the term or the cue that is covered best
    covered: list[float]  # for each of that name's words

    @property
    def coverage(self) -> float:
        return sum(self.covered) / len(self.covered) if self.covered else 0.0

    @property
    def is_named_exactly(self) -> bool:
        return self.coverage == SAME and all(hit.is_naming for hit in self.hits)


class Fitter:
    def __init__(self, words: Sequence[Word]) -> None:
        self._owners: dict[str, list[Word]] = {}
        self._phrases: dict[str, list[str]] = {}  # by their first stem
        spelt = {form for word in words for form in word.own_forms}
        for word in words:
            for form, strength in word.forms.items():
                if strength < SAME and form in spelt and word.role is Role.SUBJECT:
                    continue  # in "which key signs the token", a token is no answer about the key
                self._owners.setdefault(form, []).append(word)
                if " " in form:
                    self._phrases.setdefault(form.partition(" ")[0], []).append(form)

    def fit(self, candidate: Candidate) -> Fit:
        hits: dict[str, Hit] = {}
        named: dict[str, float] = {}
        for text, is_naming in ((candidate.naming, True), (candidate.body, False)):
            for form in self._forms_in(text):
                for word in self._owners[form]:
                    hit = Hit(word, form, word.forms[form], is_naming)
                    if word.stem not in hits or _worth(hit) > _worth(hits[word.stem]):
                        hits[word.stem] = hit
                    for stem in form.split() if is_naming else ():
                        named[stem] = max(hit.strength, named.get(stem, 0))
        return _by_best_name(candidate, [*hits.values()], named)

    def _forms_in(self, text: str) -> list[str]:
        stems = set(text.split())
        phrases = [p for stem in stems & self._phrases.keys() for p in self._phrases[stem]]
        return sorted([*(stems & self._owners.keys()), *(p for p in phrases if f" {p} " in text)])


def within(fit: Fit, stems: Container[str]) -> Fit:
    """Narrows a fit to the words with these stems."""
    hits = sorted((hit for hit in fit.hits if hit.word.stem in stems), key=lambda hit: hit.strength)
    if len(hits) == len(fit.hits):
        return fit
    named = {stem: hit.strength for hit in hits if hit.is_naming for stem in hit.form.split()}
    return _by_best_name(fit.candidate, hits, named)


def _by_best_name(candidate: Candidate, hits: list[Hit], named: dict[str, float]) -> Fit:
    fits = [
        Fit(candidate, hits, name, [max(named.get(stem, 0) for stem in word) for word in name])
        for name in candidate.names
    ]
    return max(fits, key=lambda fit: fit.coverage)


def _worth(hit: Hit) -> float:
    return hit.strength + 0.25 * hit.is_naming


def is_contradicted(fit: Fit, words: Sequence[Word]) -> bool:
    """Whether the memory is named for a rival of a word: staging, when production was asked."""
    own = {
        hit.word.stem
        for hit in fit.hits
        if hit.word.role is Role.ASKING or (hit.strength == SAME and hit.is_naming)
    }

    def spare(least: float) -> set[str]:
        named = zip(fit.name, fit.covered, strict=True)
        return {stem for forms, covered in named if covered < least for stem in forms}

    # In "when does it expire", another word than "when" accounts for a lifetime.
    others, unasked = spare(_ACCOUNTED), spare(ALIKE)
    return any(
        not word.rivals.isdisjoint(unasked if word.role is Role.ASKING else others)
        for word in words
        if word.stem not in own
    )


def is_qualified_otherwise(fit: Fit, missing: Sequence[Word]) -> bool:
    """Whether it has the same noun under another word: "domestic orders", not "foreign orders"."""
    found = {stem for hit in fit.hits for stem in hit.form.split()}
    nouns = found.intersection(word.qualifies for word in missing)
    return any(
        noun in nouns and before not in found and before not in STOP_WORDS and before.isalpha()
        for text in (fit.candidate.naming, fit.candidate.body)
        for before, noun in itertools.pairwise(text.split())
    )
