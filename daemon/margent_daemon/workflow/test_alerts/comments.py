"""A source's fingerprint: a digest of what is left without comments and blank space.

An audit compares thousands of old versions, so this only tells strings and comments from the rest,
where a grammar would build each one's tree. Every pattern ends at its line's or the file's end.
"""

import functools
import hashlib
import re
from typing import NamedTuple

from margent_daemon.sources.code.discovery import language_of
from margent_daemon.text.decoder import text_of


def _quoted(mark: str, *, spans_lines: bool = False) -> str:
    breaks = "" if spans_lines else r"\n"
    return rf"{mark}(?:[^{mark}\\{breaks}]++|\\.)*+{mark}?"


def _tripled(mark: str) -> str:
    return rf"{mark * 3}(?:[^{mark}\\]++|\\.|{mark}(?!{mark * 2}))*+(?:{mark * 3})?"


_LINE, _BLOCK = r"//[^\n]*", r"/\*.*?(?:\*/|\Z)"
_SHORT = [_quoted('"'), _quoted("'")]
# A slash after one of these signs starts a regular expression, since it cannot divide.
_REGEX = r"/(?:(?<=[(=,:!&|?\[]/)|(?<=[=,:&|?>] /)|(?<=return /))(?![/*])(?:[^/\\\n]++|\\.)*+/?"
_URL = r"://[^\s<\"'`]*\.[^\s<\"'`]*"  # in markup's text
_RUST = [r'r#+".*?(?:"#+|\Z)', _quoted('"', spans_lines=True), r"'(?:\\.[^'\n]{,8}|[^'\\])'"]
_C = [r'"(?<=R")\w{,16}\(.*?(?:\)\w{,16}"|\Z)', *_SHORT]
_SCRIPT = [*_SHORT, _quoted("`", spans_lines=True), _REGEX, _URL]

# By language: what is kept as it is, and what is a comment.
_SYNTAX: dict[str, tuple[list[str], list[str]]] = {
    "python": ([_tripled('"'), _tripled("'"), *_SHORT], [r"#[^\n]*"]),
    "javascript": (_SCRIPT, [r"\{/\*[^*]*\*/\}", _LINE, _BLOCK]),
    "typescript": (_SCRIPT, [r"\{/\*[^*]*\*/\}", _LINE, _BLOCK]),
    **dict.fromkeys(("svelte", "vue", "astro"), (_SCRIPT, [_LINE, _BLOCK, r"<!--.*?(?:-->|\Z)"])),
    "go": ([*_SHORT, r"`[^`]*`?", r"//go:[^\n]*"], [_LINE, _BLOCK]),
    "java": ([_tripled('"'), *_SHORT], [_LINE, _BLOCK]),
    "kotlin": ([r'""".*?(?:"""|\Z)', *_SHORT], [_LINE, _BLOCK]),
    "csharp": ([r'""".*?(?:"""|\Z)', r'@\$?"(?:[^"]++|"")*+"?', *_SHORT], [_LINE, _BLOCK]),
    "c": (_C, [_LINE, _BLOCK]),
    "cpp": (_C, [_LINE, _BLOCK]),
    "rust": (_RUST, [_LINE, _BLOCK]),
}
_OPENING = r"""(?=["'`/#{<:@r])"""  # only for speed
LANGUAGES = frozenset(_SYNTAX)
_INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{")
_PLACE = "\0"  # of a string, while the code around it is tidied


class Fingerprint(NamedTuple):
    code: str
    inline_tests: str = ""


def fingerprint(file: str, data: bytes) -> Fingerprint:
    language = language_of(file)
    assert language, file
    text = text_of(data)
    if language.name == "rust" and (tests := _INLINE_TESTS.search(text)):
        at = tests.start()
        return Fingerprint(_digest("rust", text[:at]), _digest("rust", text[at:]))
    return Fingerprint(_digest(language.name, text))


@functools.cache
def _lexer(language: str) -> re.Pattern[str]:
    kept, comments = _SYNTAX[language]
    return re.compile(f"{_OPENING}(?:({'|'.join(kept)})|{'|'.join(comments)})", re.DOTALL)


def _digest(language: str, text: str) -> str:
    parts = _lexer(language).split(text)  # code, a string or None for a comment, code, ...
    strings = list(filter(None, parts[1::2]))
    parts[1::2] = [_PLACE if string else "" for string in parts[1::2]]
    code = "".join(parts)
    if language == "python":  # its indentation is code
        code = "\n".join(filter(None, map(str.rstrip, code.split("\n"))))
        code, strings = _without_docstrings(code, strings)
    else:
        code = "".join(code.split())
    return hashlib.sha256(_PLACE.join([code, *strings]).encode(errors="replace")).hexdigest()[:16]


def _without_docstrings(code: str, strings: list[str]) -> tuple[str, list[str]]:
    """Drops the strings that stand alone on a line, outside all brackets."""
    lines: list[str] = []
    kept: list[str] = []
    seen = depth = counted = 0
    for line in code.split("\n"):
        if line.lstrip(" \trRuU") == _PLACE:
            since, counted = "".join(lines[counted:]), len(lines)
            depth += sum(map(since.count, "([{")) - sum(map(since.count, ")]}"))
            if not (depth or since.endswith("\\")):
                seen += 1
                continue
        lines.append(line)
        if held := line.count(_PLACE):
            kept += strings[seen : seen + held]
            seen += held
    return "\n".join(lines), kept
