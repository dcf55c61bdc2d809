"""The fixtures that functions offer to pytest, and ask of it."""

import ast
from collections.abc import Iterator

from margent_daemon.sources.code.facts import AUTOUSE
from margent_daemon.sources.code.languages.python.literals import (
    argument,
    called,
    last_name,
    string,
    strings,
)

Function = ast.FunctionDef | ast.AsyncFunctionDef


def provided_by(node: Function) -> tuple[str, ...]:
    """The names by which tests get a fixture. Any other function has none."""
    for decorator in node.decorator_list:
        if last_name(_uncalled(decorator)) in ("fixture", "yield_fixture"):
            if not isinstance(decorator, ast.Call):
                return (node.name,)
            name = string(argument(decorator, None, "name")) or node.name
            autouse = argument(decorator, None, "autouse")
            return (name, AUTOUSE) if autouse and getattr(autouse, "value", True) else (name,)
    return ()


def requests_of(node: Function, owner: ast.ClassDef | None) -> list[ast.arg]:
    """The parameters of a test or fixture for which pytest looks for a fixture."""
    given = node.args
    required = given.args[: max(len(given.args) - len(given.defaults), 0)]
    required += [
        one for one, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not default
    ]
    marks = [*node.decorator_list, *(owner.decorator_list if owner else ())]
    others = {"self", "cls", *(name for mark in marks for name in _parametrized(mark))}
    return [one for one in required if one.arg not in others]


def result_of(fixture: Function) -> ast.expr | None:
    """What a fixture returns or yields, if it does so in one place."""
    ends = [node for node in ast.walk(fixture) if isinstance(node, ast.Return | ast.Yield)]
    return ends[0].value if len(ends) == 1 else None


def _parametrized(mark: ast.expr) -> Iterator[str]:
    if isinstance(mark, ast.Call) and called(mark) == "parametrize":
        listed, indirect = argument(mark, 0, "argnames"), argument(mark, 2, "indirect")
        if getattr(indirect, "value", None) is not True:
            names = strings(listed) or (string(listed) or "").replace(",", " ").split()
            yield from (name for name in names if name not in strings(indirect))


def _uncalled(decorator: ast.expr) -> ast.expr:
    return decorator.func if isinstance(decorator, ast.Call) else decorator
