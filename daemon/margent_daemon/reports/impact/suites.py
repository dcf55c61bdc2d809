"""Telling a file of tests from the helpers, fixtures and set-up that lie among them."""

import re

from margent_daemon.sources.code.queries.projects import Scanned

_DATA_FOLDER = re.compile(r"(?:^|/)(?:__fixtures__|__mocks__|testdata)/")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_SCRIPT_TEST_NAME = re.compile(r"[._-](?:test|spec|cy)(?:-d)?\.\w+$")
_SCRIPT_HELPER = re.compile(r"(?i)(?:^|/)(?:fixtures?|helpers?|support)/|setup[^/]*$")
_SCRIPT_CHECK = re.compile(r"\b(?:describe|it|test|suite|expect\w*|assert)(?:\.\w+){0,3}[(<`]")
# A test's declaration, or a class that inherits tests.
_JVM = r"@(?:\w+\.)*\w*(?:Test\w*|Theory|Property|RunWith|Suite)\b|(?:extends|:) \w*(?:Test|Spec)"
_DECLARATIONS = {
    suffix: re.compile(pattern)
    for suffix, pattern in {
        "py": r"def test|def load_tests|class (?:\w+\([^)]{0,200})?Test|\n(?:test_|Test)\w+ =",
        "go": r"func (?:\([^)]{0,80}\) )?(?:Test(?!Main\()|Benchmark|Fuzz|Example)|\bDescribe\w*\(",
        "rs": r"#\[[\w:]*(?:test|quickcheck)|\b\w*test\w*! ?[({]",
        "java": _JVM,
        "kt": _JVM,
        "cs": r"[\[,] ?(?:\w+\.)*\w*(?:Test|Fact|Theory)\w*[\](,]|: \w*Tests?(?:Base)?\b",
    }.items()
}
_ANY_DECLARATION = re.compile(r"TEST\w*\(|SCENARIO\(|\bmain ?\(|\btest\w* ?\(")


def holds_tests(scanned: Scanned, file: str, text: str) -> bool:
    """Whether a file that is named or placed as a test has any to run."""
    if _DATA_FOLDER.search(file):
        return False
    if not _SCRIPT.search(file):
        return bool(_DECLARATIONS.get(file.rpartition(".")[2], _ANY_DECLARATION).search(text))
    if _SCRIPT_TEST_NAME.search(file):  # it may only call a shared suite, or only check types
        return bool(text.strip())
    is_helper = _SCRIPT_HELPER.search(file) or scanned.importers(file)
    return not is_helper and bool(_SCRIPT_CHECK.search(text))
