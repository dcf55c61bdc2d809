"""Rewrites the uses of macros that the grammar cannot read, such as `class API Db {`.

A macro is told by its capitals, and by standing where no ordinary name can.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from margent_daemon.sources.code.languages.c.tokens import (
    PRIMITIVES,
    QUALIFIERS,
    SPECIFIERS,
    TAGS,
    LooseName,
    Token,
    loose_names,
)

_MACRO = re.compile(r"_*[A-Z][A-Z\d_]+|__(?!typeof|asm|int\d)[a-z]\w+|_[A-Z]\w+_|_Pragma")
_STARTS = ("", ";", "{", "}", ":")
_AFTER_HEAD = (")", *QUALIFIERS)
_END = Token("", 0)


class Rewritten:
    """Tokens as the grammar can read them, in `code`, and the `loose` names taken out of them."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.code: list[Token] = []
        self.loose: list[LooseName] = []
        self.function_heads: dict[int, str] = {}  # the macros that start a function, by line
        self._tokens = tokens
        self._closing = _closing_brackets(tokens)
        self._classes = {
            name.text
            for (before, name), (_, after) in pairwise(pairwise([_END, *tokens]))
            if after.text in ("{", ":", "::", "final") and before.text not in _AFTER_HEAD
        }
        self._within = ["declarations"]  # or "statements" or "values", for each open bracket
        self._statement_ends: set[int] = set()
        self._dropped: set[int] = set()
        position = 0
        while position < len(tokens):
            token = tokens[position]
            is_macro = _MACRO.fullmatch(token.text)
            position = (is_macro and self._rewrite(position)) or self._keep(position)

    def _keep(self, position: int) -> int:
        token = self._tokens[position]
        if position in self._dropped:
            return position + 1
        if token.text in TAGS and (end := self._rewrite_type_argument(position)):
            return end
        if token.text == "{":
            self._within.append(self._block())
        elif token.text == "(":
            self._within.append("values")
        elif token.text in ("}", ")") and len(self._within) > 1:
            self._within.pop()
        self.code.append(token)
        if position in self._statement_ends:
            self.code.append(token._replace(text=";"))
        return position + 1

    def _block(self) -> str:
        """What the brace that comes next holds."""
        head = []
        for token in reversed(self.code[-40:]):
            if token.text in (";", "{", "}"):
                break
            head.append(token.text)
        if head and head[0] in _AFTER_HEAD and head[0] != "final":
            return "statements"
        if "enum" in head or head[:1] == ["="]:
            return "values"
        if ")" not in head and not {"namespace", "extern", *TAGS}.isdisjoint(head):
            return "declarations"
        is_block = self._within[-1] != "values" and (not head or ")" in head)
        return "statements" if is_block else self._within[-1]

    def _at(self, position: int) -> Token:
        return self._tokens[position] if position < len(self._tokens) else _END

    def _kept(self, back: int) -> Token:
        return self.code[-back] if len(self.code) >= back else _END

    def _rewrite(self, start: int) -> int | None:
        """Rewrites a macro with its arguments and returns where they end, or leaves them be."""
        end = self._closing.get(start + 1, start) + 1
        macro, after = self._tokens[start], self._at(end)
        is_first = self._kept(1).text in _STARTS and self._within[-1] != "values"
        if is_first and self._within[-1] == "statements" and end > start + 1:
            if after.is_word or after.text in ("{", "}"):  # a loop, or one with its own semicolon
                self._statement_ends.add(end - 1)
            return None
        if is_first and self._wraps_declaration(start, end):
            self.loose += loose_names([macro])
            self._dropped.add(end - 1)
            return start + 2
        if macro.text in self._classes and (end > start + 1 or not after.is_word):
            return None
        if (standing_in := self._replacement(start, end, is_first)) is None:
            return None
        self.loose += loose_names(self._tokens[start:end])
        self.code += (Token(text, macro.line) for text in standing_in)
        return end

    def _wraps_declaration(self, start: int, end: int) -> bool:
        """`UNUSED(static int f(void))`"""
        words = self._at(start + 2).is_word and self._at(start + 3).is_word
        opened = next((at for at in range(start + 2, end) if self._at(at).text in "(,"), end)
        return words and self._closing.get(opened) == end - 2 and self._at(opened - 1).is_name

    def _rewrite_type_argument(self, start: int) -> int | None:
        """Makes a value of the type in a call such as `container_of(p, struct job, link)`."""
        name, after, member = (self._at(start + step) for step in (1, 2, 3))
        is_in_call = self._kept(1).text == "," and "statements" in self._within
        if not (is_in_call and name.is_name and after.text == "," and member.is_name):
            return None
        if self._at(start + 4).text != ")":
            return None
        texts = ("offsetof", "(", self._at(start).text, name.text, ",", member.text, ")")
        self.code += (Token(text, member.line) for text in texts)
        return start + 4

    def _replacement(self, start: int, end: int, is_first: bool) -> list[str] | None:
        before, after = self._kept(1), self._at(end)
        has_arguments = end > start + 1
        if self._tokens[start].text in ("__attribute__", "__declspec", "_Pragma"):
            return []
        if before.text in TAGS:
            is_head = self._at(end + 1).text in ("{", ":", "::", "final") or has_arguments
            return [] if after.is_name and is_head else None
        if self._within[-1] == "declarations" and self._is_trailing(has_arguments, after):
            return []
        if has_arguments:
            is_leading = is_first or before.text in SPECIFIERS or before.text == ">"
            is_outside = self._within[-1] == "declarations"
            return self._declaration(start, end) if is_leading and is_outside else None
        if after.is_name and _ends_type(before):
            return []  # `int WINAPI main()`
        if before.text == "(" and after.text == "*" and self._at(end + 2).text == ")":
            return [] if self._at(end + 3).text == "(" else None  # `int (WINAPI *hook)(void)`
        if self._starts_declaration(end) and (is_first or before.text in (*SPECIFIERS, ">")):
            return []
        is_alone = is_first and after.line != self._tokens[start].line
        return (
            [] if is_alone and (after.text in ("", "}") or _MACRO.fullmatch(after.text)) else None
        )

    def _is_trailing(self, has_arguments: bool, after: Token) -> bool:
        """Whether it follows a whole declarator: `void f() NOEXCEPT`, `int n GUARDED_BY(lock)`."""
        before, earlier = self._kept(1), self._kept(2)
        if not (after.is_word or after.text in (";", "{", "=", ":", ",")):
            return False
        if before.text in QUALIFIERS:
            return earlier.text in _AFTER_HEAD
        is_declared = before.is_name and (_ends_type(earlier) or self._is_qualified_type())
        return before.text in (")", "]") or (is_declared and (has_arguments or not after.is_word))

    def _is_qualified_type(self) -> bool:
        earlier = self._kept(2).text
        return earlier == ">" or (earlier in QUALIFIERS and _ends_type(self._kept(3)))

    def _starts_declaration(self, position: int) -> bool:
        """Whether a type and then a name start here, so that what precedes is not the type."""
        while self._at(position).text in QUALIFIERS:
            position += 1
        first, second = self._at(position), self._at(position + 1)
        if not first.is_name:
            return first.text == "~" or (first.is_word and first.text != "operator")
        if second.text == "::" and self._at(position + 3).text == "(":
            return first.text == self._at(position + 2).text  # only a constructor has no type
        return second.is_word or second.text in ("*", "&", "<", "::")

    def _declaration(self, start: int, end: int) -> list[str] | None:
        """What stands in for a macro with arguments at the start of a declaration."""
        macro, after = self._tokens[start].text, self._at(end)
        arguments = [token.text for token in self._tokens[start + 2 : end - 1]]
        if after.text == "{":  # `TEST(Suite, Name) {`
            names = [word for word in arguments if word.isidentifier()]
            is_method = len(names) == 2 and arguments[1] == ","
            name = [names[0], "::", names[1]] if is_method else ["_".join([macro, *names[:1]])]
            self.function_heads[self._tokens[start].line] = macro
            return ["void", *name, "(", ")"]
        is_type = after.text == "*" or (
            after.is_name
            and not _MACRO.fullmatch(after.text)
            and self._at(end + 1).text in ("(", ";", "=", ",", "[")
        )
        if not is_type:
            return []
        is_plain = arguments and all(word.isidentifier() or word == "*" for word in arguments)
        return arguments if is_plain and self._at(end + 1).text == "(" else [macro]


def _ends_type(token: Token) -> bool:
    return token.is_name or token.text in PRIMITIVES or token.text in ("*", "&")


def _closing_brackets(tokens: Sequence[Token]) -> dict[int, int]:
    closing, opened = {}, []
    for position, token in enumerate(tokens):
        if token.text == "(":
            opened.append(position)
        elif token.text == ")" and opened:
            closing[opened.pop()] = position
    return closing
