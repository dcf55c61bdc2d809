"""What a command's redirections read, write and feed to it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from margent_daemon.guard.shell.expansion import Expander, Scope
from margent_daemon.guard.shell.invocation import SOMETHING, resolved
from margent_daemon.guard.shell.syntax import LITERAL_INPUT

if TYPE_CHECKING:
    from tree_sitter import Node

_WRITING = (">", ">>", ">|", "&>", "&>>", ">&")


class Streams(NamedTuple):
    stdin: str
    written: list[str]
    read: list[str]
    arguments: list["Node"]  # as in `grep 2>/dev/null word`, which the grammar hangs here
    following: list["Node"]  # the commands after `<<END` on its line
    printed_to: Sequence[tuple[str, bool]] = ()  # the files that get stdout, and if at their end


def streams_of(
    redirects: Sequence["Node"],
    stdin: str,
    expand: Expander,
    scope: Scope,
    contents: Mapping[str, str],
) -> Streams:
    found, waiting = Streams(stdin, [], [], [], []), list(redirects)
    printed_to = []
    for redirect in waiting:
        field = redirect.children_by_field_name
        waiting += field("redirect")  # after a here-document's start
        found.arguments.extend([*field("destination")[1:], *field("argument")])
        found.following.extend(field("right"))
        operator = next((part.type for part in redirect.children if not part.is_named), "")
        word = "".join(expand.text(target, scope) for target in field("destination")[:1])
        if operator in _WRITING and word and not (operator == ">&" and word.isdigit()):
            found.written.append(resolved(scope.cwd, word))
            if all(descriptor.text == b"1" for descriptor in field("descriptor")):
                printed_to.append((found.written[-1], operator.endswith(">>")))
        elif word.startswith(LITERAL_INPUT):
            stdin = word[1:]
        elif operator == "<" and word:
            found.read.append(resolved(scope.cwd, word))
            stdin = contents.get(found.read[-1], SOMETHING)
        for part in redirect.named_children:
            if part.type == "pipeline" and part not in found.following:
                found.following.append(part)
            elif part.type == "heredoc_body" or operator == "<<<":
                stdin = expand.text(part, scope)
    return found._replace(stdin=stdin, printed_to=printed_to)
