"""Text as search terms. An index holds `stems_of` a text, and a search asks for its `terms_of`.

A stem holds only letters and digits, so that nothing a person types can be FTS5 syntax.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import Stemmer

from margent_daemon.text import lazy_regex

# Scripts that put no spaces between words, or glue endings to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
    "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"  # kana, Han, Hangul
)
INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are no letters to a regex
_RUNS = lazy_regex.regex(f"[{_UNSPACED}]+|[{INDIC}]+|[^\\W_{_UNSPACED}{INDIC}]+")
_UNSPACED_START = lazy_regex.regex(f"[{_UNSPACED}]")
_IS_CYRILLIC = re.compile("[\u0400-\u04ff]").match
_ACCENTS = lazy_regex.regex("[\u0300-\u036f]")
# Names that only a sign tells from another word: C++ and C# from C, .NET from net.
SIGNED_NAMES = lazy_regex.regex(
    r"(?<![A-Za-z0-9_.*)\]])\.(?i:net)(?![A-Za-z_])"
    r"|(?<![A-Za-z0-9_])[A-Za-z](?:\+\+(?![+A-Za-z])|#(?![#A-Za-z]))"
)
_SIGNS = str.maketrans({"+": "p", "#": "sharp", ".": "dot"})
_CONTRACTIONS = lazy_regex.regex(r"['’](?<=\w.)(?:s|t|d|m|ll|re|ve)\b", re.IGNORECASE)
_HUMPS = lazy_regex.regex(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_PLAIN_LETTERS = str.maketrans("øłđı", "oldi")  # these have no accent to take off
_LONGEST_WORD = 64  # beyond this it is a hash or a blob, and its start identifies it
_ASCII_RUNS = lazy_regex.regex(f"([A-Za-z0-9]{{1,{_LONGEST_WORD + 1}}})[A-Za-z0-9]*")

# By the first and last letters of Arabic and Hebrew.
_PREFIXES = {
    "\u0621\u064a": "ال وال بال فال كال لل ولل و ب ل".split(),  # noqa: SIM905
    "\u05d0\u05ea": "ה ו ב ל מ ש וה וב ול מה שה".split(),  # noqa: SIM905
}
_SHORTEST_BARE_WORD = 3

_english, _russian = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)

_ENGLISH = """
a about above after again all also am an and any anything are aren as at be because been before
being both but by can cannot could couldn did didn do does doesn doing don each either else for
from further had hadn has hasn have haven having he her here hers him his how i if in into is isn
it its itself just let many may me might more most much must my no nor not now of on once one only
onto or other our ours out over own please same shall she should shouldn so some something such
than that the their theirs them then there these they this those through to too under until up upon
us very was wasn we were weren what whatever when whenever where whether which while who whom whose
why will with within won would wouldn yes yet you your yours
"""
_RUSSIAN = """
а в во вы где да для до если же за и из или к как какая какие какое какои когда кто ли мы на нас наш
наша не о от по при с у что это я
"""
# Particles, endings and question words, a character at a time.
_UNSPACED_STOP_WORDS = (
    "的了是吗呢吧啊什么怎哪几多少请问我们你这那个在有和与或用谁里儿"
    "はがのをにへとでもかすまだどれなんいつこ何"
    "은는이가을를의에서로와과요까입니다나무엇뭐예인몇누어디언"
)

STOP_WORDS = frozenset([*(_ENGLISH + _RUSSIAN).split(), *_UNSPACED_STOP_WORDS])


class Term(NamedTuple):
    """One word, one part of an identifier, or one character of a script without spaces."""

    word: str
    stem: str
    forms: frozenset[str]  # the stems, any of which shows that a text has this term
    is_character: bool = False
    identifier: str = ""  # that it is a part of, in lower case

    @property
    def is_stop_word(self) -> bool:
        return self.word in STOP_WORDS


def stems_of(text: str) -> list[str]:
    """Every stem under which the text is found, in order. An identifier adds its parts."""
    if text.isascii():  # the same result in half the time, for most of what is indexed
        runs = _ASCII_RUNS.findall(_in_letters(text))
        return list(itertools.chain.from_iterable(map(_stems_of_word, runs)))
    return [stem for run in _runs(text) for stem in _stems_of_run(run)]


def terms_of(text: str) -> list[Term]:
    """Splits a text into terms, in order, with stop words and repeats."""
    return [term for run in _runs(text) for term in _terms_of_run(run)]


def telling_terms(text: str) -> list[Term]:
    """Returns a text's terms, each once. Stop words count only when there is no other."""
    terms = list(dict.fromkeys(terms_of(text)))
    return [term for term in terms if not term.is_stop_word] or terms


