"""Messages laid out for reading, and cut into pages without losing a character."""

from collections.abc import Iterable

from msgspec.structs import replace

from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.text.layout import CHARS_PER_TOKEN, cost, printable
from margent_protocol.operations.chat import Message

_PAGE_COST = 2_000 * CHARS_PER_TOKEN
_LABEL_COST = 12


def verbatim(label: str, text: str) -> str:
    """Labels a text, and indents its further lines so that none can pose as a message."""
    return f"{label}: " + "\n  ".join(printable(text).splitlines())


def split(messages: Iterable[Message]) -> list[list[Message]]:
    """Cuts messages into pages. Only one that is longer than a page is itself split."""
    filled: list[list[Message]] = [[]]
    room = _PAGE_COST
    for message in messages:
        step = _PAGE_COST * len(message.text) // (cost(message.text) or 1) or 1
        for start in range(0, len(message.text), step):
            piece = message.text[start : start + step]
            if cost(piece) > room and filled[-1]:
                filled.append([])
                room = _PAGE_COST
            filled[-1].append(replace(message, text=piece))
            room -= cost(piece) + _LABEL_COST
    return filled


def page_text(page: Iterable[Message]) -> str:
    return "\n".join(verbatim(speaker(m.kind, m.tool), m.text) for m in page)
