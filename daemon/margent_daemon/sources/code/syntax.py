"""What the languages' parsers share. Nothing here recurses, however deep the source nests."""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from tree_sitter import Language, Node, Parser

from margent_daemon.sources.code.facts import Name, Use, UseKind

SIGNATURE_CHARACTERS = 200
DEEPEST_SCOPE = 500  # a name is looked up in each scope around it


@cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def parsed(grammar: Callable[[], object], text: str) -> Node:
    """The root of the text's tree. A grammar is such as `tree_sitter_go.language`."""
    return _parser(grammar).parse(text.encode()).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def last_line_of(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, line_of(node))


def signature_of(node: Node, until: Node | None = None, since: Node | None = None) -> str:
    """The node's text on one line, from its part `since` to before its part `until` (the body)."""
    start = since.start_byte - node.start_byte if since else 0
    end = (until.start_byte if until else node.end_byte) - node.start_byte
    head = (node.text or b"")[start : min(end, start + 8 * SIGNATURE_CHARACTERS)]
    line = " ".join(head.decode(errors="ignore").split()).rstrip(" :;={")
    line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return line if len(line) <= SIGNATURE_CHARACTERS else line[: SIGNATURE_CHARACTERS - 1] + "…"


def depth_within(outer: int) -> int:
    """The depth of a new scope. RecursionError has the file listed as having errors."""
    if outer >= DEEPEST_SCOPE:
        raise RecursionError(f"scopes nest more than {DEEPEST_SCOPE} deep")
    return outer + 1


def descendants(node: Node, types: Collection[str]) -> Iterator[Node]:
    """The named nodes of these types, at or below this one, in the order of the source."""
    pending = [node]
    while pending:
        current = pending.pop()
        if current.type in types:
            yield current
        pending.extend(reversed(current.named_children))


class Uses:
    """Gathers a file's uses, one to a name and kind."""

    def __init__(self) -> None:
        self._lines: dict[tuple[Name, UseKind, int, bool], set[int]] = {}

    def add(
        self, name: Name, kind: UseKind, line: int, implied: int = 0, is_root_implied: bool = False
    ) -> None:
        self._lines.setdefault((name, kind, implied, is_root_implied), set()).add(line)

    def collected(self) -> list[Use]:
        return [
            Use(name, kind, sorted(lines), implied, is_root_implied)
            for (name, kind, implied, is_root_implied), lines in self._lines.items()
        ]
