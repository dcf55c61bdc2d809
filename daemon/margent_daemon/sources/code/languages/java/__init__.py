"""Java: a class is found by the package that its file declares, whatever builds it."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.java.packages import (
    MANIFESTS,
    Packages,
    clues,
    is_test,
    tests_for,
)


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.java.reader import JavaReader

    return JavaReader().read(text)


LANGUAGE = Language(
    "java", "java", (".java",), MANIFESTS, _parse, Packages, is_test, tests_for, clues=clues
)
