"""Cutting out the statements that do not parse, so that the rest does. Lines keep their numbers."""

import ast
import re
from itertools import pairwise

from margent_daemon.sources.code.languages.python.lexer import skeleton

_CONTINUES = re.compile(r"(?:else|elif|except|finally)\b")
_DEFINES = re.compile(r"(?:async\s+)?(def|class)\s+([^\W\d]\w*)")
_MOST_HEADER_TRIES = 3


def parsed(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two: too deep
        return None


def mended(text: str) -> str:
    mender = _Mender(text)
    mender.block(range(len(mender.lines)), "")
    return "\n".join(mender.lines)


class _Mender:
    """Repairs broken source by its indentation, which an unclosed bracket does not disturb."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.code = skeleton(text)

    def block(self, span: range, indent: str) -> None:
        starts = self._starts(span, indent)
        whole = [
            at
            for before, at in pairwise([-1, *starts])
            if before < 0
            or not (_CONTINUES.match(self._bare(at)) or self._bare(before).startswith("@"))
        ]
        self._blank(range(span.start, starts[0] if starts else span.stop))
        for first, end in pairwise([*whole, span.stop]):
            if not self._parses(range(first, end), indent):
                for clause in pairwise([*self._starts(range(first, end), indent), end]):
                    self._clause(range(*clause), indent)

    def _clause(self, span: range, indent: str) -> None:
        first = span.start
        if self._parses(span, indent):
            return
        if self._bare(first).startswith("@"):
            follows = span.stop < len(self.code) and self.code[span.stop].removeprefix(indent)
            is_sound = self._parses(span, indent, f"{indent}def _(): pass")
            if not (is_sound and follows and _DEFINES.match(follows)):
                self._blank(span, f"{indent}pass")
            return
        colons = [at for at in span if self.code[at].endswith(":")][:_MOST_HEADER_TRIES]
        sound = (at for at in colons if self._parses(range(first, at + 1), indent, f"{indent}\t 0"))
        if (last := next(sound, None)) is None:
            if self._parses(span[:1], indent):
                self._blank(span[1:])
                return
            defines = _DEFINES.match(self._bare(first))
            last = next((at for at in colons if self._bare(at).startswith(")")), first)
            header = "{} {}():".format(*defines.groups()) if defines else "if 1:"
            if not (defines or self.code[first].endswith(":")):
                self._blank(span, f"{indent}pass")
                return
            self._blank(range(first, last + 1), indent + header)
        body = range(last + 1, span.stop)
        opener = next((at for at in body if self._bare(at)), None)
        if opener is not None:
            self.block(body, self._indent(opener))
        if not self._parses(span, indent):
            defines = _DEFINES.match(self._bare(first))
            self._blank(span, indent + ("{} {}(): 0".format(*defines.groups()) if defines else "0"))
            if not self._parses(span, indent):
                self._blank(span, f"{indent}pass")

    def _starts(self, span: range, indent: str) -> list[int]:
        return [
            at
            for at in span
            if self._bare(at)[:1] not in ")]}" and len(self._indent(at)) <= len(indent)
            if at == span.start or not self.code[at - 1].endswith("\\")
        ]

    def _bare(self, at: int) -> str:
        return self.code[at].lstrip()

    def _indent(self, at: int) -> str:
        return self.code[at].removesuffix(self._bare(at))

    def _parses(self, span: range, indent: str, ending: str = "") -> bool:
        opening = ["if 1:", f"{indent}pass"] if indent else []
        return bool(parsed("\n".join([*opening, *self.lines[span.start : span.stop], ending])))

    def _blank(self, span: range, first: str = "") -> None:
        for at in span:
            self.lines[at] = first if at == span.start else ""
