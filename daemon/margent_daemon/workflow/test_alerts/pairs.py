"""Which files are sources that call for tests, and which tests each one has."""

import collections
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence

from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import FREE, Import
from margent_daemon.sources.code.graph.resolution import Resolution
from margent_daemon.sources.code.graph.symbols import Symbol
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.view import View
from margent_daemon.text import globs, lazy_regex
from margent_daemon.workflow.test_alerts.comments import LANGUAGES

# What supports tests is neither a test nor a source.
_SUPPORT = lazy_regex.regex(
    r"(?:^|/)(?:tests?|__mocks__|__fixtures__|testdata|fixtures)/|(?:^|/)conftest\.py$"
)
# Nobody expects tests of these. One that has some is still paired with them.
_EXEMPT = lazy_regex.regex(
    r"""^(?:docs?|examples?|samples?|scripts|tools|benchmarks?|benches)/
    | (?:^|/)(?:migrations|\.[^/]+)/ | (?:^|/)alembic/
    | (?:^|/)(?:setup|manage|noxfile|__main__)\.py$ | (?:^|/)build\.rs$
    | \.(?:config|stories|d)\.[cm]?[jt]sx?$ | \.pyi$""",
    re.VERBOSE,
)
_BEHAVIOUR = {"function", "method", "constructor", "component", "macro"}


class _Alone(Scanned):
    """One project without the others, which hold none of its sources."""

    def locate(self, file: str, imported: Import) -> Sequence[Symbol]:
        return [Symbol(self, *target) for target in self.view.resolver(file).locate(file, imported)]


class Pairs:
    def __init__(
        self, call: Call, view: View, tracked: Collection[str], ignore: Sequence[str]
    ) -> None:
        self._view = view
        self._code = _Alone(Projects(call), view, is_own=True)
        self._resolution = Resolution()
        self._imports = collections.defaultdict[str, list[str]](list)
        for importer, imported in view.edges():
            self._imports[importer].append(imported)
        known = {f: one for f in view.files if (one := language_of(f)) and one.name in LANGUAGES}
        tests = [file for file, language in known.items() if language.is_test(file)]
        users = collections.defaultdict[str, list[str]](list)
        for test in tests:
            call.end_if_cancelled()
            for file in self._used_by(test):
                users[file].append(test)
        named = {
            file: language.tests_for(file, view.tree)
            for file, language in known.items()
            if file in tracked and not (language.is_test(file) or _SUPPORT.search(file))
        }
        self.named = _without_namesakes(named, users)
        self.tests: dict[str, list[str]] = {  # by source; those named after it come first
            file: list(dict.fromkeys([*own, *users[file]]))
            for file, own in self.named.items()
            if not globs.matches(ignore, file)
        }
        helpers = [file for file in known if _SUPPORT.search(file)]
        tested = [file for file in known if users[file] or self.tests.get(file)]
        self.reached = self._reached_from([*helpers, *tested])

    def calls_for_tests(self, file: str) -> bool:
        """Whether a source has more than constants, types and re-exports."""
        return not _EXEMPT.search(file) and any(
            definition.kind in _BEHAVIOUR for definition in self._view.facts(file).definitions
        )

    def _used_by(self, test: str) -> set[str]:
        """What it imports, what that re-exports to it, and what it uses of its own package."""
        module, facts = Symbol(self._code, test, None), self._view.facts(test)
        meanings = [self._resolution.imported(module, at) for at in range(len(facts.imports))]
        modules = {at for at, found in enumerate(meanings) if any(not one.name for one in found)}
        for name in {use.name for use in facts.uses if use.name.root in (FREE, *modules)}:
            meanings += self._resolution.steps(module, name)
        return {symbol.file for found in meanings for symbol in found} | {*self._imports[test]}

    def _reached_from(self, files: list[str]) -> set[str]:
        reached = set(files)
        while files:
            more = set(self._imports[files.pop()]) - reached
            reached |= more
            files += more
        return reached


def _without_namesakes(
    named: Mapping[str, Sequence[str]], users: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """Of sources with one name, keeps those that a test imports, or else the nearest."""

    def claim(file: str, test: str) -> tuple[bool, int]:
        return test in users[file], len(set(file.split("/")[:-1]) & set(test.split("/")))

    best: dict[tuple[str, str], tuple[bool, int]] = {}
    for file, tests in named.items():
        for test in tests:
            key = posixpath.basename(file), test
            best[key] = max(claim(file, test), best.get(key, (False, 0)))
    return {
        file: [test for test in tests if claim(file, test) == best[posixpath.basename(file), test]]
        for file, tests in named.items()
    }
