"""What a file is because of where it lies: a test, or a route of Next or SvelteKit."""

import posixpath
import re
from collections.abc import Sequence

from margent_daemon.sources.code.facts import DEFAULT, HERE, Facts, Route, Table
from margent_daemon.sources.code.language import Tree

_TEST_FOLDERS = {"__tests__", "test", "tests", "spec", "e2e"}
_TEST_NAME = re.compile(r"[._-](?:test|spec|cy)(?:-d)?\.[cm]?[jt]sx?$")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ENDPOINT = re.compile(r"(?:^|/)(?:app/((?:.*/)?)route|routes/((?:.*/)?)\+server)\.[jt]sx?$")
_PAGE = re.compile(
    r"(?:^|/)(?:app/((?:.*/)?)page\.[jt]sx?|routes/((?:.*/)?)\+page(?:@.*)?\.svelte)$"
)
_ACTIONS = re.compile(r"(?:^|/)routes/((?:.*/)?)\+page\.server\.[jt]s$")
# Other React apps keep components in `pages` too, but name them with a capital.
_PAGES_ROUTER = re.compile(
    r"(?:^|/)pages/((?:[^A-Z_/][^/]*/)*[^A-Z_/][^/.]*(?:\.\.\.[^/.]*)?)\.[jt]sx?$"
)


def is_test(file: str) -> bool:
    return bool(_TEST_NAME.search(file)) or not _TEST_FOLDERS.isdisjoint(file.split("/")[:-1])


def _subject(file: str) -> str:
    name = posixpath.basename(file)
    return _TEST_NAME.sub("", name) if _TEST_NAME.search(name) else posixpath.splitext(name)[0]


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    """Finds the tests named after a file whose folders have most in common with its own."""
    subject, folders = _subject(file), set(file.split("/")[:-1])
    named = [
        test
        for test in tree.named(re.sub(r"[][*?]", "?", subject) + "*")
        if test != file and test.endswith(("js", "ts", "jsx", "tsx"))
        if is_test(test) and _subject(test) == subject
    ]
    distance = {
        test: len((folders ^ set(test.split("/")[:-1])) - _TEST_FOLDERS - {"src", "lib"})
        for test in named
    }
    nearest = 0 if subject == "index" else min(distance.values(), default=0)
    return [test for test in named if distance[test] == nearest]


def is_served(file: str, route: Route, tree: Tree) -> bool:
    """Whether a file's folder holds routes, which `pages` does only in a Next app."""
    found = _PAGES_ROUTER.search(file)
    if route.router or not found or found[1].startswith("api/"):
        return True
    if any(other.search(file) for other in (_ENDPOINT, _PAGE, _ACTIONS)):
        return True
    steps = file.split("/")
    folders = ["".join(f"{step}/" for step in steps[:depth]) for depth in range(len(steps))]
    return any(
        '"next"' in (tree.manifest(f"{folder}package.json") or "")
        or any(tree.has(f"{folder}next.config.{suffix}") for suffix in ("js", "mjs", "ts"))
        for folder in folders
    )


def placed(file: str, facts: Facts) -> tuple[list[Route], list[Table]]:
    methods: dict[str, str] = {}
    if found := _ENDPOINT.search(file):
        methods = {verb: verb for verb in _VERBS} | {"fallback": "ANY"}
    elif found := _PAGE.search(file):
        methods = {DEFAULT: "GET"}
    elif found := _ACTIONS.search(file):
        methods = {"actions": "POST"}
    elif found := _PAGES_ROUTER.search(file):
        methods = {DEFAULT: "ANY" if found[1].startswith("api/") else "GET"}
    if not found:
        return facts.routes, facts.tables
    # Groups such as `(shop)` and slots such as `@modal` are no part of the address.
    steps = [step for step in found[found.lastindex or 1].split("/") if step[:1] not in "(@"]
    path = "/" + "/".join(steps[:-1] if steps[-1:] == ["index"] else steps)
    lines = {definition.name: definition.line for definition in facts.definitions}
    routes = list(facts.routes)
    for export, method in methods.items():
        if name := facts.exports.get(export):
            handler = ".".join(name.path) if name.root == HERE else export
            routes.append(Route(method, path, lines.get(handler, 1), handler))
    return routes, facts.tables
