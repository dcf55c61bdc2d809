"""Gathers what a walk finds, and turns it into Facts once every scope is known."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import (
    HERE,
    UNKNOWN,
    UNNAMED,
    Definition,
    Facts,
    Import,
    Name,
    UseKind,
)
from margent_daemon.sources.code.lexical.grammar import Grammar
from margent_daemon.sources.code.lexical.scopes import (
    Binding,
    Mention,
    Scope,
    binding_of,
    extended,
    meaning_of,
)
from margent_daemon.sources.code.syntax import Uses, last_line_of, line_of, signature_of, text_of

Path = tuple[str, ...]

_BODIES = ("arguments", "body", "accessors", "value")
_MOST_STEPS = 60  # through variables and calls, from a value back to a declared name


class Collector:
    grammar: ClassVar[Grammar]

    def __init__(self) -> None:
        self.facts = Facts()
        self.top = Scope(prefix=())
        self.uses = Uses()
        self._mentions: list[tuple[Mention, UseKind, int]] = []
        self._bases: defaultdict[str, list[Sequence[Mention]]] = defaultdict(list)
        self._results: dict[int, Mention] = {}  # by the definition's position
        self._undefined: list[tuple[str, Mention, int]] = []
        self._imports: dict[tuple[str, str | None], int] = {}

    def mention(self, mention: Mention, kind: UseKind, line: int) -> None:
        self._mentions.append((mention, kind, line))

    def mention_field(self, word: Node, of: Mention | None) -> None:
        """A field that a literal of this type sets."""
        self.mention(Mention(self.top, ("", text_of(word)), 0, after=of), "other", line_of(word))

    def imported(self, module: str, name: str | None, line: int) -> Name:
        index = self._imports.setdefault((module, name), len(self.facts.imports))
        if index == len(self.facts.imports):
            self.facts.imports.append(Import(module, name, line))
        return Name(index)

    def define(
        self,
        node: Node,
        name: Node | None,
        scope: Scope,
        kind: str,
        bases: Sequence[Mention] = (),
        *,
        is_type: bool = False,
        until: Node | None = None,
        returns: Mention | None = None,
        caller: str = "",
    ) -> None:
        """A variable's base is its declared type, since that is where its members are."""
        word = text_of(name)
        if name is None or word in ("", "_"):
            return
        if scope.prefix is None:
            scope.bind(word, Binding(None, is_type))
            return
        path = (*scope.prefix, word)
        if scope.lends_names and kind != "constructor":
            scope.bind(word, Binding(Name(HERE, path), is_type))
        if not scope.prefix:
            self.facts.exports[word] = Name(HERE, path)
        lines = line_of(name), line_of(node), last_line_of(node)
        signature = self._signature(node, until)
        if returns:
            self._results[len(self.facts.definitions)] = returns
        definition = Definition(".".join(path), kind, *lines, signature, caller=caller)
        self.facts.definitions.append(definition)
        self._bases[".".join(path)].append(bases)  # a list that the walk may yet add to

    def add_base(self, path: tuple[str, ...], base: Mention) -> None:
        self._bases[".".join(path)].append([base])

    def add_field(self, owner: Path | None, name: str, type_: Mention | None, line: int) -> None:
        """Gives a type to a member that has no definition, such as a tuple's `0`."""
        if type_ and owner:
            self._undefined.append((".".join((*owner, name)), type_, line))

    def _signature(self, node: Node, until: Node | None) -> str:
        until = until or next(filter(None, map(node.child_by_field_name, _BODIES)), None)
        first = node.children[0] if node.children else node
        parts = (
            (*first.children, *node.children[1:]) if first.type == "modifiers" else node.children
        )
        since = next((part for part in parts if part.type not in self.grammar.decorations), None)
        return signature_of(node, until, since)

    def settled(self) -> Facts:
        definitions = self.facts.definitions
        for index, definition in enumerate(definitions):
            bases = chain.from_iterable(self._bases.pop(definition.name, ()))
            names = (name for base in bases for name in self.meanings(base, definition.line))
            results = self.meanings(self._results.get(index), definition.line)
            returns = results[-1] if results else None
            definitions[index] = replace(definition, bases=tuple(names), returns=returns)
        for field, type_, line in self._undefined:
            self.facts.fields[field] = tuple(self.meanings(type_, line))
        for mention, kind, line in self._mentions:
            self.record(mention, kind, line)
        self.facts.uses = self.uses.collected()
        return self.facts

    def meanings(self, mention: Mention | None, line: int) -> list[Name]:
        """The names that lead to a value's members, through the variables and calls before it."""
        steps: tuple[str, ...] = ()
        for _ in range(_MOST_STEPS):
            if mention is None:
                break
            binding = _start_of(mention)
            if binding is None:
                names = (*self.as_members(mention), self.unbound(mention, line))
                return [extended(name, steps) for name in names if name]
            steps = mention.path[1:] + steps
            if binding.name:
                return [extended(binding.name, steps)]
            mention = binding.type
        return []

    def record(self, mention: Mention, kind: UseKind, line: int) -> None:
        binding, members = _start_of(mention), mention.path[1:]
        if binding is None:
            for member in self.as_members(mention):
                self.uses.add(member, kind, line, len(member.path) - len(mention.path), True)
            if name := self.unbound(mention, line):
                self.uses.add(name, kind, line)
        elif binding.name:
            name = binding.name  # `save()` does not write the `Order` of `Order.save`
            implied, is_root_implied = max(len(name.path) - 1, 0), bool(name.path)
            self.uses.add(extended(name, members), kind, line, implied, is_root_implied)
        elif members and (owners := self.meanings(binding.type, line)):
            for owner in owners:
                self.uses.add(extended(owner, members), kind, line, len(owner.path), True)
        else:
            for position, step in enumerate(members, 1):
                if step not in UNNAMED:
                    step_kind = kind if position == len(members) else "other"
                    self.uses.add(Name(UNKNOWN, (step,)), step_kind, line)

    def unbound(self, mention: Mention, _line: int) -> Name | None:
        """What a name means that nothing in the file declares."""
        return meaning_of(mention)

    def as_members(self, _mention: Mention) -> Iterable[Name]:
        """The members that such a name may be, which its class gets from other files."""
        return ()


def _start_of(mention: Mention) -> Binding | None:
    """What a mention starts at. An expression is like a variable without a name."""
    return binding_of(mention) if mention.path[0] else Binding(None, type=mention.after)
