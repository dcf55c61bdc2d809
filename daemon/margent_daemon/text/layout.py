"""Stored text as a reader gets it: on one line, cut short, counted, or in columns."""

import re
import unicodedata
from collections.abc import Sequence

CHARS_PER_TOKEN = 4  # of English

# Terminal escapes and the marks that reorder a line. Tabs and newlines are left.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SENTENCE_END = re.compile(r"[.!?](?= )|[。！？]")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    """Puts a text on one line, so that it cannot pose as the next entry."""
    return printable(" ".join(text.split()))


def gist(text: str, limit: int) -> str:
    """The text on one line, cut to `limit` characters at a sentence's or a word's end."""
    line = one_line(text[: 8 * limit])
    if len(line) <= limit and len(text) <= 8 * limit:
        return line
    start = line[: limit - 2]
    ends = [found.end() for found in _SENTENCE_END.finditer(start)]
    cut = ends[-1] if ends and ends[-1] > limit // 2 else start.rfind(" ")
    return f"{start[:cut] if cut > limit // 2 else start} …"


def cost(text: str) -> int:
    """Length in characters of English that take as many tokens. A wide character is a token."""
    if text.isascii():
        return len(text)
    return len(text) + (CHARS_PER_TOKEN - 1) * [*map(unicodedata.east_asian_width, text)].count("W")


def tokens_in(text: str) -> int:
    """Estimates a text's tokens, since hosts do not publish their tokenisers."""
    return -(-cost(text) // CHARS_PER_TOKEN)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def first_of(lines: Sequence[str], most: int, advice: str = "") -> list[str]:
    """The first lines, and how many more there are, indented as they are."""
    if len(lines) <= most:
        return list(lines)
    indent = " " * (len(lines[0]) - len(lines[0].lstrip(" ")))
    return [*lines[:most], f"{indent}and {len(lines) - most:,} more{advice}"]


def plan(action: str, *remarks: str) -> str:
    """What a destructive operation says until it is called with `yes`."""
    return " ".join([f"This would {action}.", *filter(None, remarks), "Add --yes to do it."])


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def listing(lines: Sequence[str], total: int, empty: str) -> str:
    """The lines, and what a limit left out."""
    if not total:
        return empty
    rest = [f"Showing {len(lines):,} of {total:,}. Raise --limit for more."]
    return "\n".join([*lines, *(rest if total > len(lines) else [])])


def code_span(text: str) -> str:
    line = one_line(text)
    fence, gap = _fence(line, 1), (" " if "`" in line or not line else "")
    return f"{fence}{gap}{line}{gap}{fence}"


def code_block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