def phrase_of(text: str) -> str:
    """Returns a phrase's stems side by side, which its inflections share and FTS5 finds."""
    return " ".join(term.stem for term in terms_of(text))


def indexed_phrase(text: str) -> str:
    """The stems that stand side by side wherever an index has this text."""
    each = (
        _pairs(run) or [run] if _UNSPACED_START.match(run) else _stems_of_run(run)
        for run in _runs(text)
    )
    return " ".join(stem for stems in each for stem in stems)


def any_of(forms: Iterable[str]) -> str:
    """Builds an FTS5 expression that matches any of these forms."""
    return " OR ".join(f'"{form}"' for form in forms)


def unspaced_length(text: str) -> int:
    """Counts the characters of scripts that put no spaces between words."""
    return 0 if text.isascii() else len(_UNSPACED_START.findall(text))


def key_of(name: str) -> str:
    """Returns a key that names share if they differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def stem_of(word: str) -> str:
    stem: str = (_russian if _IS_CYRILLIC(word) else _english).stemWord(word)
    return stem


def _runs(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _RUNS.findall(_in_letters(text))


def _in_letters(text: str) -> str:
    """Drops the ends of contractions, and spells out signed names: cpp, csharp, dotnet."""
    text = _CONTRACTIONS.sub("", text)
    if "++" in text or "#" in text or ".N" in text or ".n" in text:
        return SIGNED_NAMES.sub(lambda name: f" {name[0].lower().translate(_SIGNS)} ", text)
    return text


def _folded(run: str) -> str:
    return run[:_LONGEST_WORD].casefold().translate(_PLAIN_LETTERS)


def _parts(run: str) -> list[str]:
    """The humps of camelCase, or nothing when there is only one."""
    is_mixed = run.isascii() and not (run.islower() or run.isupper()) and len(run) <= _LONGEST_WORD
    humps = _HUMPS.findall(run) if is_mixed else []
    is_brand = len(humps) == 2 and len(humps[0]) == 1 and run[0].islower()  # iOS, gRPC, iPhone
    return [hump.lower() for hump in humps] if len(humps) > 1 and not is_brand else []


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _stems_of_run(run: str) -> tuple[str, ...]:
    if _UNSPACED_START.match(run):
        return (*_pairs(run), *run)
    return _stems_of_word(run[: _LONGEST_WORD + 1])


@functools.lru_cache(maxsize=20_000)
def _stems_of_word(run: str) -> tuple[str, ...]:
    return tuple(stem_of(word) for word in (_folded(run), *_parts(run)))


def _terms_of_run(run: str) -> tuple[Term, ...]:
    if not _UNSPACED_START.match(run):
        return _terms_of_word(run[: _LONGEST_WORD + 1])
    # Where words end is unknown, so a character counts together with either neighbour.
    pairs = _pairs(run) or [run]
    return tuple(
        Term(character, character, frozenset(pairs[max(at - 1, 0) : at + 1]), True)
        for at, character in enumerate(run)
    )


def _with_prefixes(word: str) -> frozenset[str]:
    """A word, with and without the articles and prepositions that its script attaches."""
    for letters, prefixes in _PREFIXES.items():
        if letters[0] <= word[0] <= letters[-1]:
            stripped = {word.removeprefix(prefix) for prefix in prefixes}
            bare = {each for each in stripped if len(each) >= _SHORTEST_BARE_WORD}
            return frozenset([word, *bare, *(p + each for each in bare for p in prefixes)])
    return frozenset([word])


@functools.lru_cache(maxsize=10_000)
def _terms_of_word(run: str) -> tuple[Term, ...]:
    whole, *stems = _stems_of_word(run)
    if not stems:
        return (Term(_folded(run), whole, _with_prefixes(whole)),)
    parts = zip(_parts(run), stems, strict=True)
    return tuple(Term(p, stem, frozenset([stem, whole]), False, _folded(run)) for p, stem in parts)
