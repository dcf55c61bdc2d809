"""What Java, Kotlin and C# share: members in scope, constructors and annotations."""

from collections.abc import Iterable

from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import HERE, UNKNOWN, Facts, Name, Route
from margent_daemon.sources.code.lexical.annotations import Annotated, Annotation, Constants
from margent_daemon.sources.code.lexical.reader import Reader
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, extended
from margent_daemon.sources.code.syntax import line_of

_MOST_HOLDERS = 8


class ClassReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self.constants = Constants()
        self.annotations: dict[Scope, list[Annotation]] = {}  # of each class
        self.open: set[Scope] = set()  # classes with members that neither file nor bases show
        self._holders: dict[Scope, list[Name]] = {}
        self._annotated: list[Annotated] = []
        self._constructions: list[tuple[Mention, int]] = []
        self._extensions: dict[int, Mention | None] = {}  # by the definition's position

    def annotations_of(self, node: Node) -> list[Annotation]:
        raise NotImplementedError

    def routes_of(self, method: Annotated) -> Iterable[Route]:
        raise NotImplementedError

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        inside = super().define_type(node, scope, kind)
        self.annotations[inside] = self.annotations_of(node)
        return inside

    def note_handler(self, function: Node, word: str, scope: Scope) -> None:
        """Keeps a method's annotations until every constant that they may name is known."""
        own, around = self.annotations_of(function), self.annotations.get(scope, ())
        if scope.prefix and (own or around):
            name = ".".join((*scope.prefix, word))
            self._annotated.append(Annotated(name, line_of(function), own, around))

    def construct(self, type_: Mention | None, line: int) -> None:
        """A constructor that runs though its class is not named, as in `super(...)`."""
        if type_:
            self._constructions.append((type_, line))

    def extend(self, receiver: Mention | None) -> None:
        """Marks the latest definition as an extension of a type."""
        self._extensions[len(self.facts.definitions) - 1] = receiver

    def may_be_member(self, mention: Mention) -> bool:
        """Whether a name that the file does not declare looks like a value or a method."""
        return mention.space != "type"

    def as_members(self, mention: Mention) -> Iterable[Name]:
        holders = self.holders(mention.scope) if self.may_be_member(mention) else ()
        return [extended(holder, mention.path) for holder in holders]

    def holders(self, scope: Scope) -> list[Name]:
        """What lends a scope members that the file does not show, from the inside out."""
        around: list[Scope] = []
        current: Scope | None = scope
        while current and current not in self._holders:
            around.append(current)
            current = current.parent
        names = self._holders[current] if current else []
        for one in reversed(around):
            self._holders[one] = names  # for its own bases, which are written within it
            if one.prefix and (one.bases or one in self.open):
                names = [Name(HERE, one.prefix), *names]
            elif one.bases:  # a class without a name, or a receiver
                names = [name for base in one.bases for name in self.meanings(base, 1)] + names
            names = self._holders[one] = names[:_MOST_HOLDERS]
        return names

    def settled(self) -> Facts:
        for type_, line in self._constructions:
            for name in self.meanings(type_, line):
                self.uses.add(name, "call", line, len(name.path), True)
        for at, receiver in self._extensions.items():
            one = self.facts.definitions[at]
            extended_ = (Name(UNKNOWN), *self.meanings(receiver, one.line))[-1]
            self.facts.definitions[at] = replace(one, extends=extended_)
        self.facts.routes += (route for one in self._annotated for route in self.routes_of(one))
        return super().settled()
