"""Routes that are declared by decorators, as NestJS's are."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import Route
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.syntax import line_of, text_of

_METHODS = {verb: verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete", "Head")}
_METHODS |= {"Options": "OPTIONS", "Search": "SEARCH", "All": "ANY", "Sse": "GET"}


def controller_routes(classes: Iterable[Node]) -> Iterator[Route]:
    for node in classes:
        prefixes = [
            prefix
            for name, call in nodes.decorators(node)
            if name in ("Controller", "JsonController")
            for prefix in _paths(call)
        ]
        owner = nodes.field_text(node, "name")
        for member in nodes.parts(node.child_by_field_name("body")) if prefixes else ():
            if member.type != "decorator":
                yield from _routes(member, owner, prefixes)


def _routes(member: Node, owner: str, prefixes: list[str]) -> Iterator[Route]:
    handler = f"{owner}.{nodes.field_text(member, 'name')}"
    for name, call in nodes.decorators(member):
        for path in _paths(call) if name in _METHODS else ():
            for prefix in prefixes:
                whole = "/" + "/".join(filter(None, (prefix.strip("/"), path.strip("/"))))
                yield Route(_METHODS[name], whole, line_of(call), handler, (owner, ""))


def _paths(call: Node) -> list[str]:
    """Reads `"a"`, `["a", "b"]` or `{path: ...}`. A constant is shown as `<Its.name>`."""
    given = next(iter(nodes.arguments(call)), None)
    if given and given.type == "object":
        given = nodes.entries(given).get("path")
    if given is None:
        return [""]
    paths = nodes.parts(given) if given.type == "array" else [given]
    return [
        f"<{' '.join(text_of(path).split())}>" if (text := nodes.string_of(path)) is None else text
        for path in paths
    ]
