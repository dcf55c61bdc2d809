"""A word as the shell would expand it, as far as the line itself tells."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from margent_daemon.guard.shell.collector import PastLimit
from margent_daemon.guard.shell.invocation import SOMETHING, UNKNOWN
from margent_daemon.guard.shell.syntax import as_string
from margent_daemon.text.shell import ESCAPED_IN_QUOTES, source_of, unquoted

if TYPE_CHECKING:
    from tree_sitter import Node

LONGEST_CHARS = 200_000

_MOST_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_PARAMETER = re.compile(r"\$\{?(\w+|[@*])(?:\[[@*]\])?(?::?[-=?].*|%/)?\}?", re.DOTALL)
_TILDE = re.compile(r"~([a-z_][\w-]*)?(?=/|$)")
_SPLIT = ("simple_expansion", "expansion", "command_substitution")


@dataclass
class Scope:
    cwd: str
    variables: dict[str, str]
    is_remote: bool = False

    def child(self) -> "Scope":
        return replace(self, variables=dict(self.variables))

    def value(self, name: str) -> str:
        return self.cwd if name == "PWD" else self.variables.get(name, UNKNOWN + name)


class Expander:
    def __init__(self, substitute: Callable[["Node", Scope], str]) -> None:
        """`substitute` judges the commands in a node, and gives what stands in its place."""
        self._substitute = substitute

    def words(self, node: "Node", scope: Scope) -> list[str]:
        text = self.text(node, scope)
        if node.type in _SPLIT or (
            node.type == "string" and source_of(node).endswith(('@]}"', '$@"'))
        ):
            return text.split()
        if node.type == "concatenation" and any(part.text == b"{" for part in node.children):
            return [_at_home(each, scope) for each in _alternatives(text)]
        return [text]

    def text(self, node: "Node", scope: Scope) -> str:
        text = self._part(node, scope)
        return _at_home(text, scope) if text[:1] == "~" == source_of(node)[:1] else text

    def _part(self, node: "Node", scope: Scope) -> str:
        match node.type:
            case "word" | "raw_string" | "number":
                return unquoted(node)
            case "ansi_c_string":
                return unquoted(node).replace("\\n", "\n")
            case "concatenation":
                return _bounded("".join(self._part(part, scope) for part in node.children))
            case "array":
                return _bounded(" ".join(self.text(part, scope) for part in node.named_children))
            case "string":
                return self._interpolated(node, scope)[1:-1]
            case "heredoc_body":
                return self._document(node, scope)
            case "simple_expansion" | "expansion":
                return self._parameter(node, scope)
        return self._substitute(node, scope) if node.named_child_count else source_of(node)

    def _document(self, node: "Node", scope: Scope) -> str:
        body, parts = source_of(node), node.parent.children if node.parent else []
        start = "".join(source_of(part) for part in parts if part.type == "heredoc_start")
        if set(start) & set("'\"\\") or not ("$" in body or "`" in body):
            return body
        string = as_string(body)
        return self._part(string, scope) if string else self._interpolated(node, scope)

    def _interpolated(self, node: "Node", scope: Scope) -> str:
        source, start, done, parts = node.text or b"", node.start_byte, 0, []
        for child in node.named_children:
            if not child.type.endswith("_content"):
                begin = child.start_byte - start
                begin += len(child.text or b"") - len((child.text or b"").lstrip())
                parts += [_literal(source[done:begin]), self._part(child, scope)]
                done = child.end_byte - start
        return _bounded("".join([*parts, _literal(source[done:])]))

    def _parameter(self, node: "Node", scope: Scope) -> str:
        if node.named_child_count > 1:
            self._substitute(node, scope)
        found = _PARAMETER.fullmatch(source_of(node).strip())
        return scope.value(found[1]) if found else SOMETHING


def _literal(source: bytes) -> str:
    return ESCAPED_IN_QUOTES.sub(r"\1", source.decode(errors="replace"))


def _bounded(text: str) -> str:
    if len(text) > LONGEST_CHARS:
        raise PastLimit(f"a word grows past {LONGEST_CHARS:,} characters")
    return text


def _at_home(text: str, scope: Scope) -> str:
    found = _TILDE.match(text)
    if not found:
        return text
    return (f"/home/{found[1]}" if found[1] else scope.value("HOME")) + text[found.end() :]


def _alternatives(text: str) -> list[str]:
    done, waiting = [], [text]
    while waiting:
        each = waiting.pop()
        if found := _BRACES.search(each):
            before, after = each[: found.start()], each[found.end() :]
            waiting += [before + option + after for option in reversed(found[1].split(","))]
        else:
            done.append(each)
        if len(done) + len(waiting) > _MOST_ALTERNATIVES:
            raise PastLimit(f"braces give more than {_MOST_ALTERNATIVES} words")
    return done
