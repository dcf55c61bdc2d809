"""Finding a definition for a memory whose source is `path::name`."""

from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import checkouts, parser
from margent_daemon.sources.code.discovery import language_of


def spans(file: str, text: str, name: str) -> list[tuple[int, int]]:
    """Finds the lines of a name's definitions in a text, which needs no scan."""
    name = _qualified(name)
    definitions = parser.facts_in(file, text).definitions if language_of(file) else []
    named = [one for one in definitions if one.name == name]
    named = named or [one for one in definitions if one.name.endswith(f".{name}")]
    return [(one.first_line, one.last_line) for one in named]


def files(call: Call, root: str, name: str) -> list[str]:
    known = registry.checkouts(call.registry(), "root = ?", root)
    view = checkouts.as_stored(call, known[0]) if known else None
    return view.defining(_qualified(name)) if view else []


def _qualified(typed: str) -> str:
    return typed.removesuffix("()").replace("::", ".")
