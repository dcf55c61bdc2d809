"""A file's text as lines that may be shown, and searching them."""

from collections.abc import Iterator, Sequence
from typing import Any

from margent_daemon.text.redaction import redact


def redacted_lines(text: str) -> list[str]:
    """Redacts a whole text and then splits it, since a secret may span lines."""
    return redact(text, keeping_lines=True).removesuffix("\n").split("\n")


def numbers_matching(lines: Sequence[str], regex: Any) -> Iterator[int]:
    """Finds the numbers of the lines that match, with one RE2 search for each."""
    whole, start, number = "\n".join(lines).encode(), 0, 1
    while number <= len(lines) and (found := regex.search(whole, start)):
        first, last = found.span()
        number += whole.count(b"\n", start, first)
        if whole.find(b"\n", first, last) >= 0:
            rest = enumerate(lines[number - 1 :], number)
            yield from (at for at, line in rest if regex.search(line.encode()))
            return
        yield number
        start, number = whole.find(b"\n", last) + 1, number + 1
