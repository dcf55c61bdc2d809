"""Reads names and types from expressions: what a node spells, and where its members are."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import CALL, ITEM, MANY
from margent_daemon.sources.code.lexical.collector import Collector
from margent_daemon.sources.code.lexical.grammar import part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, Space, stepped
from margent_daemon.sources.code.syntax import text_of

_DEEPEST = 24  # calls in a chain, or types within types


class Typer(Collector):
    def __init__(self) -> None:
        super().__init__()
        self._depth = 0

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        """The dotted name that a node is, and the other nodes within it."""
        grammar, rest = self.grammar, list[Node]()
        words: list[str] = []
        current: Node | None = node
        after = None
        while current and current.type not in grammar.words:
            if current.type in grammar.wrappers:
                core = part_of(current, grammar.wrappers[current.type])
                rest += [child for child in current.named_children if child != core]
                current = core
            elif current.type in grammar.accesses:
                current, member = (part_of(current, p) for p in grammar.accesses[current.type])
                if member and member.type in grammar.wrappers:
                    member, *arguments = member.named_children
                    rest += arguments
                words.append(text_of(member))
            else:
                rest.append(current)
                after, current = self.type_within(current, scope), None
        path = (text_of(current), *reversed(words))
        space = self.space_of(current) if current else "any"
        return Mention(scope, path, node.start_byte, space, after), rest

    def space_of(self, word: Node) -> Space:
        return "type" if word.type in ("type_identifier", "package_identifier") else "any"

    def is_name(self, node: Node) -> bool:
        grammar, form = self.grammar, node.type
        return form in grammar.words or form in grammar.accesses or form in grammar.wrappers

    def type_named(self, node: Node | None, scope: Scope) -> Mention | None:
        """The class that a written type names, whatever its arguments."""
        mention = self.spelled(node, scope)[0] if node else None
        if mention is None or mention.path[0] in ("", "var"):
            return None
        return mention._replace(space="type")

    def type_declared(self, node: Node | None, scope: Scope) -> Mention | None:
        """The type of a variable or a result, seen through pointers and into containers."""
        grammar, steps = self.grammar, list[str]()
        while node and len(steps) < _DEEPEST:
            if node.type in grammar.arrays:
                node = part_of(node, grammar.arrays[node.type])
                steps.append(MANY)
                continue
            named = self.type_named(node, scope)
            word = named.path[-1] if named else ""
            held = self._last_argument(node)
            if held and (word in grammar.containers or word in grammar.pointers):
                node = held
                steps += [MANY] if word in grammar.containers else []
            elif named is None and node.type in grammar.wrappers:
                node = part_of(node, grammar.wrappers[node.type])
            else:
                return stepped(named, *steps) if steps else named
        return None

    def _last_argument(self, type_: Node | None) -> Node | None:
        grammar = self.grammar
        while type_:
            if listed := next((c for c in type_.named_children if "argument" in c.type), None):
                return self.argument_held(type_, listed)
            if type_.type in grammar.wrappers:
                type_ = part_of(type_, grammar.wrappers[type_.type])
            elif type_.type in grammar.accesses:
                type_ = part_of(type_, grammar.accesses[type_.type][1])
            else:
                break
        return None

    def argument_held(self, _generic: Node, arguments: Node) -> Node | None:
        return part_of(arguments, -1)

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        """Where an expression's members are. A language adds its own forms of expression."""
        if value is None:
            return None
        grammar, form = self.grammar, value.type
        if form in grammar.constructions:
            return self.type_declared(part_of(value, grammar.constructions[form]), scope)
        if form in grammar.calls:
            return stepped(self.type_within(part_of(value, grammar.calls[form]), scope), CALL)
        if form in grammar.subscripts:
            return stepped(self.type_within(part_of(value, grammar.subscripts[form]), scope), ITEM)
        return self.spelled(value, scope)[0] if self.is_name(value) else None

    def type_within(self, part: Node | None, scope: Scope) -> Mention | None:
        """`type_made` for a part of an expression. It gives up where they nest too deeply."""
        if self._depth >= _DEEPEST:
            return None
        self._depth += 1
        found = self.type_made(part, scope)
        self._depth -= 1
        return found
