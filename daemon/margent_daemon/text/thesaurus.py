"""How words relate: the built-in table in `thesaurus.toml`, or a user's aliases."""

import functools
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from margent_daemon.text.words import phrase_of

# How surely a text that has one word is about the other.
SAME = 1.0
ALIKE = 0.8
PARTICULAR = 0.8  # asked about the database, and it says Postgres
GENERAL = 0.6  # asked about Postgres, and it says database


class Thesaurus:
    """How words relate. Its keys and values are phrases of stems."""

    def __init__(self) -> None:
        self.related: dict[str, dict[str, float]] = defaultdict(dict)
        self.rivals: dict[str, set[str]] = defaultdict(set)
        self.asks: dict[str, list[str]] = {}
        self.other_answers: dict[str, set[str]] = {}
        self.light: set[str] = set()
        self.everyday: set[str] = set()
        self.openings: set[str] = set()  # of the keys with several stems
        self.spellings: set[str] = set()

    def relate(self, words: Iterable[str], others: Iterable[str], strength: float) -> None:
        """Each word, and all that is the same as it, leads to the others and their likes."""
        forms = self._with_their_same(others)
        for key in self._with_their_same(words):
            for form in forms - {key}:
                self.related[key][form] = max(strength, self.related[key].get(form, 0))

    def equate(self, words: list[str]) -> None:
        phrases = {self._phrase(word) for word in words}
        for key in phrases:
            self.related[key].update(dict.fromkeys(phrases - {key}, SAME))

    def oppose(self, words: list[str]) -> None:
        everyone = self._with_their_same(words)
        for word in words:
            own = self._with_their_same([word])
            for key in own:
                self.rivals[key] |= everyone - own

    def ask(self, question: str, answers: list[str]) -> None:
        self.asks[self._phrase(question)] = sorted(self._with_their_same(answers))

    def _with_their_same(self, words: Iterable[str]) -> set[str]:
        phrases = {self._phrase(word) for word in words}
        related = (item for phrase in phrases for item in self.related.get(phrase, {}).items())
        return phrases | {form for form, strength in related if strength == SAME}

    def _phrase(self, word: str) -> str:
        self.spellings.add(word.lower())
        stems = _phrase_of(word).split()
        self.openings.update(" ".join(stems[:end]) for end in range(1, len(stems)))
        return " ".join(stems)


_phrase_of = functools.lru_cache(maxsize=4_096)(phrase_of)


@functools.cache
def built_in() -> Thesaurus:
    import tomllib

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    lines = {name: [line.split() for line in text.splitlines()] for name, text in table.items()}
    thesaurus = Thesaurus()
    for words in lines["same"]:
        thesaurus.equate(words)
    for words in lines["alike"]:
        thesaurus.relate(words, words, ALIKE)
    for general, *particulars in lines["kinds"]:
        thesaurus.relate([general[:-1]], particulars, PARTICULAR)
        thesaurus.relate(particulars, [general[:-1]], GENERAL)
        thesaurus.oppose(particulars)
    for words in lines["rivals"] + lines["attributes"]:
        thesaurus.oppose(words)
    for question, *answers in lines["asks"]:
        thesaurus.ask(question[:-1], answers)
    attributes = {answer for answers in thesaurus.asks.values() for answer in answers}
    attributes.update(map(phrase_of, table["attributes"].split()))
    for question, answers in thesaurus.asks.items():
        thesaurus.other_answers[question] = attributes.difference(answers)
    thesaurus.light = set(map(phrase_of, table["light"].split()))
    thesaurus.everyday = set(map(phrase_of, table["everyday"].split()))
    return thesaurus
