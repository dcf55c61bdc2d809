"""Walks a syntax tree by a Grammar. A language adds `on_<node type>` methods for the rest."""

from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM, Facts, UseKind
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, Space, stepped
from margent_daemon.sources.code.lexical.typer import Typer
from margent_daemon.sources.code.syntax import line_of, parsed, text_of

_TYPE_FIELDS = ("type", "returns")


class Reader(Typer):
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
        elif self.is_name(node):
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

    def use(self, node: Node, scope: Scope, kind: UseKind, space: Space = "any") -> None:
        mention, rest = self.spelled(node, scope)
        access = self.grammar.accesses.get(node.type)
        owner, member = (part_of(node, part) for part in access) if access else (None, None)
        if space != "any":
            mention = mention._replace(space=space)
        if owner and member and line_of(member) != line_of(node) and mention.space != "type":
            # Each step of a chain is used on its own line.
            after = self.type_made(owner, scope)
            mention = Mention(scope, ("", mention.path[-1]), node.start_byte, after=after)
            rest = [owner, *(other for other in rest if other.start_byte >= owner.end_byte)]
        self.mention(mention, kind, line_of(member or node))
        for other in rest:
            self.visit(other, scope)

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
        kind, type_ = "method" if is_method else kind, self.result_of(node, inside)
        if kind in ("function", "method"):
            self.define(node, name, scope, kind, returns=type_)
        else:
            self.define(node, name, scope, kind, [type_] if type_ else [], is_type=kind == "type")
        self.visit_children(node, inside, name)
        return inside

    def result_of(self, node: Node, inside: Scope) -> Mention | None:
        """The type that a function returns, that a constant has, or that an alias stands for."""
        written = filter(None, map(node.child_by_field_name, self.grammar.results))
        return self.type_declared(next(written, None), inside)

    def declare_all(self, node: Node, scope: Scope, binder: Binder) -> None:
        names = node.children_by_field_name(binder.names)
        value = node.child_by_field_name(binder.value)
        type_ = self.type_declared(node.child_by_field_name(binder.type), scope)
        if type_ is None:
            type_ = self.type_made(value, scope)
            type_ = stepped(type_, ITEM) if binder.is_loop else type_
        for name in names:
            self.declare(name, scope, type_, value.end_byte if value else 0)
        self.visit_children(node, scope, *names)

    def declare(self, name: Node, scope: Scope, type_: Mention | None, since: int = 0) -> None:
        """Declares a local variable, or each one in a list of them."""
        for word in name.named_children or [name]:
            scope.bind(text_of(word), Binding(None, type=type_, since=since))

    def on_type_parameter(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name") or part_of(node, 0)
        scope.bind(text_of(name), Binding(None, is_type=True))
        self.visit_children(node, scope, name)
