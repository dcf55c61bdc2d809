"""The text that a stream editor's script would put into a file."""

import re
from collections.abc import Iterator

# `s/old/new/`, with any of the usual marks in place of the slash.
_SUBSTITUTION = re.compile(
    r"(?<![A-Za-z])s([/|#@,:!])((?:\\.|(?!\1)[^\\]){0,500}+)\1((?:\\.|(?!\1)[^\\]){0,500}+)\1"
)
_LONGEST_SCRIPT = 4_000


def substitutions(script: str) -> Iterator[tuple[str, str]]:
    """Lists what each `s///` takes out and puts in, as if both were plain text."""
    for found in _SUBSTITUTION.finditer(script[:_LONGEST_SCRIPT]):
        yield _unescaped(found[2].removeprefix("^")), _unescaped(found[3])


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], text)
