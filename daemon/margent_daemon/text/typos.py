"""Reading a word that no stored text has as one that some text does have.

Its near spellings are looked up, so the cost does not grow with the store.
"""

import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from margent_daemon.text.question import Role, Word
from margent_daemon.text.thesaurus import SAME, Thesaurus
from margent_daemon.text.words import STOP_WORDS, stem_of

Frequencies = Callable[[Iterable[str]], Mapping[str, int]]  # only of the stems that some text has

_SHORTEST = 4
_LONGEST = 24
_SHORTEST_MISHEARD = 8
_VOWELS = "aeiou"
_MOST_WORDS = 6
_SHORTEST_PART = 3
_REPAIRED = 0.9


def repair(
    words: Sequence[Word],
    frequencies: Frequencies,
    thesaurus: Thesaurus,
    is_real: Callable[[str], bool],
) -> None:
    """Adds the likely spelling to each unknown word. "post" is real, so no typo for "port"."""
    stored = frequencies(form for word in words for form in word.own_forms)
    unknown = [
        word
        for word in words
        if word.role is Role.SUBJECT
        and _SHORTEST <= len(word.text) <= _LONGEST
        and word.text.isalpha()
        and stored.keys().isdisjoint(word.own_forms)
        and word.stem not in thesaurus.related
        and word.stem not in thesaurus.rivals
    ]
    for word in unknown[:_MOST_WORDS]:
        if _split(word, frequencies) or is_real(word.text):
            continue
        if not _respell(word, _one_slip_from(word.text), frequencies, thesaurus):
            _respell(word, _misheard_as(word.text), frequencies, thesaurus)


def _split(word: Word, frequencies: Frequencies) -> bool:
    """Finds the two words in one: "healthcheck" is "health check"."""
    cuts = range(_SHORTEST_PART, len(word.text) - _SHORTEST_PART + 1)
    halves = [(stem_of(word.text[:at]), stem_of(word.text[at:])) for at in cuts]
    stored = frequencies(stem for pair in halves for stem in pair)
    found = {f"{a} {b}": SAME for a, b in halves if {a, b} <= stored.keys() - STOP_WORDS}
    word.learn(found)
    return bool(found)


def _respell(
    word: Word, guesses: Iterable[str], frequencies: Frequencies, thesaurus: Thesaurus
) -> bool:
    spellings = {spelling: stem_of(spelling) for spelling in guesses}
    listed = [stem for spelling, stem in spellings.items() if spelling in thesaurus.spellings]
    found = {*frequencies(spellings.values()), *listed}
    for stem in found:
        word.learn({stem: SAME, **thesaurus.related.get(stem, {})}, _REPAIRED)
        word.rivals |= thesaurus.rivals.get(stem, set())
    if not found and not thesaurus.light.isdisjoint(spellings):
        word.role = Role.LIGHT
    return bool(found)


def _misheard_as(word: str) -> set[str]:
    """Whether two words differ as spelling by ear makes them: "maintanence"."""
    if len(word) < _SHORTEST_MISHEARD:
        return set()
    return {twice for once in _by_ear(word) for twice in _by_ear(once)}


def _by_ear(word: str) -> Iterator[str]:
    for at in range(1, len(word)):
        start, letter, rest = word[:at], word[at], word[at + 1 :]
        if letter in _VOWELS:
            yield from (start + other + rest for other in ("", *_VOWELS))
        else:
            yield start + rest if start[-1] == letter else start + letter * 2 + rest


def _one_slip_from(word: str) -> Iterator[str]:
    """Lists the words one slip away. "sentry" is not "entry": the first letter only swaps."""
    letters = string.ascii_lowercase if word.isascii() else "абвгдежзиклмнопрстуфхцчшщъыьэюя"
    yield word[1] + word[0] + word[2:]
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in letters:
            yield start + letter + rest
            yield start + letter + rest[1:]
