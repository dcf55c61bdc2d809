"""Go: a package is a folder, found through go.mod."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.go.modules import Modules, clues, is_test, tests_for


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.go.reader import GoReader

    return GoReader().read(text)


LANGUAGE = Language(
    "go", "go", (".go",), ("go.mod",), _parse, Modules, is_test, tests_for, clues=clues
)
