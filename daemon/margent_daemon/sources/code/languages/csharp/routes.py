"""ASP.NET's routes: a controller's attributes, and the calls of a minimal API."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from margent_daemon.sources.code.facts import Route
from margent_daemon.sources.code.lexical.annotations import (
    Annotated,
    Annotation,
    Constants,
    annotation_in,
    joined_path,
    named,
)
from margent_daemon.sources.code.lexical.grammar import part_of
from margent_daemon.sources.code.syntax import line_of, text_of

_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_ATTRIBUTES = {f"Http{verb}": verb.upper() for verb in _VERBS}
_CALLS = {f"Map{verb}": verb.upper() for verb in _VERBS}
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_LONGEST_CHAIN = 30


def routes_of(action: Annotated, constants: Constants) -> Iterator[Route]:
    def templates(annotations: Sequence[Annotation]) -> list[str]:
        return [constants.text(v) for one in annotations for v in one.values("", "template")[:1]]

    *_, controller, method = action.name.split(".")
    tokens = {
        "controller": controller.removesuffix("Controller"),
        "action": (*templates(named(action.own, "ActionName")), method.removesuffix("Async"))[0],
        "area": (*templates(named(action.around, "Area")), "[area]")[0],
    }
    prefixes = templates(named(action.around, "Route", "RoutePrefix"))
    verbs, plain = named(action.own, *_ATTRIBUTES), named(action.own, "Route")
    # A verb without a template applies to the method's `[Route]`s, or else to its class's.
    bare = [_ATTRIBUTES[one.name] for one in verbs if not templates([one])]
    bare += (verb.upper() for one in named(action.own, "AcceptVerbs") for verb in one.words(""))
    declared = [(_ATTRIBUTES[one.name], one) for one in verbs if templates([one])]
    declared += ((verb, one) for one in plain for verb in bare or ["ANY"])
    found = [(verb, path, one.line) for verb, one in declared for path in templates([one])]
    if prefixes and not plain and (bare or not verbs):
        found += ((verb, "", action.line) for verb in bare or ["ANY"])
    for verb, own, line in () if named(action.own, "NonAction") else found:
        for prefix in prefixes if prefixes and not own.startswith(("/", "~/")) else [""]:
            path = joined_path(prefix.removeprefix("~"), own.removeprefix("~"))
            yield Route(verb, _TOKEN.sub(lambda t: tokens[t[1].lower()], path), line, action.name)


class Endpoints:
    """Follows `MapGroup` through chains of calls and through variables, in the file's order."""

    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self._groups: dict[str, str] = {}

    def assign(self, variable: str, value: Node | None) -> None:
        if prefix := self._prefix(value):
            self._groups[variable] = prefix
        else:
            self._groups.pop(variable, None)

    def routes(self, call: Node) -> Iterator[Route]:
        receiver, word, arguments = _parts(call)
        if not word.startswith("Map") or len(arguments) < 2:
            return
        verbs = [_CALLS[word]] if word in _CALLS else []
        if word == "MapMethods":
            verbs = annotation_in(f"({text_of(arguments[1])})").words("")
        handler = part_of(arguments[-1], -1)
        is_named = handler and handler.type in ("identifier", "member_access_expression")
        for verb in verbs:
            path = joined_path(self._prefix(receiver), self._text(arguments[0]))
            line = line_of(arguments[0])
            yield Route(verb.upper(), path, line, text_of(handler) if is_named else None)

    def _prefix(self, value: Node | None) -> str:
        parts: list[str] = []
        for _ in range(_LONGEST_CHAIN):
            if value is None or value.type != "invocation_expression":
                break
            value, word, arguments = _parts(value)
            if word == "MapGroup" and arguments:
                parts.append(self._text(arguments[0]))
        if value and value.type == "identifier":
            parts.append(self._groups.get(text_of(value), ""))
        return joined_path(*reversed(parts)).removesuffix("/")

    def _text(self, argument: Node) -> str:
        values = annotation_in(f"({text_of(argument)})").values("", "pattern", "prefix")
        return self._constants.text(values[0]) if len(values) == 1 else "<?>"


def _parts(call: Node) -> tuple[Node | None, str, list[Node]]:
    """A call's receiver, its method's name and its arguments."""
    callee, listed = part_of(call, "function"), part_of(call, "arguments")
    if callee is None or listed is None or callee.type != "member_access_expression":
        return None, "", []
    arguments = [one for one in listed.named_children if one.type == "argument"]
    return part_of(callee, "expression"), text_of(part_of(callee, "name")), arguments
