"""What Kotlin's node types mean. The grammar names few fields, so most parts go by position."""

import tree_sitter_kotlin
from tree_sitter import Node

from margent_daemon.sources.code.lexical.grammar import Grammar

COMMENTS = ("line_comment", "block_comment")
TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

GRAMMAR = Grammar(
    language=tree_sitter_kotlin.language,
    words={"identifier"},
    accesses={"navigation_expression": (0, -1)},
    wrappers={
        "nullable_type": 0,
        "parenthesized_expression": 0,
        "unary_expression": "argument",  # `a!!`, and `!a.b`, which parses as `(!a).b`
        "type_projection": -1,
    },
    calls={"call_expression": 0},
    constructions={"as_expression": "right"},
    blocks={"block", "when_expression", "anonymous_function", "getter"},
    types={},
    functions={},
    base_lists={"delegation_specifiers"},
    binders={},
    decorations={"annotation"},
    subscripts={"index_expression": 0},
    containers={"List", "MutableList", "ArrayList", "Set", "MutableSet", "Array", "Collection"}
    | {"Iterable", "Sequence"},
    implicit_this=True,
)


def part_after(node: Node, token: str) -> Node | None:
    """The part that follows one of a node's own signs or keywords."""
    children = node.children
    at = next((at for at, child in enumerate(children) if child.type == token), len(children))
    return next((one for one in children[at + 1 :] if one.type not in COMMENTS), None)


def receiver_of(declaration: Node) -> Node | None:
    """The type that a function or a property extends."""
    dot = next((child for child in declaration.children if child.type in (".", "?.")), None)
    return dot.prev_named_sibling if dot else None


def has_keyword(node: Node, *keywords: str) -> bool:
    return any(child.type in keywords for child in node.children)
