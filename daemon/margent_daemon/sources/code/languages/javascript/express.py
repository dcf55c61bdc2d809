"""Routes that are registered by calls, as Express's are."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from margent_daemon.sources.code.facts import Mount, Name, Route
from margent_daemon.sources.code.languages.javascript.nodes import arguments, field_text, string_of
from margent_daemon.sources.code.syntax import line_of, text_of

_METHODS = {verb: verb.upper() for verb in ("get", "post", "put", "patch", "delete", "head")}
_METHODS |= {"options": "OPTIONS", "all": "ANY"}
_MAKERS = re.compile(r"express|(?:express\.)?Router|require\(.express.\)(?:\.Router)?")
# A router that is passed in is known only by what it is called. `api.get` may be a client's.
_ROUTER_NAMES = re.compile(r"(?:this\.)?(?:app|server|\w*[rR]outer)")


def routes_in(
    calls: Sequence[Node], name_of: Callable[[Node], Name | None]
) -> tuple[list[Route], list[Mount]]:
    """Finds a file's routes, and the other files' routers that are mounted in it."""
    routers: set[str] = set()
    mounts: dict[str, tuple[str, str]] = {}
    found: list[tuple[str, str, str, int, str | None]] = []
    imported: list[tuple[Name, str, str, int]] = []
    chains: dict[int, tuple[str, str | None]] = {}  # by a call's id: its router, and its `route`
    for call in calls:
        callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        if callee is None:
            continue
        if callee.end_byte - callee.start_byte < 40 and _MAKERS.fullmatch(text_of(callee)):
            routers.add(field_text(call.parent or call, "name"))
        verb, receiver = field_text(callee, "property"), callee.child_by_field_name("object")
        if receiver is None or (verb not in _METHODS and verb not in ("use", "route")):
            continue
        router, fixed = chains.get(receiver.id) or (text_of(receiver), None)
        if not (given := arguments(call)) or not (
            router in routers or _ROUTER_NAMES.fullmatch(router)
        ):
            continue
        path = fixed or string_of(given[0])
        chains[call.id] = (router, path if verb == "route" else fixed)
        if verb == "use":
            mounts[text_of(given[-1])] = (router, path or "")
            names = (name for name in map(name_of, given) if name and name.root >= 0)
            imported += [(name, router, path or "/", line_of(call)) for name in names]
        elif verb in _METHODS and path and path[0] in "/*" and (fixed or len(given) > 1):
            is_named = given[-1].type in ("identifier", "member_expression")
            handler = text_of(given[-1]) if is_named else field_text(given[-1], "name") or None
            found.append((router, _METHODS[verb], path, line_of(callee.children[-1]), handler))
    return [_route(mounts, *each) for each in found], [
        Mount(name, _route(mounts, router, "ANY", path, line, None), drops_last_slash=True)
        for name, router, path, line in imported
    ]


def _route(
    mounts: dict[str, tuple[str, str]],
    router: str,
    method: str,
    path: str,
    line: int,
    handler: str | None,
) -> Route:
    seen = set()
    while router in mounts and router not in seen:
        seen.add(router)
        router, prefix = mounts[router]
        path = (prefix.rstrip("/") + path).rstrip("/") or "/"
    return Route(method, path, line, handler, (router, ""))
