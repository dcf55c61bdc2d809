"""Respelling what later Pythons added, so that this one parses it. Lines keep their numbers."""

import ast
import re
from itertools import pairwise
from typing import NamedTuple

from margent_daemon.sources.code.languages.python.lexer import outside_brackets, without_comments
from margent_daemon.sources.code.languages.python.repairs import parsed

_GENERIC = re.compile(r"^[ \t]*(?:async +def|def|class|type) +\w+ *\[", re.MULTILINE)
_LONGEST_PARAMETERS = 2000
_RESPELLINGS = [
    (r"^([ \t]*)type +(\w+)([ \\\n]*)=", r"\1\2\3: TypeAlias ="),
    (r"^([ \t]*except\*? +)([\w.]+(?:, *[\w.]+)+):", r"\1(\2):"),
    (r"^([ \t]*)lazy +(?=import |from )", r"\1"),
]


class TypeParameter(NamedTuple):
    name: str
    bound: ast.expr | None


def respelt(text: str) -> tuple[str, dict[int, list[TypeParameter]]]:
    """Rewrites newer syntax for this Python, and returns the type parameters taken out."""
    text = _without_templates(text)
    pieces, generics, done, line = [], {}, 0, 1
    for found in _GENERIC.finditer(text):
        inside = text[found.end() : found.end() + _LONGEST_PARAMETERS]
        marks = [-1, *outside_brackets(inside, ",]")]
        if found.start() < done or len(marks) < 2 or inside[marks[-1]] != "]":
            continue
        line += text.count("\n", done, found.end())
        generics[line] = [_parameter(inside[a + 1 : b], line) for a, b in pairwise(marks)]
        breaks = inside.count("\n", 0, marks[-1])
        pieces += [text[done : found.end() - 1], " \\\n" * breaks]
        done, line = found.end() + marks[-1] + 1, line + breaks
    text = "".join([*pieces, text[done:]])
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.MULTILINE)
    return text, generics


def _parameter(written: str, line: int) -> TypeParameter:
    """Rewrites the type parameter `T: Bound = Default` as an assignment."""
    match parsed(" ".join(without_comments(written).split()).lstrip("*")):
        case ast.Module([statement]):
            parts = list(ast.iter_child_nodes(ast.increment_lineno(statement, line - 1)))
            types = [part for part in parts[1:] if isinstance(part, ast.expr)]
            name = getattr(parts[0], "id", "") if parts else ""
            return TypeParameter(name=name, bound=ast.Tuple(types))
    return TypeParameter(name="", bound=None)


def _without_templates(text: str) -> str:
    """Each f-string and t-string becomes a list of the expressions in it."""
    import tree_sitter
    import tree_sitter_python

    source = text.encode()
    grammar = tree_sitter.Language(tree_sitter_python.language())
    query = tree_sitter.Query(grammar, "(string (string_start) @start)")
    root = tree_sitter.Parser(grammar).parse(source).root_node
    starts = tree_sitter.QueryCursor(query).captures(root).get("start", [])

    def spelt(node: tree_sitter.Node) -> bytes:
        result, at = b"[", node.start_byte
        for part in node.children if node.type == "concatenated_string" else [node]:
            for field in part.children:
                if value := field.child_by_field_name("expression"):
                    result += b"\n" * source.count(b"\n", at, value.start_byte)
                    result += _without_nested(source[value.start_byte : value.end_byte]) + b","
                    at = value.end_byte
        return result + b"\n" * source.count(b"\n", at, node.end_byte) + b"]"

    pieces, done = [], 0
    for start in sorted(starts, key=lambda node: node.start_byte):
        node = start.parent
        if node and node.parent and node.parent.type == "concatenated_string":
            node = node.parent
        is_template = set((start.text or b"").lower()) & set(b"ft")
        if node and is_template and node.start_byte >= done and not node.has_error:
            pieces += [source[done : node.start_byte], spelt(node)]
            done = node.end_byte
    return b"".join([*pieces, source[done:]]).decode()


def _without_nested(expression: bytes) -> bytes:
    text = expression.decode()
    return expression if parsed(f"({text})") else _without_templates(text).encode()
