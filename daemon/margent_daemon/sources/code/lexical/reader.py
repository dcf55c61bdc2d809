"""Walks a syntax tree by a Grammar. A language adds `on_<node type>` methods for the rest."""

from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from margent_daemon.sources.code.facts import Facts, UseKind
from margent_daemon.sources.code.lexical.collector import Collector
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, Space
from margent_daemon.sources.code.syntax import line_of, parsed, text_of

_TYPE_FIELDS = ("type", "returns")


class Reader(Collector):
    grammar: ClassVar[Grammar]

    def __init__(self) -> None:
        super().__init__()
        self._pending: list[tuple[Node, Scope, UseKind, Space]] = []

    def read(self, text: str) -> Facts:
        root = parsed(self.grammar.language, text)
        self.facts.has_errors = root.has_error
        stack: list[tuple[Node, Scope, UseKind, Space]] = [(root, self.top, "other", "any")]
        while stack:
            self._step(*stack.pop())
            stack.extend(reversed(self._pending))
            self._pending.clear()
        return self.settled()

    def _step(self, node: Node, scope: Scope, kind: UseKind, space: Space) -> None:
        grammar, form = self.grammar, node.type
        if special := getattr(self, f"on_{form}", None):
            special(node, scope)
        elif form in grammar.words or form in grammar.accesses or form in grammar.wrappers:
            self.use(node, scope, kind, space)
        elif form in grammar.calls:
            callee = part_of(node, grammar.calls[form])
            self.visit(callee, scope, "call", "type" if form in grammar.constructions else "any")
            self.visit_children(node, scope, callee)
        elif form in grammar.types:
            self.define_type(node, scope, grammar.types[form])
        elif form in grammar.functions:
            self.define_function(node, scope, grammar.functions[form])
        elif form in grammar.binders:
            self.declare_all(node, scope, grammar.binders[form])
        elif form not in grammar.ignored:
            self.visit_children(node, scope.inner() if form in grammar.blocks else scope)

    def visit(
        self, node: Node | None, scope: Scope, kind: UseKind = "other", space: Space = "any"
    ) -> None:
        if node:
            self._pending.append((node, scope, kind, space))

    def visit_children(self, node: Node, scope: Scope, *but: Node | None) -> None:
        types = [node.child_by_field_name(field) for field in _TYPE_FIELDS]
        for child in node.named_children:
            if child not in but:
                self.visit(child, scope, space="type" if child in types else "any")

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        """The dotted name that a node is, and the other nodes within it."""
        grammar, rest = self.grammar, list[Node]()
        words: list[str] = []
        current: Node | None = node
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
                current = None
        path = (text_of(current), *reversed(words))
        space = self.space_of(current) if current else "any"
        return Mention(scope, path, node.start_byte, space), rest

    def space_of(self, word: Node) -> Space:
        return "type" if word.type in ("type_identifier", "package_identifier") else "any"

    def use(self, node: Node, scope: Scope, kind: UseKind, space: Space = "any") -> None:
        mention, rest = self.spelled(node, scope)
        access = self.grammar.accesses.get(node.type)
        member = part_of(node, access[1]) if access else None
        if space != "any":
            mention = mention._replace(space=space)
        self.mention(mention, kind, line_of(member or node))
        for other in rest:
            self.visit(other, scope)

    def type_named(self, node: Node | None, scope: Scope) -> Mention | None:
        mention = self.spelled(node, scope)[0] if node else None
        if mention is None or mention.path[0] in ("", "var"):
            return None
        return mention._replace(space="type")

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        if value is None or value.type not in self.grammar.constructions:
            return None
        return self.type_named(part_of(value, self.grammar.constructions[value.type]), scope)

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        name = node.child_by_field_name("name")
        inside = scope.inner(None if scope.prefix is None else (*scope.prefix, text_of(name)))
        inside.owner, inside.lends_names = inside, self.grammar.implicit_this
        lists = [child for child in node.named_children if child.type in self.grammar.base_lists]
        for base in (base for listed in lists for base in self.bases_in(listed)):
            self.inherit(base, inside)
        self.define(node, name, scope, kind, inside.bases, is_type=True)
        if self.grammar.implicit_this:
            inside.bind("this", Binding(None, type=Mention(scope, (text_of(name),), 0, "type")))
            for word in ("super", "base"):
                inside.bind(word, Binding(None, type=next(iter(inside.bases), None)))
        self.visit_children(node, inside, name, *lists)
        return inside

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return listed.named_children

    def inherit(self, base: Node, inside: Scope) -> None:
        if named := self.type_named(base, inside):
            inside.bases.append(named)
        self.visit(base, inside, "inherit", "type")

    def define_function(self, node: Node, scope: Scope, kind: str) -> Scope:
        name, inside = node.child_by_field_name("name"), scope.inner()
        is_method = kind == "function" and scope.owner is scope
        self.define(node, name, scope, "method" if is_method else kind, is_type=kind == "type")
        self.visit_children(node, inside, name)
        return inside

    def declare_all(self, node: Node, scope: Scope, binder: Binder) -> None:
        names = node.children_by_field_name(binder.names)
        value = node.child_by_field_name(binder.value)
        type_ = self.type_named(node.child_by_field_name(binder.type), scope)
        since = value.end_byte if value else 0
        for name in names:
            self.declare(name, scope, type_ or self.type_made(value, scope), since)
        self.visit_children(node, scope, *names)

    def declare(self, name: Node, scope: Scope, type_: Mention | None, since: int = 0) -> None:
        """Declares a local variable, or each one in a list of them."""
        for word in name.named_children or [name]:
            scope.bind(text_of(word), Binding(None, type=type_, since=since))

    def on_type_parameter(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name") or part_of(node, 0)
        scope.bind(text_of(name), Binding(None, is_type=True))
        self.visit_children(node, scope, name)
