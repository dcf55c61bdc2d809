"""Reads Java's declarations."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import STAR, Facts, Name
from margent_daemon.sources.code.languages.java import accessors, entities
from margent_daemon.sources.code.languages.java.expressions import ExpressionReader
from margent_daemon.sources.code.lexical.annotations import Annotation
from margent_daemon.sources.code.lexical.grammar import Binder, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, extended
from margent_daemon.sources.code.syntax import line_of, text_of


class JavaReader(ExpressionReader):
    def __init__(self) -> None:
        super().__init__()
        self._has_lombok = False
        self._lombok_fields: list[tuple[int, list[Annotation], Scope]] = []  # by position
        self._lombok_classes: list[tuple[int, Scope]] = []

    def read(self, text: str) -> Facts:
        self._has_lombok = "lombok." in text
        facts = super().read(text)
        definitions = facts.definitions
        for at, inside in self._lombok_classes:
            facts.aliases += accessors.lombok_builder(definitions[at], self.annotations[inside])
        for at, own, inside in self._lombok_fields:
            field = accessors.Field(definitions[at], own, self.annotations[inside])
            facts.aliases += accessors.lombok_members(field)
        written = {one.name for one in definitions if one.kind == "method"}
        facts.aliases = [alias for alias in facts.aliases if alias.name not in written]
        facts.aliases += accessors.as_properties(definitions)
        return facts

    def on_package_declaration(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_of(node, -1))
        self.package = text_of(part_of(node, -1))
        self.facts.namespaces.append(self.package)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        if written := child_of(node, "scoped_identifier", "identifier"):
            path, line = self.spelled(written, scope)[0].path, line_of(node)
            if child_of(node, "asterisk"):
                self.imported(".".join(path), STAR, line)
            else:
                self.bind_import(path, path[-1], scope, line)

    def unbound(self, mention: Mention, line: int) -> Name | None:
        if mention.path[0].endswith("Kt"):  # the class of a Kotlin file, which is no definition
            return extended(self.imported(self.package, mention.path[0], line), mention.path[1:])
        return super().unbound(mention, line)

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return (child_of(listed, "type_list") or listed).named_children

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        at, inside = len(self.facts.definitions), super().define_type(node, scope, kind)
        model, annotations = text_of(part_of(node, "name")), self.annotations[inside]
        self.facts.tables += entities.tables_of(
            model, line_of(node), annotations, self._stored(node)
        )
        if self._has_lombok and at < len(self.facts.definitions):
            self._lombok_classes.append((at, inside))
            self.open.add(inside)
        return inside

    def _stored(self, entity: Node) -> Iterator[entities.Field]:
        body = part_of(entity, "body")
        for field in body.named_children if body else ():
            if {"static", "transient"}.isdisjoint(text_of(child_of(field, "modifiers")).split()):
                for declarator in field.children_by_field_name("declarator"):
                    yield text_of(part_of(declarator, "name")), self.annotations_of(field)

    def define_function(self, node: Node, scope: Scope, kind: str) -> Scope:
        self.note_handler(node, text_of(part_of(node, "name")), scope)
        if kind == "constructor" and scope in self.annotations:
            builders = (one for one in self.annotations_of(node) if one.name == "Builder")
            self.annotations[scope] += builders
        if kind == "constant":
            self.construct(Mention(scope, ("this",), node.start_byte), line_of(node))
        return super().define_function(node, scope, kind)

    def result_of(self, node: Node, inside: Scope) -> Mention | None:
        if node.type == "enum_constant":
            return Mention(inside, ("this",), node.start_byte)
        return super().result_of(node, inside)

    def on_class_body(self, node: Node, scope: Scope) -> None:
        if scope.owner is not scope:  # of an anonymous class, whose members are local
            base, scope = self.type_made(node.parent, scope), scope.inner()
            scope.bases += filter(None, [base])
            scope.bind("this", Binding(None))
            if base:
                scope.bind("super", Binding(None, type=base))
        self.visit_children(node, scope)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        written = self.type_declared(part_of(node, "type"), scope)
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            name, value = part_of(declarator, "name"), part_of(declarator, "value")
            is_inferred = text_of(part_of(node, "type")) in ("var", "val")
            type_ = self.type_made(value, scope) if is_inferred else written
            if scope.prefix is not None:
                self._define_field(node, name, scope, type_, value)
            elif name:
                self.declare(name, scope, type_, 0 if scope.bases else name.end_byte)
            self.visit(value, scope)
        self.visit_children(node, scope, *declarators)

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def _define_field(
        self, node: Node, name: Node | None, scope: Scope, type_: Mention | None, value: Node | None
    ) -> None:
        at, bases = len(self.facts.definitions), [type_] if type_ else []
        read = type_ if node.type == "formal_parameter" else None  # a record's accessor
        self.define(node, name, scope, "field", bases, until=value, returns=read)
        if value and text_of(part_of(node, "type")) == "String":
            self.constants.add(text_of(name), text_of(value))
        if scope in self.open and at < len(self.facts.definitions):
            self._lombok_fields.append((at, self.annotations_of(node), scope))

    def on_formal_parameter(self, node: Node, scope: Scope) -> None:
        if scope.owner is not scope or scope.prefix is None:
            self.declare_all(node, scope, Binder())
            return
        name, type_ = part_of(node, "name"), self.type_declared(part_of(node, "type"), scope)
        self._define_field(node, name, scope, type_, None)  # of a record
        self.visit_children(node, scope, name)
