"""Walks a syntax tree in the order of the source, and notes each use of a name."""

from collections.abc import Iterable

from tree_sitter import Node

from margent_daemon.sources.code.facts import UNKNOWN, Name, UseKind
from margent_daemon.sources.code.languages.c.nodes import NAMES, Spelling, spelling_of
from margent_daemon.sources.code.languages.c.scopes import MAKERS, Scope, extended
from margent_daemon.sources.code.languages.c.tokens import LooseName, loose_names, tokens_of
from margent_daemon.sources.code.syntax import Uses, last_line_of, line_of, text_of

_BLOCKS = frozenset(
    {"compound_statement", "for_statement", "if_statement", "while_statement", "switch_statement"}
    | {"catch_clause", "lambda_expression"}
)
_TYPES = ("type_identifier", "template_type")


class Expressions:
    """A subclass adds an `on_<node type>` method for each kind of declaration."""

    def __init__(self, loose: Iterable[LooseName], is_cpp: bool) -> None:
        self.uses = Uses()
        self._is_cpp = is_cpp
        self._loose = sorted(loose, reverse=True)
        self._pending: list[tuple[Node, Scope, UseKind]] = []

    def walk(self, root: Node) -> None:
        stack: list[tuple[Node, Scope, UseKind]] = [(root, top := Scope(), "other")]
        while stack:
            node, scope, kind = stack.pop()
            self._use_loose(scope, line_of(node))
            if special := getattr(self, f"on_{node.type}", None):
                special(node, scope)
            elif node.type in NAMES or node.type in ("field_expression", "primitive_type"):
                self._use(node, scope, kind)
            else:
                inside = scope.inner(is_local=True) if node.type in _BLOCKS else scope
                self.visit(inside, *node.named_children)
            stack += reversed(self._pending)
            self._pending.clear()
        self._use_loose(top, None)

    def visit(self, scope: Scope, *nodes: Node | None, kind: UseKind = "other") -> None:
        self._pending += ((node, scope, kind) for node in nodes if node)

    def on_else_clause(self, node: Node, scope: Scope) -> None:
        """An `else if` shares its scope with the first `if`, so that a long chain is not deep."""
        for child in node.named_children:
            self.visit(scope, *(child.named_children if child.type == "if_statement" else [child]))

    def note(self, name: Name | None, kind: UseKind, line: int) -> None:
        """Notes a use of a name's last step. The earlier ones are noted where they are written."""
        if name and name.path:
            self.uses.add(name, kind, line, len(name.path) - 1)

    def note_member(self, name: Name | None, word: str, kind: UseKind, line: int) -> None:
        self.note(name or Name(UNKNOWN, (word,)), kind, line)

    def note_spelled(
        self, spelling: Spelling, scope: Scope, kind: UseKind, line: int, *, is_type: bool = False
    ) -> None:
        path = spelling.path
        for count, word in enumerate(path[:8], 1):
            is_last = count == len(path)
            as_type = is_type or not is_last
            name = scope.named(spelling._replace(path=path[:count]), is_type=as_type)
            if count > 1:
                self.note_member(name, word, kind if is_last else "other", line)
            elif not scope.binding(word, is_type=as_type):
                self.note(name, kind if is_last else "other", line)
        self.visit(scope, *spelling.arguments)

    def note_construction(
        self, specifier: Node | None, scope: Scope, is_certain: bool = True
    ) -> None:
        """Notes that declaring a variable of this type runs its constructor."""
        name = scope.named(spelling_of(specifier), is_type=True)
        if name and specifier and specifier.type in NAMES and self._is_cpp:
            made = name if is_certain else None
            self.note_member(made, name.path[-1], "call", line_of(specifier))

    def visit_as_values(self, nodes: Iterable[Node], scope: Scope) -> None:
        """Notes the names in arguments that the grammar has taken for parameters."""
        for node in nodes:
            self._use_names(loose_names(list(tokens_of(text_of(node), line_of(node)))), scope)

    def _use(self, node: Node, scope: Scope, kind: UseKind) -> None:
        if node.type == "field_expression":
            member = spelling_of(field := node.child_by_field_name("field"))
            if field and member.path:
                self.note_member(scope.value_of(node), member.path[-1], kind, line_of(field))
            self.visit(scope, node.child_by_field_name("argument"), *member.arguments)
        elif node.type == "primitive_type" and not text_of(node).endswith("_t"):
            return
        elif (spelling := spelling_of(node)).path:
            line = line_of(node) if spelling.arguments else last_line_of(node)
            self.note_spelled(spelling, scope, kind, line, is_type=node.type in _TYPES)
            if spelling.path[-1] in MAKERS:
                self.note(scope.argument_of(spelling), "call", line)
        else:
            self.visit(scope, *node.named_children)

    def _use_loose(self, scope: Scope, until: int | None) -> None:
        while self._loose and (until is None or self._loose[-1].line <= until):
            self._use_names([self._loose.pop()], scope)

    def _use_names(self, names: Iterable[LooseName], scope: Scope) -> None:
        for line, path, is_member, is_called in names:
            kind: UseKind = "call" if is_called else "other"
            if is_member:
                self.note_member(None, path[-1], kind, line)
            else:
                self.note_spelled(Spelling(path), scope, kind, line)

    def _made(self, node: Node, scope: Scope, field: str) -> None:
        called = node.child_by_field_name(field)
        self.visit(scope, called, kind="call")
        self.visit(scope, *(child for child in node.named_children if child != called))

    def on_call_expression(self, node: Node, scope: Scope) -> None:
        self._made(node, scope, "function")

    def on_new_expression(self, node: Node, scope: Scope) -> None:
        self._made(node, scope, "type")

    def on_compound_literal_expression(self, node: Node, scope: Scope) -> None:
        type_ = node.child_by_field_name("type")
        self.visit(scope, type_, kind="call")
        self.initialise(node.child_by_field_name("value"), scope.type_of(type_), scope)

    def on_field_initializer(self, node: Node, scope: Scope) -> None:
        """A member or a base class, in the list before a constructor's body."""
        name, *arguments = node.named_children
        self.note_spelled(spelling_of(name), scope, "call", line_of(name), is_type=True)
        self.visit(scope, *arguments)

    def on_initializer_list(self, node: Node, scope: Scope) -> None:
        self.initialise(node, None, scope)

    def on_offsetof_expression(self, node: Node, scope: Scope) -> None:
        type_, word = node.child_by_field_name("type"), text_of(node.child_by_field_name("member"))
        self.note_member(extended(scope.type_of(type_), word), word, "other", line_of(node))
        self.visit(scope, type_)

    def initialise(self, value: Node | None, type_: Name | None, scope: Scope) -> None:
        """Visits a value, and notes the fields that it sets by name: `{.open = open_file}`."""
        pending = [(value, type_)]
        while pending:
            node, of = pending.pop()
            if node and node.type == "initializer_list":
                pending += ((child, of) for child in reversed(node.named_children))
            elif node and node.type == "initializer_pair":
                for designator in node.children_by_field_name("designator"):
                    if designator.type.startswith("field_"):
                        word = text_of(designator).lstrip(". \n")
                        of = extended(of, word)
                        self.note_member(of, word, "other", line_of(designator))
                    else:
                        self.visit(scope, designator)
                pending.append((node.child_by_field_name("value"), of))
            else:
                self.visit(scope, node)
