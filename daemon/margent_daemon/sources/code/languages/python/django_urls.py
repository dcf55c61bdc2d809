"""Django's `urlpatterns`, and the other files' that they include."""

import ast
from collections.abc import Iterator

from margent_daemon.sources.code.facts import FREE, Mount, Name, Route
from margent_daemon.sources.code.languages.python.literals import (
    argument,
    called,
    chain_of,
    handler_of,
    items,
    last_name,
    string,
)
from margent_daemon.sources.code.languages.python.names import Names
from margent_daemon.sources.code.languages.python.statements import Statements

_PATTERNS = "urlpatterns"
_MAKERS = {"path", "re_path", "url"}

Pattern = tuple[Route, ast.expr | None]  # with what it includes


def patterns_in(walk: Statements) -> Iterator[Pattern]:
    if any(each.module.startswith(("django.urls", "django.conf.urls")) for each in walk.imports):
        for statement in walk.simple:
            target = getattr(statement, "target", None) or getattr(statement, "targets", [None])[0]
            if (variable := last_name(target)).endswith(_PATTERNS):
                yield from _patterns(statement.value, "/", variable)


def mounts_in(walk: Statements, naming: Names) -> Iterator[Mount]:
    including = [(route, included) for route, included in patterns_in(walk) if included]
    if not including:
        return
    mentions = {(each.chain, lines[0]): each for each, _, lines in walk.mentions}
    for route, included in including:
        if module := string(included):
            yield Mount(Name(FREE, (_PATTERNS,)), route, module=module)
        elif mention := mentions.get((chain_of(included), included.lineno)):
            for name in naming.names(mention):
                is_list = mention.chain[-1].endswith(_PATTERNS)
                yield Mount(name if is_list else Name(name.root, (*name.path, _PATTERNS)), route)


def _patterns(node: ast.expr | None, prefix: str, variable: str) -> Iterator[Pattern]:
    if isinstance(node, ast.BinOp):
        yield from _patterns(node.left, prefix, variable)
        yield from _patterns(node.right, prefix, variable)
    elif isinstance(node, ast.Call) and called(node) in _MAKERS:
        if (path := string(argument(node, 0, "route"))) is None:
            return
        path = prefix + path.removeprefix("^").removesuffix("$")
        view = argument(node, 1, "view")
        included = None
        if isinstance(view, ast.Call) and called(view) == "include":
            included = argument(view, 0)
        if isinstance(included, ast.Tuple) and included.elts:  # with the app's name
            included = included.elts[0]
        if isinstance(included, ast.List):
            yield from _patterns(included, path, variable)
        else:
            handler = string(included) or handler_of(view) or None
            yield Route("ANY", path, node.lineno, handler, (variable, "")), included
    else:
        for item in node.args if isinstance(node, ast.Call) else items(node):
            yield from _patterns(item, prefix, variable)
