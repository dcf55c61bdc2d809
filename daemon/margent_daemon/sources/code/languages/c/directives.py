"""Takes the preprocessor's lines out of a file, and keeps the code of every branch that fits."""

import re
from dataclasses import dataclass

from margent_daemon.sources.code.facts import STAR, Definition, Import
from margent_daemon.sources.code.languages.c.tokens import (
    LooseName,
    Token,
    loose_names,
    source_of,
    tokens_of,
)

_INCLUDE = re.compile(r'#\s*(?:include|include_next|import)\s*(?:"([^"\n]+)"|(<[^>\n]+>))')
_NESTING = {"{": 1, "(": 1, "}": -1, ")": -1}


@dataclass
class _Conditional:
    start: int  # where the code of its current branch begins
    nesting: int  # of brackets there
    is_disabled: bool  # by `#if 0`
    is_open: bool = False  # an earlier branch left a construct for what follows to finish


class Preprocessed:
    """A file's `code`, apart from its `includes`, its `macros` and its `loose` names."""

    def __init__(self, text: str) -> None:
        self.code: list[Token] = []
        self.includes: list[Import] = []
        self.macros: list[Definition] = []
        self.loose: list[LooseName] = []
        self._conditionals: list[_Conditional] = []
        self._nesting = 0
        self._guard = ""  # the name in an `#ifndef` before which no code stands
        for token in tokens_of(text):
            if token.text[0] == "#":
                self._directive(token)
            else:
                self.code.append(token)
                self._nesting += _NESTING.get(token.text, 0)

    def _directive(self, directive: Token) -> None:
        if found := _INCLUDE.match(directive.text):
            self.includes.append(Import(found[1] or found[2], STAR, directive.line))
            return
        tokens = list(tokens_of(directive.text, directive.line))
        verb, rest = tokens[1].text if tokens[1:] else "", tokens[2:]
        words = [token.text for token in rest]
        guard, self._guard = self._guard, ""
        if verb == "define" and rest:
            if words != [guard] or len(self._conditionals) > 1:
                self._define(rest[0], rest[1:])
            return
        if verb in ("if", "ifdef", "ifndef"):
            is_disabled = words == ["0"]
            self._conditionals.append(_Conditional(len(self.code), self._nesting, is_disabled))
            if verb == "ifndef" and words and not (self.code or self.macros or self.includes):
                self._guard = words[0]
        elif verb.startswith(("el", "endif")) and self._conditionals:
            self._end_branch(self._conditionals[-1])
            if verb == "endif":
                self._conditionals.pop()
        if verb.startswith(("if", "elif", "undef", "include")):
            self.loose += loose_names(rest)

    def _end_branch(self, conditional: _Conditional) -> None:
        """Sets a branch aside if it is a second start of one construct, such as a function."""
        has_code = len(self.code) > conditional.start
        is_open = has_code and (
            self._nesting != conditional.nesting or self.code[-1].text not in (";", "}", ",", ":")
        )
        if is_open and (conditional.is_open or conditional.is_disabled):
            self.loose += loose_names(self.code[conditional.start :])
            del self.code[conditional.start :]
            self._nesting = conditional.nesting
        elif is_open:
            conditional.is_open = True
        conditional.start, conditional.nesting = len(self.code), self._nesting
        conditional.is_disabled = False

    def _define(self, name: Token, rest: list[Token]) -> None:
        words = [token.text for token in rest]
        has_parameters = words[:1] == ["("] and not rest[0].is_spaced and ")" in words
        count = words.index(")") + 1 if has_parameters else 0
        head = source_of([token._replace(line=1) for token in (name, *rest[:count])])
        lines = name.line, name.line, (rest[-1] if rest else name).line
        self.macros.append(Definition(name.text, "macro", *lines, f"#define {head.strip()}"))
        self.loose += loose_names(rest[count:], but={name.text, *words[:count]})
