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
}
_EXPECTATIONS = {
    "Expected": "must be",
    ", got": ", not",
    " of length <=": " no longer than",
    " of length >=": " no shorter than",
    " >=": " of at least",
    " <=": " of at most",
    " >": " above",
}


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def invalid_value(problem: str) -> str:
    """msgspec's "Expected `int` >= 0 - at `$.limit`", as a sentence about the field."""
    said, _, field = problem.partition(" - at `$.")
    if said.startswith("Expected"):
        said = re.sub(r"`(\w+)(?: \| null)?`", lambda name: _TYPES.get(name[1], name[1]), said)
        for theirs, ours in _EXPECTATIONS.items():
            said = said.replace(theirs, ours)
    said = said.replace("Invalid enum value", "cannot be", 1)
    said = said.replace("Object missing required field", "it needs the field", 1)
    return f"`{field} {said}" if field else said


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
