"""What a name or an expression means as far as one file can tell, and the type that it has."""

from __future__ import annotations

from dataclasses import dataclass, field

from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import CALL, FREE, ITEM, MANY, POINTED, POINTER, Name
from margent_daemon.sources.code.languages.c.nodes import NAMES, RECORDS, Spelling, spelling_of
from margent_daemon.sources.code.syntax import depth_within, text_of

_LONGEST_PATH = 16
_LISTS = ("vector", "array", "deque", "list", "set", "unordered_set", "span", "queue", "stack")
# How each standard template holds one of its arguments, and which.
_HOLDERS = {
    **dict.fromkeys(("unique_ptr", "shared_ptr", "optional"), (POINTER, 0)),
    **dict.fromkeys(_LISTS, (MANY, 0)),
    **dict.fromkeys(("map", "unordered_map"), (MANY, 1)),
}
MAKERS = ("make_unique", "make_shared")
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_TYPED = ("cast_expression", "new_expression", "compound_literal_expression")
_SAME = ("parenthesized_expression", "update_expression", "assignment_expression")


@dataclass(eq=False)
class Scope:
    parent: Scope | None = None
    within: tuple[str, ...] = ("",)  # as in a Name
    is_local: bool = False  # in a function
    is_private: bool = False  # in a namespace without a name
    first_line: int = 0  # of the `template` that leads a definition
    variables: dict[str, Name | None] = field(default_factory=dict)  # each with its type
    types: dict[str, Name | None] = field(default_factory=dict)  # parameters and local aliases
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = depth_within(self.parent.depth) if self.parent else 0

    def inner(self, within: tuple[str, ...] | None = None, *, is_local: bool = False) -> Scope:
        return Scope(self, within or self.within, is_local, self.is_private)

    def qualified(self, *path: str) -> str:
        return ".".join(filter(None, (*self.within, *path)))

    def binding(self, word: str, *, is_type: bool) -> dict[str, Name | None] | None:
        """The table in which a function or a template declares this word, if one does."""
        scope: Scope | None = self
        while scope:
            if not is_type and word in scope.variables:
                return scope.variables
            if word in scope.types:
                return scope.types
            scope = scope.parent
        return None

    def named(self, spelling: Spelling, *, is_type: bool = False) -> Name | None:
        """What a name means. A local variable stands for its type."""
        path = spelling.path
        if not path or spelling.is_global:
            return Name(FREE, path) if path else None
        if table := self.binding(path[0], is_type=is_type or len(path) > 1):
            return extended(table[path[0]], *path[1:])
        return Name(FREE, path, self.within if self.within != ("",) else ())

    def type_of(self, node: Node | None) -> Name | None:
        """The type that a specifier names, whatever pointers lead to it."""
        while node and node.type in ("type_descriptor", *RECORDS):
            node = node.child_by_field_name("name" if node.type in RECORDS else "type")
        spelling = spelling_of(node) if node and node.type != "primitive_type" else Spelling(())
        path = spelling.path[1:] if spelling.path[:1] == ("std",) else spelling.path
        if spelling.arguments and path and path[0] in _HOLDERS:
            step, position = _HOLDERS[path[0]]
            return extended(self.argument_of(spelling, position), step, *path[1:])
        return self.named(spelling, is_type=True)

    def argument_of(self, spelling: Spelling, position: int = 0) -> Name | None:
        arguments = spelling.arguments[0].named_children if spelling.arguments else []
        return self.type_of(arguments[position]) if arguments[position:] else None

    def value_of(self, node: Node | None, depth: int = _LONGEST_PATH) -> Name | None:
        """The way to an expression's members, if its type can be followed."""
        if node is None or not depth:
            return None
        form, part = node.type, node.child_by_field_name
        if form in NAMES:
            return self.named(spelling_of(node))
        if form == "this":
            classes = self.within[1:]
            return Name(FREE, classes, self.within[:1]) if classes else None
        if form in _TYPED:
            return self.type_of(part("type"))
        if form == "call_expression":
            return self._result(part("function"), depth)
        if form in _SAME:
            return self.value_of(next(iter(node.named_children), None), depth - 1)
        if form == "conditional_expression":
            return self.value_of(part("consequence"), depth - 1)
        if form not in ("field_expression", "subscript_expression", "pointer_expression"):
            return None
        owner = self.value_of(part("argument"), depth - 1)
        if form == "subscript_expression":
            return extended(owner, ITEM)
        if text_of(part("operator")) in ("->", "*"):
            owner = extended(owner, POINTED)
        return extended(owner, *spelling_of(part("field")).path[-1:])

    def _result(self, called: Node | None, depth: int) -> Name | None:
        spelling = spelling_of(called)
        if spelling.path and spelling.path[-1] in _CASTS:
            return self.argument_of(spelling)
        if spelling.path and spelling.path[-1] in MAKERS:
            return extended(self.argument_of(spelling), POINTER)
        return extended(self.value_of(called, depth - 1), CALL)


def extended(name: Name | None, *steps: str) -> Name | None:
    is_followed = name is not None and len(name.path) < _LONGEST_PATH
    return replace(name, path=name.path + steps) if name and is_followed else None
