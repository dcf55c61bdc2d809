"""How a language tells the reader what its node types mean."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

Part = str | int  # a field's name, or a position among the named children


def part_of(node: Node, part: Part) -> Node | None:
    if isinstance(part, str):
        return node.child_by_field_name(part)
    children = node.named_children
    return children[part] if children else None


def child_of(node: Node | None, *types: str) -> Node | None:
    children = node.named_children if node else ()
    return next((child for child in children if child.type in types), None)


class Binder(NamedTuple):
    """The fields of a node that declares variables."""

    names: str = "name"
    type: str = "type"
    value: str = "value"
    is_loop: bool = False  # the variable takes each item of the value


@dataclass(frozen=True)
class Grammar:
    language: Callable[[], object]
    words: Collection[str]  # nodes that are a name by themselves
    accesses: Mapping[str, tuple[Part, Part]]  # `a.b`: the owner and the member
    wrappers: Mapping[str, Part]  # `*T`, `T<U>`: the part that says which members there are
    calls: Mapping[str, Part]  # what is called
    constructions: Mapping[str, Part]  # values whose type is written out
    blocks: Collection[str]
    types: Mapping[str, str]  # definitions with members, and their kinds
    functions: Mapping[str, str]  # other definitions, and their kinds
    base_lists: Collection[str]
    binders: Mapping[str, Binder]
    ignored: Collection[str] = ()
    decorations: Collection[str] = ()  # left out of signatures
    results: Collection[str] = ("type", "returns")  # the fields in which a function's type stands
    arrays: Mapping[str, Part] = field(default_factory=dict)  # `T[]`: the type of its items
    subscripts: Mapping[str, Part] = field(default_factory=dict)  # `a[i]`: what holds the item
    containers: Collection[str] = ()  # `List<T>`: generic types that hold their last argument
    pointers: Collection[str] = ()  # `Box<T>`: generic types with their last argument's members
    implicit_this: bool = False  # members are in scope within their class
