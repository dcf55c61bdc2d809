"""The uses of a C or C++ definition, whichever of its declarations they go through."""

from collections.abc import Iterator

from margent_daemon.sources.code.facts import (
    CONSTRUCTOR,
    FREE,
    MANY,
    NAMESPACE,
    POINTER,
    UNKNOWN,
    Name,
    Use,
)
from margent_daemon.sources.code.graph.lookup import CLASSES, Lookup
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part

_COMPILED = ("function", "method", CONSTRUCTOR, "variable")


def linking_to(codebase: Codebase, file: str) -> Iterator[tuple[str, int]]:
    """The lines of other files that use what this one defines, without having to include it."""
    facts, lookup = codebase.facts(file), Lookup(codebase)
    external = facts.linkage.external if facts.linkage else frozenset()
    for name in sorted(external & {one.name for one in facts.definitions if one.kind in _COMPILED}):
        for user, use, certain in LinkedUses(Symbol(codebase, file, name), lookup):
            if certain and user != file:
                yield from ((user, line) for line in use.lines)


class LinkedUses:
    def __init__(self, symbol: Symbol, lookup: Lookup | None = None) -> None:
        self._symbol = symbol
        self._lookup = lookup = lookup or Lookup(symbol.codebase)
        owner, _, self._word = (symbol.name or "").rpartition(".")
        named = lookup.meaning(symbol.file, Name(FREE, tuple(owner.split(".")))) if owner else ()
        self._is_member = any(not lookup.visibility.is_a(one, NAMESPACE) for one in named)
        self._owners = named if self._is_member else ()
        self._is_constructor = self._is_member and last_part(owner) == self._word
        self._is_namespace = lookup.visibility.is_a(symbol, NAMESPACE)
        self._overridden = {
            member
            for ancestor in lookup.ancestry(self._owners)
            if ancestor not in self._owners and lookup.visibility.is_a(ancestor, *CLASSES)
            for member in lookup.declared(ancestor, self._word)
        }

    def __iter__(self) -> Iterator[tuple[str, Use, bool]]:
        """Yields each file and use, and whether it is certain."""
        codebase = self._symbol.codebase
        for file in codebase.mentioning(self._word):
            facts = codebase.facts(file)
            for use in facts.uses if facts.linkage else ():
                if (
                    use.name.path[-1] == self._word
                    and (certain := self._judge(file, use)) is not None
                ):
                    yield file, use, certain

    def _is_rival(self, file: str, other: Symbol) -> bool:
        """Whether it is a file's private overload, which a call there most likely means."""
        visibility = self._lookup.visibility
        is_own = other.file == file and visibility.is_a(other, "function")
        return is_own and other.name not in visibility.linkage(file).external

    def _judge(self, file: str, use: Use) -> bool | None:
        """True if it is a use, False if it only may be, and None if it is not."""
        meaning = self._lookup.meaning(file, use.name)
        if self._symbol in meaning:
            return file == self._symbol.file or not any(
                self._is_rival(file, one) for one in meaning
            )
        if self._is_namespace:  # every file that opens it has the same one
            return any(one.name == self._symbol.name for one in meaning) or None
        if self._is_constructor:
            is_made = use.kind in ("call", "inherit") and not set(self._owners).isdisjoint(meaning)
            return use.kind == "call" if is_made else None
        if meaning:
            return False if self._overridden.intersection(meaning) else None
        path = use.name.path
        if len(path) == 1 and use.name.root != UNKNOWN:
            return False  # perhaps through an include, or a base class, that was not found
        steps = [step for step in path[:-1] if step.isidentifier()]
        if path[-2:-1] in ((MANY,), (POINTER,)) or (steps[:1] == ["std"] and len(steps) <= 2):
            return None  # a member of a standard type
        return False if self._is_member or (steps and len(steps) == len(path) - 1) else None
