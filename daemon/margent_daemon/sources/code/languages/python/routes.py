"""HTTP routes of Flask, FastAPI and Django, and where their routers are mounted."""

import ast
from collections.abc import Iterator

from margent_daemon.sources.code.facts import Mount, Route
from margent_daemon.sources.code.languages.python import django_urls
from margent_daemon.sources.code.languages.python.literals import (
    argument,
    called,
    chain_of,
    handler_of,
    last_name,
    string,
    strings,
)
from margent_daemon.sources.code.languages.python.names import Names
from margent_daemon.sources.code.languages.python.statements import Statements

_VERBS = {"get", "post", "put", "patch", "delete", "head", "options", "trace", "websocket"}
_GENERAL = {"route", "api_route"}
_ADDERS = {"add_url_rule": 2, "add_api_route": 1, "add_route": 1}  # the handler's position
_ROUTERS = {"APIRouter", "Blueprint"}
_MOUNTS = {"include_router", "register_blueprint"}
_PREFIX = ("prefix", "url_prefix")


def routes_in(walk: Statements) -> list[Route]:
    declared = [
        (decorator, name)
        for function, name in walk.decorated
        for decorator in function.decorator_list
        if isinstance(decorator, ast.Call) and called(decorator) in _VERBS | _GENERAL
    ]
    calls = [each.value for each in walk.simple if isinstance(each.value, ast.Call)]
    for call in calls:
        if position := _ADDERS.get(last_name(call.func)):
            declared.append((call, handler_of(argument(call, position, "view_func", "endpoint"))))
    routers = _Routers(walk) if declared else None
    found = [route for call, name in declared if routers for route in routers.routes(call, name)]
    found += [route for route, _ in django_urls.patterns_in(walk)]
    return sorted(found, key=lambda route: route.line)


def mounts_in(walk: Statements, naming: Names) -> list[Mount]:
    calls = [each.value for each in walk.simple if called(each.value) in _MOUNTS]
    if not calls:
        return []
    routers = _Routers(walk)
    # Each with its own scope, since an application's factory imports its routers itself.
    mentions = {(each.chain, lines[0]): each for each, _, lines in walk.mentions}
    mounts = []
    for call in calls:
        match call:
            case ast.Call(ast.Attribute(parent, verb), [child, *_]):
                mention = mentions.get((chain_of(child), child.lineno))
                prefix = routers.text(argument(call, None, *_PREFIX)) or ""
                replaces = bool(prefix) and verb == "register_blueprint"
                mounts += [
                    Mount(name, Route("ANY", outer + prefix, call.lineno, None, top), replaces)
                    for name in (naming.names(mention) if mention else ())
                    if name.root >= 0
                    for outer, top in routers.prefixes(last_name(parent), ())
                ]
    return mounts


class _Routers:
    def __init__(self, walk: Statements) -> None:
        self._own: dict[str, str] = {}
        self._mounts: dict[str, list[tuple[str, str]]] = {}
        self._constants: dict[str, str] = {}
        for statement in walk.simple:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if isinstance(value, ast.Call) and called(value) in _ROUTERS:
                        self._own[name] = self.text(argument(value, None, *_PREFIX)) or ""
                    elif text := self.text(value):
                        self._constants[name] = text
                case ast.Expr(ast.Call(ast.Attribute(parent, verb), [ast.Name(child), *_]) as call):
                    if verb in _MOUNTS:
                        prefix = self.text(argument(call, None, *_PREFIX)) or ""
                        if prefix and verb == "register_blueprint":  # Flask replaces, FastAPI adds
                            self._own[child] = ""
                        self._mounts.setdefault(child, []).append((last_name(parent), prefix))

    def routes(self, call: ast.Call, handler: str) -> Iterator[Route]:
        path = self.text(argument(call, 0, "path", "rule"))
        if path is None or path[:1] not in "/" or not isinstance(call.func, ast.Attribute):
            return
        verb = call.func.attr
        methods = [verb] if verb in _VERBS else strings(argument(call, None, "methods")) or ["GET"]
        for prefix, top in self.prefixes(last_name(call.func.value), ()):
            for method in methods:
                yield Route(method.upper(), prefix + path, call.lineno, handler or None, top)

    def prefixes(self, router: str, within: tuple[str, ...]) -> list[tuple[str, tuple[str, str]]]:
        """Lists a router's prefixes, each with this file's outermost router and its own."""
        own = self._own.get(router, "").rstrip("/")
        return [
            (outer + prefix.rstrip("/") + own, top)
            for parent, prefix in self._mounts.get(router, [])
            if parent not in within
            for outer, top in self.prefixes(parent, (*within, router))
        ] or [(own, (router, own))]

    def text(self, node: ast.expr | None) -> str | None:
        match node:
            case ast.Name(name):
                return self._constants.get(name)
            case ast.FormattedValue(value):
                return self.text(value)
            case ast.JoinedStr(parts):
                texts = [self.text(part) for part in parts]
                return None if None in texts else "".join(filter(None, texts))[:500]
        return string(node)
