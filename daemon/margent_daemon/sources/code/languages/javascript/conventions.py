"""What a file is because of where it lies: a test, or a route of Next, SvelteKit, Nuxt or Astro."""

import posixpath
import re
from collections.abc import Sequence

from margent_daemon.sources.code.facts import DEFAULT, HERE, Facts, Route, Table
from margent_daemon.sources.code.language import Tree
from margent_daemon.sources.code.languages.javascript.manifests import folders_above, has_framework

_TEST_FOLDERS = {"__tests__", "test", "tests", "spec", "e2e"}
_TEST_NAME = re.compile(r"[._-](?:test|spec|cy)(?:-d)?\.[cm]?[jt]sx?$")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ASTRO_VERBS = {verb: verb for verb in _VERBS} | {"ALL": "ANY"}
_ENDPOINT = re.compile(r"(?:^|/)(?:app/((?:.*/)?)route|routes/((?:.*/)?)\+server)\.[jt]sx?$")
_PAGE = re.compile(
    r"(?:^|/)(?:app/((?:.*/)?)page\.[jt]sx?|routes/((?:.*/)?)\+page(?:@.*)?\.svelte)$"
)
_ACTIONS = re.compile(r"(?:^|/)routes/((?:.*/)?)\+page\.server\.[jt]s$")
# Other React apps keep components in `pages` too, but name them with a capital.
_PAGES_ROUTER = re.compile(
    r"(?:^|/)pages/((?:[^A-Z_/][^/]*/)*[^A-Z_/][^/.]*(?:\.\.\.[^/.]*)?)\.[jt]sx?$"
)
_COMPONENT_PAGE = re.compile(
    r"(?:^|/)(?:src/pages/((?:[^_/][^/]*/)*[^_/][^/]*)\.astro|pages/(.*)\.vue)$"
)
_ASTRO_ENDPOINT = re.compile(r"(?:^|/)src/pages/((?:[^_/][^/]*/)*[^_/][^/]*)\.[jt]s$")
_NUXT_HANDLER = re.compile(
    rf"(?:^|/)server/(?:routes/|(?=api/))(.*?)(?:\.(?:{'|'.join(_VERBS).lower()}))?\.[jt]s$"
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
    """Whether a file's folder holds routes, which `pages` and `server` do only in some apps."""
    if route.router or any(other.search(file) for other in (_ENDPOINT, _PAGE, _ACTIONS)):
        return True
    if file.endswith(".vue") or _NUXT_HANDLER.search(file):
        framework = "nuxt"
    elif _ASTRO_ENDPOINT.search(file) and route.handler in _ASTRO_VERBS:
        framework = "astro"
    elif (found := _PAGES_ROUTER.search(file)) and not found[1].startswith("api/"):
        framework = "next"
    else:
        return True
    return any(has_framework(tree, folder, framework) for folder in folders_above(file))


def placed(file: str, facts: Facts) -> tuple[list[Route], list[Table]]:
    methods: dict[str, str] = {}
    if found := _ENDPOINT.search(file):
        methods = {verb: verb for verb in _VERBS} | {"fallback": "ANY"}
    elif found := _PAGE.search(file) or _COMPONENT_PAGE.search(file):
        methods = {DEFAULT: "GET"}
    elif found := _ACTIONS.search(file):
        methods = {"actions": "POST"}
    elif DEFAULT not in facts.exports and (found := _ASTRO_ENDPOINT.search(file)):
        methods = _ASTRO_VERBS
    elif found := _PAGES_ROUTER.search(file):
        methods = {DEFAULT: "ANY" if found[1].startswith("api/") else "GET"}
    elif found := _NUXT_HANDLER.search(file):
        methods = {DEFAULT: file[found.end(1) :].rpartition(".")[0][1:].upper() or "ANY"}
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
