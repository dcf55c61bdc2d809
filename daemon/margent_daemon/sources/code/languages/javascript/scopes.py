"""Lexical scopes. Names are looked up only when the whole file is read, which gives hoisting."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from margent_daemon.sources.code.facts import Name
from margent_daemon.sources.code.syntax import depth_within


class Space(Enum):
    """TypeScript keeps values and types apart, so `type A` does not shadow `const A`."""

    VALUE = ("value",)
    TYPE = ("type",)
    EITHER = ("value", "type")


class Reference(NamedTuple):
    """A dotted name, not yet looked up."""

    scope: "Scope"
    head: "str | Name | Reference | None"  # an identifier, a known name, or an expression's type
    path: tuple[str, ...] = ()
    space: Space = Space.VALUE
    is_continued: bool = False  # only its last step is on this line

    def member(self, *names: str) -> "Reference":
        return self._replace(path=self.path + names)


class Binding(NamedTuple):
    name: Name | None = None  # None for a local
    instance_of: Reference | None = None


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    this: Name | None = None
    within: Name | None = None  # the innermost definition
    gives: Name | None = None  # the definition that this is the body of, if it is a function
    prefix: tuple[str, ...] | None = None  # qualifies definitions; None where they are local
    holds_vars: bool = False
    bindings: dict[tuple[str, str], Binding] = field(default_factory=dict)
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = depth_within(self.parent.depth) if self.parent else 0

    def block(self) -> "Scope":
        return Scope(self, self.this, self.within)

    def inside(self, defined: Name | None) -> "Scope":
        return Scope(self, self.this, defined) if defined else self

    def for_vars(self) -> "Scope":
        scope = self
        while not scope.holds_vars and scope.parent:
            scope = scope.parent
        return scope

    def bind(self, identifier: str, space: Space, binding: Binding) -> None:
        for each in space.value:
            self.bindings[each, identifier] = binding

    def find(self, identifier: str, space: Space) -> Binding | None:
        keys = [(each, identifier) for each in space.value]
        scope: Scope | None = self
        while scope:
            for key in keys:
                if key in scope.bindings:
                    return scope.bindings[key]
            scope = scope.parent
        return None


def binding_of(reference: Reference) -> Binding:
    scope, head, space = reference.scope, reference.head, reference.space
    if isinstance(head, Reference):
        return Binding(None, head)
    if not isinstance(head, str):
        return Binding(head)
    return scope.find(head, space) or Binding()


def name_of(reference: Reference) -> Name | None:
    start = binding_of(reference).name
    return start and Name(start.root, start.path + reference.path)
