"""How C and C++ projects name their files and their tests."""

import posixpath
import re
from collections.abc import Sequence

from margent_daemon.sources.code.language import Tree
from margent_daemon.sources.code.lexical.layout import tests_named

CPP_SOURCES = (".cc", ".cpp", ".cxx", ".c++")
CPP_HEADERS = (".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp")

_TEST = re.compile(
    r"(^|/)(unit_?)?(tests?|testsuite)/|(^|/)(tests?|tst)[-_.][^/]*$"
    r"|([-_.](unit)?tests?|[a-z\d]Tests?)\.[\w+]+$"
)
_BESIDE = ("{}[-_.]test", "{}[-_]tests", "{}_unittest", "{}Test", "{}Tests", "test[-_]{}", "tst_{}")


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    """The tests named after a source or a header: of several, those nearest to it."""
    named = tests_named(file, tree, [f"{pattern}.c*" for pattern in (*_BESIDE, "{}")])
    shared = {
        test: len(posixpath.commonpath([file, test]))
        for test in named
        if test != file and is_test(test) and test.endswith((".c", *CPP_SOURCES))
    }
    nearest = max(shared.values(), default=0)
    return [test for test, length in shared.items() if length == nearest]
