"""A Bash command line as the simple commands that it would run.

Nothing is expanded: `$HOME` and `*.py` stay as they are written. Quoted text, comments and the body
of a here-document are never read as commands, though a substitution inside them is.
"""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Shell = Literal["Bash", "PowerShell"]  # as Claude Code names their tools
SHELLS: tuple[Shell, ...] = ("Bash", "PowerShell")

_ASCII_ONLY = bytes(range(128)) + b"%" * 128  # to the shell, both are plain parts of a word
_ESCAPED = re.compile(r"\\(?:\n|(.))", re.DOTALL)
ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
# The grammar hangs `a && b > file` on the whole list; the shell gives it to the last command.
_CHAINS = frozenset({"list", "pipeline", "negated_command"})
_GROUPS = frozenset({"subshell", "compound_statement"})


class Redirection(NamedTuple):
    operator: str  # without a descriptor's number: `>`, `>>`, `<`, `<<`, `<<<`, `>&`
    target: str  # for a here-document, its delimiter


class Command(NamedTuple):
    words: tuple[str, ...]  # the program first, without the assignments before it
    redirections: tuple[Redirection, ...] = ()
    is_piped_into: bool = False

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]


class _Visit(NamedTuple):
    node: "Node"
    redirects: tuple["Node", ...] = ()
    is_piped_into: bool = False


def commands_in(line: str) -> list[Command]:
    """Lists a line's simple commands in order, as far as a syntax error lets it."""
    commands, waiting = [], [_Visit(syntax_tree(line))]
    while waiting:
        visit = waiting.pop()
        if visit.node.type == "command" and (command := _command(visit)).words[0]:
            commands.append(command)
        waiting += reversed(list(_below(visit)))
    return commands


def syntax_tree(line: str) -> "Node":
    from tree_sitter import Parser

    # The grammar looks characters up in a table of 256, and crashes on `{` before an emoji. So it
    # parses a stand-in of the same length, and the nodes then read their text from the real one.
    real = line.encode(errors="replace")
    source = bytearray(real.translate(_ASCII_ONLY))
    tree = Parser(_grammar()).parse(source)
    source[:] = real
    return tree.root_node


@functools.cache
def _grammar() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _below(visit: _Visit) -> Iterator[_Visit]:
    node = visit.node
    children = node.named_children
    for at, child in enumerate(children):
        if node.type == "redirected_statement" and child == node.child_by_field_name("body"):
            own = node.children_by_field_name("redirect")
            yield _Visit(child, (*own, *visit.redirects), visit.is_piped_into)
        elif node.type in _CHAINS:
            before = child.prev_sibling
            is_piped = before.type in ("|", "|&") if before else visit.is_piped_into
            yield _Visit(child, visit.redirects if at == len(children) - 1 else (), is_piped)
        elif node.type in _GROUPS:
            yield visit._replace(node=child)
        else:
            yield _Visit(child)


def _command(visit: _Visit) -> Command:
    node = visit.node
    words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    redirections = []
    redirects = [*node.children_by_field_name("redirect"), *visit.redirects]
    for redirect in redirects:
        redirects += redirect.children_by_field_name("redirect")  # after a here-document's start
        operator = next((source_of(part) for part in redirect.children if not part.is_named), "")
        target = next((p for p in redirect.named_children if p.type != "file_descriptor"), None)
        redirections.append(Redirection(operator, unquoted(target) if target else ""))
        # In `grep 2>/dev/null word`, the grammar takes the word for a second destination.
        words += redirect.children_by_field_name("destination")[1:]
        words += redirect.children_by_field_name("argument")
    return Command(tuple(map(unquoted, words)), tuple(redirections), visit.is_piped_into)


def unquoted(node: "Node") -> str:
    text = source_of(node)
    match node.type:
        case "command_name" | "concatenation":
            return "".join(map(unquoted, node.children))
        case "word":
            return _ESCAPED.sub(r"\1", text)
        case "string":
            return ESCAPED_IN_QUOTES.sub(r"\1", text[1:-1])
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1]
        case "heredoc_start":
            return text.strip("'\"")
    return text


def source_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
