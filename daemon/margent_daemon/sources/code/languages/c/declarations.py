"""Reads declarations of functions, variables and aliases, and what they define."""

from collections.abc import Iterable, Sequence

from tree_sitter import Node

from margent_daemon.sources.code.facts import (
    CALL,
    CONSTRUCTOR,
    DECLARATION,
    POINTED,
    Definition,
    Name,
)
from margent_daemon.sources.code.languages.c.expressions import Expressions
from margent_daemon.sources.code.languages.c.nodes import (
    Declarator,
    Spelling,
    declarator_of,
    has_word,
    spelling_of,
)
from margent_daemon.sources.code.languages.c.scopes import Scope, extended
from margent_daemon.sources.code.languages.c.tokens import LooseName
from margent_daemon.sources.code.syntax import last_line_of, line_of, signature_of, text_of

_IMPLICIT = ("~", *(f"operator{sign}" for sign in " +-*/%^&|~!=<>,(["))


class Declarations(Expressions):
    def __init__(self, loose: Iterable[LooseName], is_cpp: bool) -> None:
        super().__init__(loose, is_cpp)
        self.definitions: list[Definition] = []
        self.private: set[str] = set()

    def define(
        self,
        node: Node,
        name: Node,
        scope: Scope,
        kind: str,
        bases: Sequence[Name | None] = (),
        returns: Name | None = None,
        until: Node | None = None,
    ) -> None:
        if not (path := spelling_of(name).path) or not path[-1]:
            return
        qualified = scope.qualified(*path)
        is_static = has_word(node, "static") and not scope.within[1:]
        if scope.is_private or scope.is_local or is_static:
            self.private.add(qualified)
        lines = line_of(name), scope.first_line or line_of(node), last_line_of(node)
        signature = signature_of(node, until or node.child_by_field_name("body"))
        caller = "C++" if path[-1].startswith(_IMPLICIT) else "The system" * (qualified == "main")
        known = tuple(filter(None, bases))
        definition = Definition(qualified, kind, *lines, signature, known, returns, caller)
        self.definitions.append(definition)

    def declared_type(self, node: Node, scope: Scope) -> Name | None:
        """Visits a declaration's specifier, and returns the type that it names."""
        self.visit(scope, specifier := node.child_by_field_name("type"))
        return scope.type_of(specifier)

    def on_declaration(self, node: Node, scope: Scope) -> None:
        type_ = self.declared_type(node, scope)
        parts = node.children_by_field_name("declarator")
        read = [*parts, node.child_by_field_name("type")]
        for part in parts:
            declarator = declarator_of(part)
            self.visit(scope, *declarator.rest)
            if node.type == "type_definition":
                self._alias(node, declarator, type_, scope)
            elif scope.is_local and not has_word(node, "extern"):
                self._local(node, declarator, type_, scope)
            elif declarator.function or text_of(declarator.name).startswith("operator "):
                self._function(node, declarator, type_, scope)
            else:
                self._variable(node, declarator, type_, scope)
        self.visit(scope, *(child for child in node.named_children if child not in read))

    on_field_declaration = on_type_definition = on_declaration

    def on_for_range_loop(self, node: Node, scope: Scope) -> None:
        self.on_declaration(node, scope.inner(is_local=True))

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        declarator = declarator_of(node.child_by_field_name("declarator"))
        if scope.is_local:  # a macro that loops
            self.visit(scope, *node.named_children)
        else:
            self._function(node, declarator, self.declared_type(node, scope), scope)

    def on_parameter_declaration(self, node: Node, scope: Scope) -> None:
        declarator = declarator_of(node.child_by_field_name("declarator"))
        type_ = self.declared_type(node, scope)
        scope.variables[text_of(declarator.name)] = type_
        parameters = declarator.function.named_children[1:] if declarator.function else ()
        self.visit(scope.inner(is_local=True), *declarator.rest, *parameters)
        self.visit(scope, node.child_by_field_name("default_value"))

    on_optional_parameter_declaration = on_parameter_declaration
    on_variadic_parameter_declaration = on_parameter_declaration

    def on_alias_declaration(self, node: Node, scope: Scope) -> None:
        declarator = declarator_of(node.child_by_field_name("name"))
        self._alias(node, declarator, self.declared_type(node, scope), scope)

    def _alias(self, node: Node, declarator: Declarator, type_: Name | None, scope: Scope) -> None:
        name, function = declarator.name, declarator.function
        self.visit(scope.inner(is_local=True), *(function.named_children[1:] if function else ()))
        if scope.is_local:
            scope.types[text_of(name)] = type_
        elif name and not (type_ and type_.path == (text_of(name),)):  # `typedef struct a a`
            self.define(node, name, scope, "type", [type_])

    def _local(self, node: Node, declarator: Declarator, type_: Name | None, scope: Scope) -> None:
        name, specifier = declarator.name, node.child_by_field_name("type")
        value = declarator.value or node.child_by_field_name("value")
        if specifier and specifier.type == "placeholder_type_specifier":
            items = scope.value_of(node.child_by_field_name("right"))
            type_ = scope.value_of(value) or extended(items, "begin", CALL, POINTED)
        elif not declarator.is_indirect and (not value or value.type.endswith("_list")):
            self.note_construction(specifier, scope)
        if name and name.type == "structured_binding_declarator":
            scope.variables |= dict.fromkeys(map(text_of, name.named_children))
        else:
            scope.variables[text_of(name)] = type_
        if declarator.function:  # `Lock lock(mutex)`, which the grammar takes for a function
            self.visit_as_values(declarator.function.named_children[1:], scope)
        self.initialise(declarator.value, type_, scope)

    def _variable(
        self, node: Node, declarator: Declarator, type_: Name | None, scope: Scope
    ) -> None:
        if not declarator.name:
            return
        value = declarator.value or node.child_by_field_name("default_value")
        is_field = node.type == "field_declaration"
        is_elsewhere = not value and has_word(node, "static" if is_field else "extern")
        kind = DECLARATION if is_elsewhere else "field" if is_field else "variable"
        inside = self._inside(spelling_of(declarator.name), scope, line_of(declarator.name))
        specifier = node.child_by_field_name("type")
        until = specifier.child_by_field_name("body") if specifier else None
        outer = Scope(within=scope.within[:1]) if scope.is_local else scope
        self.define(node, declarator.name, outer, kind, [type_], until=until or value)
        if not (declarator.is_indirect or is_elsewhere):
            self.note_construction(specifier, scope, is_certain=not is_field)
        self.initialise(declarator.value, type_, inside)

    def _function(
        self, node: Node, declarator: Declarator, type_: Name | None, scope: Scope
    ) -> None:
        name, function = declarator.name, declarator.function
        spelling = spelling_of(name)
        inside = self._inside(spelling, scope, line_of(name or node))
        parts = function.named_children[1:] if function else []
        if trailing := next((part for part in parts if part.type == "trailing_return_type"), None):
            type_ = inside.type_of(trailing.named_children[0])
        self.visit(inside, *parts)
        kind, until = DECLARATION, None
        if node.type == "function_definition":
            read = [node.child_by_field_name(field) for field in ("type", "declarator")]
            rest = [child for child in node.named_children if child not in read]
            self.visit(inside, *declarator.rest, *rest)
            until = next((one for one in rest if one.type == "field_initializer_list"), None)
            kind = "method" if inside.within[1:] else "function"
            if inside.within[1:] and inside.within[-1:] == spelling.path[-1:]:
                kind = CONSTRUCTOR
        if name:
            outer = Scope(within=scope.within[:1]) if scope.is_local else scope
            self.define(node, name, outer, kind, returns=type_, until=until)

    def _inside(self, name: Spelling, scope: Scope, line: int) -> Scope:
        """The scope of what follows a declared name. `Db::open` uses `Db`, and sees its members."""
        self.note_spelled(name._replace(path=name.path[:-1]), scope, "other", line, is_type=True)
        return scope.inner((*scope.within, *name.path[:-1]), is_local=True)
