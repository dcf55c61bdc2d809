"""Splits a message into the passages that are ranked, embedded and quoted."""

import re

from margent_daemon.sources.conversations import prose
from margent_daemon.text import lazy_regex

CHARS = 480
READ_CHARS = 50_000  # of one message

_SHORTEST_SECTION = CHARS // 2
_SHORTEST_TAIL = CHARS // 5
# A line or a sentence, or as many words of a long one as fit.
_PIECE = lazy_regex.regex(
    r"\S.{0,238}?(?:[.!?](?<!\d\.)(?=\s)|[。！？]|$)|\S.{0,239}(?=\s)|\S.{0,239}", re.MULTILINE
)

Span = tuple[int, int]


def pieces(text: str) -> list[Span]:
    """Splits a text into its lines and sentences."""
    return [found.span() for found in _PIECE.finditer(text[:READ_CHARS])]


def spans(text: str) -> list[Span]:
    """Groups whole sentences into passages, and starts a new one at a heading if it can."""
    found: list[Span] = []
    for start, end in pieces(text):
        opening, closing = found[-1] if found else (start, start)
        is_section = text[start] == "#" and closing - opening >= _SHORTEST_SECTION
        is_tail = len(text) - start <= _SHORTEST_TAIL
        if found and (is_tail or (end - opening <= CHARS and not is_section)):
            found[-1] = (opening, end)
        else:
            found.append((start, end))
    return found


def is_filler(kind: str, text: str) -> bool:
    """Tells whether a message is only an agent's narration."""
    return kind in ("assistant", "sidechain") and prose.is_narration(text)
