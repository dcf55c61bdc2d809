"""Telling code from strings and comments, in text that need not parse."""

import re
from collections.abc import Iterator

_INERT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"?|'''
    r"""'''(?:[^'\\]|\\.|'(?!''))*+'''|'(?:[^'\\\n]|\\.)*+'?|#[^\n]*""",
    re.DOTALL,
)
_MARKS = re.compile(_INERT.pattern + r"|[][(){}:,=]", re.DOTALL)


def without_comments(text: str) -> str:
    return _INERT.sub(lambda found: "" if found[0][0] == "#" else found[0], text)


def skeleton(text: str) -> list[str]:
    """Returns a source's lines without comments, and with each string as one quote."""

    def hollow(found: re.Match[str]) -> str:
        breaks = found[0].count("\n")
        return "" if found[0][0] == "#" else '"' + "\n" * breaks + (")" if breaks else "")

    return [line.rstrip() for line in _INERT.sub(hollow, text).split("\n")]


def outside_brackets(text: str, marks: str, start: int = 0) -> Iterator[int]:
    """Where these marks stand, up to a bracket that closes one opened before `start`."""
    depth = 0
    for found in _MARKS.finditer(text, start):
        if depth == 0 and found[0] in marks:
            yield found.start()
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if depth < 0:
            return
