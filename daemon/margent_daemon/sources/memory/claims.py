"""What a sentence affirms and denies, in words that compare equal however they were spelt.

Similarity cannot tell "tabs, not spaces" from "spaces, not tabs", so this reads the little grammar
that decides it. Whatever it does not know makes two claims differ, which is the safe error.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.text.thesaurus import SAME, Thesaurus, built_in
from margent_daemon.text.words import Term, phrase_of, terms_of

READ_CHARS = 600
_WORDS_CACHED = 2_000

# How people say they like to work. Kept out of searches, where a reply is not a response.
_SAME = """
answer reply response respond
ask confirm check-with consult
big large
brief short concise terse succinct briefly concisely tersely
explain explanation
indent indentation
less fewer
long verbose lengthy detailed wordy
pr prs
small little tiny
summary summarise summarize recap
"""
_OPPOSED = """
before after
big small
brief long
enable disable
first last
formal informal casual
less more
single double
tab space
"""
_FILLER = """
a an the this that it its them they there my me our we you your is are be been do does am
always please kindly really just very generally ever should must shall need have has sure remember
use keep make give put include add try stay get write allowed wanted
"""
_LINKS = "and as at by for in of on so when whenever while with"  # these part phrases
_DIRECTIONS = "after before from if into or than then to unless until"  # and these say something

_REWRITTEN = [
    (r"n['’]t\b|\bcannot\b", " not"),
    (r"\b(?:never|not)\b([^.;,]+)\bwithout\b([^.;,]+?)(?: first)?(?=[.;,]|$)", r"\2 before \1"),
    (r"\b(?:instead of|rather than)\b", "over"),
    (r"\bprefers? (?!to |you |me )([^.;,]+?) to\b", r"prefer \1 over"),
    (r"\b(?:(?:I|we|(?:the )?user)(?:['’]d| would| do| does)? )?(not )?"
     r"(?:prefers?|likes?|wants?|rather)\b(?: you)?(?: to\b)?", r" \1"),
    (r"\b(?:be|sure|try|need|have|remember) to\b", ""),
]  # fmt: skip
_DENIALS = """
never not no avoid without over stop hate dislike ban forbid forbidden не нет без никогда
"""
_CLAUSE_END = re.compile(r"[.;:,!?](?:\s|$)|[\n()。，；]|\bbut\b", re.IGNORECASE)
_MARKS = re.compile(r"\d+(?:\.\d+)*|[+#<>=%$*]+")


class Claim(NamedTuple):
    affirmed: tuple[frozenset[str], ...]  # phrases in order; the order within one does not count
    denied: tuple[frozenset[str], ...]
    marks: tuple[str, ...]  # numbers and signs: "3.12", or the end of "C++"

    @property
    def words(self) -> frozenset[str]:
        return self.pro | self.contra

    @property
    def pro(self) -> frozenset[str]:
        return frozenset[str]().union(*self.affirmed)

    @property
    def contra(self) -> frozenset[str]:
        return frozenset[str]().union(*self.denied)


class _Grammar(NamedTuple):
    thesaurus: Thesaurus
    rewritten: list[tuple[re.Pattern[str], str]]
    filler: set[str]
    links: set[str]
    directions: set[str]
    denials: set[str]


@functools.cache
def _grammar() -> _Grammar:
    thesaurus = Thesaurus()
    for line in _SAME.strip().splitlines():
        thesaurus.equate(line.split())
    for line in _OPPOSED.strip().splitlines():
        thesaurus.oppose(line.split())
    rewritten = [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in _REWRITTEN]
    stems = [set(phrase_of(words).split()) for words in (_FILLER, _LINKS, _DIRECTIONS, _DENIALS)]
    return _Grammar(thesaurus, rewritten, *stems)


def antonyms(word: str) -> set[str]:
    return _grammar().thesaurus.rivals.get(word, set())


@functools.lru_cache(maxsize=4)
def reader(aliases: Thesaurus) -> "Reader":
    return Reader(aliases)


class Reader:
    def __init__(self, aliases: Thesaurus) -> None:
        self._thesauri = (aliases, _grammar().thesaurus, built_in())
        self._usual = functools.lru_cache(_WORDS_CACHED)(self._usual_spelling)
        self.spellings = functools.lru_cache(_WORDS_CACHED)(self._spellings)

    def claim(self, text: str) -> Claim:
        text = text[:READ_CHARS]
        for pattern, new in _grammar().rewritten:
            text = pattern.sub(new, text)
        phrases = [each for clause in _CLAUSE_END.split(text) for each in self._phrases(clause)]
        return Claim(
            tuple(frozenset(words) for words, is_denied in phrases if not is_denied),
            tuple(frozenset(words) for words, is_denied in phrases if is_denied),
            tuple(_MARKS.findall(text)),
        )

    def _spellings(self, word: str) -> set[str]:
        """All that a word of a claim stands for."""
        found = {word}
        for thesaurus in reversed(self._thesauri):
            found |= {same for form in found for same in _same(thesaurus, form)}
        return found

    def _phrases(self, clause: str) -> list[tuple[set[str], bool]]:
        grammar = _grammar()
        phrases: list[tuple[set[str], bool]] = [(set(), False)]
        for word in self._words(terms_of(clause)):
            is_denied = phrases[-1][1]
            if word in grammar.denials:
                phrases.append((set(), not is_denied))
            elif word in grammar.directions:
                phrases += [({word}, is_denied), (set(), is_denied)]
            elif word in grammar.links:
                phrases.append((set(), is_denied))
            elif word not in grammar.filler:
                phrases[-1][0].add(self._usual(word))
        said = [phrase for phrase in phrases if phrase[0]]
        if phrases[-1][1] and not any(is_denied for _, is_denied in said):  # "mocks are banned"
            return [(words, True) for words, _ in said] or [({"not"}, True)]
        return said

    def _words(self, terms: Sequence[Term]) -> Iterator[str]:
        """Splits a claim into words, of which a thesaurus may join two: "pull request"."""
        stems = [term.stem for term in reversed(terms)]
        while stems:
            word = stems.pop()
            opened = [each for each in self._thesauri if word in each.openings]
            if stems and opened and any(_same(each, f"{word} {stems[-1]}") for each in opened):
                word = f"{word} {stems.pop()}"
            yield word

    def _usual_spelling(self, word: str) -> str:
        for thesaurus in self._thesauri:
            word = min([word, *_same(thesaurus, word)], key=lambda form: (" " in form, form))
        return word


def _same(thesaurus: Thesaurus, word: str) -> list[str]:
    return [form for form, strength in thesaurus.related.get(word, {}).items() if strength == SAME]
