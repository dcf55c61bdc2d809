"""Python, read with the interpreter's own parser, which is the quickest one."""

import posixpath
import re
from collections.abc import Sequence

from margent_daemon.sources.code.facts import Facts, Route, Table
from margent_daemon.sources.code.language import Language, Resolver, Tree, stem_of

APP = "{app}"  # in a table's name, the Django app in which the file lies

_CONFTEST = "conftest.py"
_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests)\.py$|^test\.py$")


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.python.reader import facts_of

    return facts_of(text)


def _resolver(tree: Tree) -> Resolver:
    from margent_daemon.sources.code.languages.python.modules import Modules

    return Modules(tree)


def _tests_for(file: str, tree: Tree) -> Sequence[str]:
    """Finds the tests with the fitting name whose folders are most like the source's."""
    *folders, stem = posixpath.splitext(file)[0].removesuffix("/__init__").split("/")
    name = re.sub(r"[*?[]", r"[\g<0>]", stem.strip("_"))
    named = [*tree.named(f"test_{name}.py"), *tree.named(f"{name}_test.py")]
    likeness = {test: len(set(folders) & set(test.split("/"))) for test in named}
    best = max(likeness.values(), default=0)
    beside = posixpath.join(posixpath.dirname(file), "tests.py")
    found = [test for test in named if likeness[test] == best] + (
        [beside] if tree.has(beside) else []
    )
    return [test for test in found if test != file]


def _clues(file: str, _tree: Tree) -> Sequence[str] | None:
    """Returns what an import of a file spells. A package's own file may change any."""
    return None if (stem := stem_of(file)) == "__init__" else [stem]


def _conftests(file: str, tree: Tree) -> Sequence[str]:
    above = (one for one in tree.named(_CONFTEST) if file.startswith(one.removesuffix(_CONFTEST)))
    return sorted((one for one in above if one != file), key=len, reverse=True)


def _placed(file: str, facts: Facts) -> tuple[list[Route], list[Table]]:
    app = re.sub(r"(/(models|migrations)/.*|/?[^/]*)$", "", file, count=1).rpartition("/")[2]
    prefix = f"{app}_" if app else ""
    tables = [
        Table(t.name.replace(APP, prefix), t.line, t.columns, t.model, t.action)
        for t in facts.tables
    ]
    return facts.routes, tables


LANGUAGE = Language(
    name="python",
    family="python",
    suffixes=(".py", ".pyi"),
    manifests=("pyproject.toml", "setup.cfg", "setup.py"),
    parse=_parse,
    resolver=_resolver,
    is_test=lambda file: bool(_TEST.search(file)),
    tests_for=_tests_for,
    placed=_placed,
    clues=_clues,
    providers=_conftests,
)
