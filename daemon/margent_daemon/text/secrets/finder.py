"""A way to find secrets, with the cue that says whether it is worth running on a text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from margent_daemon.text import lazy_regex

Span = tuple[int, int]


class Finder(NamedTuple):
    cue: str  # an RE2 pattern, which every text that holds such a secret matches
    find: Callable[[str], Iterator[Span]]


def by_pattern(cue: str, pattern: str, is_secret: Callable[[str], object] = bool) -> Finder:
    """Finds the pattern's last group that took part, wherever `is_secret` accepts it."""
    regex = lazy_regex.regex(pattern, re.ASCII)

    def find(text: str) -> Iterator[Span]:
        for found in regex.finditer(text):
            if found.lastindex and is_secret(found[found.lastindex]):
                yield found.span(found.lastindex)

    return Finder(cue, find)
