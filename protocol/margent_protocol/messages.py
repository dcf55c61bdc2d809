"""What the daemon and the local verbs both have to put into words."""

import importlib.util
import re
import shlex
import sys
from collections.abc import Iterable

_TYPES = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "nothing",
}
_EXPECTATIONS = {
    "Expected": "must be",
    ", got": ", not",
    " matching regex": " that matches",
    " of length <=": " no longer than",
    " of length >=": " no shorter than",
    " >=": " of at least",
    " <=": " of at most",
    " >": " above",
    " <": " below",
}
_OPENINGS = {
    "Invalid enum value": "cannot be",
    "Invalid value": "cannot be",
    "Object missing required field": "needs the field",
    "Object contains unknown field": "has no field",
    "Number out of range": "is too large a number",
    "Integer value out of range": "is too large a number",
}


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def invalid_value(problem: object) -> str:
    """msgspec's "Expected `int` >= 0 - at `$.limit`", as a sentence about the field.

    Any other problem is returned as it is.
    """
    said, path = str(problem), ""
    if placed := re.fullmatch(r"(.*) - at (?:`key` in )?`\$\.?(.*)`", said, re.DOTALL):
        said, path = placed[1], placed[2].replace("[...]", "")
    subject = f"`{path}`" if path else "it"
    if said.startswith("Expected `"):
        said = re.sub(r"`([\w |]+?)(?: \| null)?`", lambda types: _in_words(types[1]), said)
        for theirs, ours in _EXPECTATIONS.items():
            said = said.replace(theirs, ours)
        return f"{subject} {said}"
    for theirs, ours in _OPENINGS.items():
        if said.startswith(theirs):
            return f"{subject} {ours}{said.removeprefix(theirs)}"
    return f"{subject}: {said}" if path else said


def _in_words(types: str) -> str:
    return " or ".join(_TYPES.get(name, name) for name in types.split(" | "))


def last_line(output: bytes | str) -> str:
    """Returns a complaint's last line, which is where Python and Margent put the cause."""
    text = output if isinstance(output, str) else output.decode(errors="replace")
    return text.strip().rpartition("\n")[2]


def needs_extra(name: str) -> str:
    """Says how to install an extra into this environment, which `pip` seldom means."""
    python = shlex.quote(sys.executable)
    has_pip = importlib.util.find_spec("pip") is not None
    install = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    return f'needs the `{name}` extra: in Margent\'s clone, run `{install} ".[{name}]"`'


def suggesting(
    problem: str, typed: str, choices: Iterable[str], otherwise: str = "", *, cutoff: float = 0.6
) -> str:
    """The problem, and then the nearest choice or, if none is near, the other advice."""
    from difflib import get_close_matches

    close = get_close_matches(typed[:100], list(choices), n=1, cutoff=cutoff)
    advice = f"Did you mean {close[0]!r}?" if close else otherwise
    return f"{problem}. {advice}" if advice else problem
