"""Splits C and C++ into tokens, and finds the names in those that no grammar will read."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

_COMMENT = r"//(?:\\\r?\n|[^\n])*+|/\*.*?(?:\*/|\Z)"
_STRING = r"""(?:u8|[uUL])?(?:"(?:\\\r?\n|\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
_RAW_STRING = r'(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{,16})\(.*?(?:\)(?P=fence)"|\Z)'
_CODE = rf"{_RAW_STRING}|{_STRING}|\d(?:'?[\w.])*+|[\w$]++|::|->|##|\.\.\.|[^\s\\]"
_DIRECTIVE = rf"^[ \t\ufeff]*+#(?:\\\r?\n|{_COMMENT}|{_STRING}|[^\n])*+"
_IN_FILE = re.compile(rf"(?P<comment>{_COMMENT})|{_DIRECTIVE}|{_CODE}", re.DOTALL | re.MULTILINE)
_IN_DIRECTIVE = re.compile(rf"(?P<comment>{_COMMENT})|{_CODE}", re.DOTALL)

QUALIFIERS = frozenset({"const", "volatile", "restrict", "noexcept", "override", "final"})
TAGS = frozenset({"class", "struct", "union", "enum"})
SPECIFIERS = frozenset(
    {"static", "extern", "inline", "virtual", "explicit", "friend", "constexpr", "typedef"}
    | {"mutable", "typename", "thread_local", "register"}
)
PRIMITIVES = frozenset(
    {"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool"}
    | {"auto"}
)
KEYWORDS = (QUALIFIERS | TAGS | SPECIFIERS | PRIMITIVES).union(
    {"if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "goto"},
    {"return", "sizeof", "defined", "template", "namespace", "using", "operator"},
    {"public", "protected", "private", "new", "delete", "throw"},
)


class Token(NamedTuple):
    text: str
    line: int
    is_spaced: bool = True  # white space or a comment precedes it

    @property
    def is_word(self) -> bool:
        return self.text.isidentifier()

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier() and self.text not in KEYWORDS


class LooseName(NamedTuple):
    """A name, with its `::` qualifiers, that stands outside the syntax tree."""

    line: int
    path: tuple[str, ...]
    is_member: bool  # it follows `.` or `->`
    is_called: bool


def tokens_of(text: str, directive_line: int = 0) -> Iterator[Token]:
    """A file's tokens, where each directive is one; or those of the directive on this line."""
    line, counted, end = directive_line or 1, 0, -1
    for found in (_IN_DIRECTIVE if directive_line else _IN_FILE).finditer(text):
        if not found["comment"]:
            start = found.start()
            line += text.count("\n", counted, start)
            yield Token(found[0].lstrip(" \t\ufeff") or " ", line, start != end)
            counted, end = start, found.end()


def source_of(tokens: Sequence[Token]) -> str:
    """Writes tokens out, each on its own line number."""
    parts, line = list[str](), 1
    for token in tokens:
        parts += "\n" * (token.line - line) or " " * token.is_spaced, token.text
        line = max(line, token.line) + token.text.count("\n")
    return "".join(parts) + "\n"


def loose_names(tokens: Sequence[Token], but: Collection[str] = ()) -> Iterator[LooseName]:
    """The names that tokens use, but for these and for those that they declare."""
    declared = set(but)
    texts = ["", *(token.text for token in tokens), ""]
    path: tuple[str, ...] = ()
    for token, before, after in zip(tokens, texts, texts[2:], strict=False):
        follows_type = before in PRIMITIVES or (before.isidentifier() and before not in KEYWORDS)
        if follows_type and after in (";", "=", "(", "[") and not token.text.isupper():
            declared.add(token.text)
        if token.is_name and token.text not in declared and "##" not in (before, after):
            path = (*path[-8:], token.text) if before == "::" else (token.text,)
            yield LooseName(token.line, path, before in (".", "->"), after == "(")
        elif token.text != "::":
            path = ()
