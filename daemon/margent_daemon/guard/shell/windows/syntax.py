"""A PowerShell script's syntax tree."""

import functools
import re
from typing import TYPE_CHECKING

from margent_daemon.guard.shell.collector import PastLimit
from margent_daemon.guard.shell.expansion import LONGEST_CHARS

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_MOST_UNCLOSED = 500
_ASCII_ONLY = bytes(range(128)) + b"x" * 128
_DASHES = re.compile(r"(?<=\s)[\u2013\u2014](?=[A-Za-z])")  # PowerShell takes them for `-`
# The grammar fails on these arguments of native programs: `-`, `--`, `-o=a`, `-d,` and `stash@{0}`.
_NATIVE = re.compile(
    rb"(?<=\s)--(?![$%])|(?<=\s)-(?=[A-Za-z][\w.:-]{0,40}[=,]| ?[\n|;)&>]| -[A-Za-z-]| 2>)"
    rb"|[@^]\{[\w. -]{1,40}\}"
)
_DEFAULT_CASE = re.compile(rb"(?i)(?<=\} )default(?= ?\{)")  # on the line of another case
_IN_BACKGROUND = re.compile(rb"(?<= )&(?= {0,9}\n)")
_UNSURE = re.compile(r"(?!empty)\w+_statement|(?:assignment|script_block)_expression|argument_list")


def tree_of(script: str) -> "Node":
    from tree_sitter import Parser

    if len(script) > LONGEST_CHARS:
        raise PastLimit(f"it is longer than {LONGEST_CHARS:,} characters")
    if any(script.count(a) - script.count(b) > _MOST_UNCLOSED for a, b in ("()", "[]", "{}")):
        raise PastLimit(f"more than {_MOST_UNCLOSED} brackets are never closed")
    real = (_DASHES.sub("-", script.replace("\r\n", "\n")) + "\n").encode(errors="replace")
    # It parses a stand-in of the same length. The nodes then read their text from the real one.
    plain = _NATIVE.sub(lambda found: b"x" * len(found[0]), real.translate(_ASCII_ONLY))
    source = bytearray(_IN_BACKGROUND.sub(b";", _DEFAULT_CASE.sub(b"1111111", plain)))
    tree = Parser(_grammar()).parse(source)
    source[:] = real
    return tree.root_node


def has_error(root: "Node") -> bool:
    """Whether some text was not understood. The grammar also misses a `;` after a `switch` case."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            return True
        waiting += [child for child in node.children if child.has_error]
    return False


def is_plain(root: "Node") -> bool:
    """Whether a line only runs commands, each at most once and in order."""
    waiting = [root]
    while waiting:
        if _UNSURE.fullmatch((node := waiting.pop()).type):
            return False
        waiting += node.named_children
    return not root.has_error


def is_powershell(script: str) -> bool:
    """Whether the text reads as PowerShell, or is too large to tell."""
    try:
        return not has_error(tree_of(script))
    except PastLimit:
        return True


@functools.cache
def _grammar() -> "Language":
    import tree_sitter_pwsh
    from tree_sitter import Language

    return Language(tree_sitter_pwsh.language())
