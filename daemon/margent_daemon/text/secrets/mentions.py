"""Goes from each telling name in a text to the secret that it announces."""

import re
from collections.abc import Iterator

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import assignments, names, prose
from margent_daemon.text.secrets.assignments import Name
from margent_daemon.text.secrets.finder import Finder, Span

_LONGEST_NAME = 80
_LEAD_CHARS = 60
_FOREIGN = f"{names.FOREIGN_PASSWORDS}|{names.FOREIGN_KEYS}"
_STEM, _FOREIGN_STEM = lazy_regex.regex(names.STEMS), lazy_regex.regex(_FOREIGN)
# Matched against the reversed text, to find where a name starts.
_HEAD = lazy_regex.regex(r"[\w-]*+", re.ASCII)
_TAIL = lazy_regex.regex(r"\w*+(?:-\w++)*+", re.ASCII)
_ENDING = lazy_regex.regex(r"[a-zа-яё]{,4}+")


def _secrets(text: str, named: Iterator[tuple[int, int]]) -> Iterator[Span]:
    taken = 0
    for start, end in named:
        if end <= taken or not (kind := names.kind_of(word := text[start:end])):
            continue
        before = text[max(0, start - _LEAD_CHARS) : start]
        if word.lower() == "key" and before.endswith(" "):  # "API key", or "public key"
            kind = names.kind_of(f"{before[:-1].rpartition(' ')[2][-20:]} key")
        if not kind or _is_verdict(word, before, text[end : end + 1]):
            continue
        name = Name(word, kind, before, end)
        span = assignments.after(name, text) or prose.after(name, text) or prose.before(name, text)
        if span:
            taken = span[1]
            yield span


def _is_verdict(word: str, before: str, after: str) -> bool:
    """Whether it is a test runner's PASS."""
    return word == "PASS" and after != "=" and (not before or before.endswith(("\n", "- ", "[")))


def _lowered(text: str) -> str:
    """In lower case, with each character in its place."""
    return text.replace("İ", "i").lower()


def _identifiers(text: str) -> Iterator[Span]:
    lowered, end = _lowered(text), 0
    while stem := _STEM.search(lowered, end):
        at = stem.start()
        head = _HEAD.match(text[max(0, at - _LONGEST_NAME) : at][::-1])
        tail = _TAIL.match(text, at)
        assert head and tail
        end = max(tail.end(), stem.end())
        start = at - len(head[0].rstrip("-"))
        if text[start - 1 : start + 1] in ("\\n", "\\t"):
            start += 1
        if end - start <= _LONGEST_NAME:
            yield start, end


def _foreign_words(text: str) -> Iterator[Span]:
    for stem in _FOREIGN_STEM.finditer(lowered := _lowered(text)):
        ending = _ENDING.match(lowered, stem.end()) if stem[0][-1] < "\u0500" else None
        yield stem.start(), (ending or stem).end()


FINDERS = (
    Finder(f"(?i){names.STEMS}", lambda text: _secrets(text, _identifiers(text))),
    Finder(f"(?i){_FOREIGN}", lambda text: _secrets(text, _foreign_words(text))),
)
