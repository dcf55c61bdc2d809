"""What each name means where it is written. Asked once the whole file has been walked."""

from __future__ import annotations

from bisect import bisect, insort
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from margent_daemon.sources.code.facts import FREE, Name

# What a name's position lets it be: `Order Order` is a type and then a value.
Space = Literal["any", "type", "member"]

_SINCE = attrgetter("since")


class Mention(NamedTuple):
    """A dotted name as written. Its path starts with "" if it follows some other expression."""

    scope: Scope
    path: tuple[str, ...]
    at: int  # byte
    space: Space = "any"
    after: Mention | None = None  # that expression, if its type can be followed


class Binding(NamedTuple):
    name: Name | None  # None for a local variable or a type parameter
    is_type: bool = False  # or a module: anything that may stand where a type does
    type: Mention | None = None  # of a local variable
    since: int = 0  # the byte from which it is visible


@dataclass(eq=False)
class Scope:
    parent: Scope | None = None
    prefix: tuple[str, ...] | None = None  # of its definitions; None where they are local
    owner: Scope | None = None  # the innermost class around it
    bases: list[Mention] = field(default_factory=list)
    lends_names: bool = True  # false where members are reached only through their type
    bindings: dict[str, list[Binding]] = field(default_factory=dict)

    def inner(self, prefix: tuple[str, ...] | None = None) -> Scope:
        return Scope(self, prefix, self.owner)

    def bind(self, word: str, binding: Binding) -> None:
        insort(self.bindings.setdefault(word, []), binding, key=_SINCE)


def binding_of(mention: Mention) -> Binding | None:
    scope: Scope | None = mention.scope
    while scope:
        if bindings := scope.bindings.get(mention.path[0]):
            for at in reversed(range(bisect(bindings, mention.at, key=_SINCE))):
                if _fits(bindings[at], mention.space):
                    return bindings[at]
        scope = scope.parent
    return None


def _fits(binding: Binding, space: Space) -> bool:
    if space == "type":
        return binding.is_type
    return space == "any" or binding.name is not None


def meaning_of(mention: Mention) -> Name | None:
    """Resolves a mention. None if it starts at a variable or an expression."""
    if not mention.path[0]:
        return None
    binding = binding_of(mention)
    if binding is None:
        return Name(FREE, mention.path)
    return binding.name and extended(binding.name, mention.path[1:])


def stepped(mention: Mention | None, *steps: str) -> Mention | None:
    """What some further steps reach, such as a member, a CALL or an ITEM."""
    return mention and Mention(mention.scope, ("", *steps), mention.at, after=mention)


def extended(name: Name, path: tuple[str, ...]) -> Name:
    return Name(name.root, name.path + path)
