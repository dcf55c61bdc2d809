"""Reads Java, with JPA's entities."""

import re
from collections.abc import Iterable, Sequence

import tree_sitter_java
from tree_sitter import Node

from margent_daemon.sources.code.facts import STAR, Name, Table
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.reader import Reader
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, extended
from margent_daemon.sources.code.syntax import line_of, text_of

_NOT_A_COLUMN = re.compile(r"\b(static|transient|Transient|OneToMany|ManyToMany)\b")


class JavaReader(Reader):
    grammar = Grammar(
        language=tree_sitter_java.language,
        words={"identifier", "type_identifier", "this", "super"},
        accesses={
            "field_access": ("object", "field"),
            "method_reference": (0, -1),
            "scoped_identifier": ("scope", "name"),
            "scoped_type_identifier": (0, -1),
        },
        wrappers={"generic_type": 0, "parenthesized_expression": 0},
        calls={"object_creation_expression": "type"},
        constructions={"object_creation_expression": "type", "cast_expression": "type"},
        blocks={"block", "for_statement", "catch_clause", "try_with_resources_statement"}
        | {"switch_block", "switch_rule", "constructor_body"},
        types={
            "class_declaration": "class",
            "record_declaration": "class",
            "interface_declaration": "interface",
            "annotation_type_declaration": "interface",
            "enum_declaration": "enum",
        },
        functions={
            "method_declaration": "method",
            "annotation_type_element_declaration": "method",
            "constructor_declaration": "constructor",
            "compact_constructor_declaration": "constructor",
            "enum_constant": "constant",
        },
        base_lists={"superclass", "super_interfaces", "extends_interfaces"},
        binders={
            "catch_formal_parameter": Binder(),
            "resource": Binder(),
            "variable_declarator": Binder(),
            "instanceof_expression": Binder(type="right"),
        },
        ignored={"module_declaration", "break_statement", "continue_statement"},
        decorations={"annotation", "marker_annotation"},
        implicit_this=True,
    )

    def on_package_declaration(self, node: Node, _scope: Scope) -> None:
        self.facts.namespaces.append(text_of(part_of(node, -1)))

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        written = child_of(node, "scoped_identifier", "identifier")
        if written is None:
            return
        path, line = self.spelled(written, scope)[0].path, line_of(node)
        if child_of(node, "asterisk"):
            self.imported(".".join(path), STAR, line)
            return
        name = self._qualified(path, _class_position(path) or len(path) - 1, line)
        scope.bind(path[-1], Binding(name, is_type=True))
        self.uses.add(name, "import", line)

    def _qualified(self, path: tuple[str, ...], at: int, line: int) -> Name:
        return extended(self.imported(".".join(path[:at]), path[at], line), path[at + 1 :])

    def unbound(self, mention: Mention, line: int) -> Name | None:
        at = _class_position(mention.path)
        if at > 1 or (at and mention.space == "type"):
            return self._qualified(mention.path, at, line)
        return super().unbound(mention, line)

    def may_be_member(self, mention: Mention, owner: Scope) -> bool:
        word = mention.path[0]
        return bool(owner.bases) and mention.space != "type" and (word.isupper() or word >= "a")

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return (child_of(listed, "type_list") or listed).named_children

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        annotations = text_of(child_of(node, "modifiers"))
        if re.search(r"@(\w+\.)*Entity\b", annotations):
            model = text_of(part_of(node, "name"))
            name = _named_by("Table", annotations) or _named_by("Entity", annotations) or model
            self.facts.tables.append(Table(name, line_of(node), _columns(node), model))
        return super().define_type(node, scope, kind)

    def on_class_body(self, node: Node, scope: Scope) -> None:
        if scope.owner is not scope:  # of an anonymous class, whose members are local
            scope = scope.inner()
            scope.bind("this", Binding(None))
        self.visit_children(node, scope)

    def on_method_invocation(self, node: Node, scope: Scope) -> None:
        receiver, name = part_of(node, "object"), part_of(node, "name")
        mention = Mention(scope, (), node.start_byte, "member")
        rest: Sequence[Node] = ()
        if receiver:
            mention, rest = self.spelled(receiver, scope)
        called = mention._replace(path=(*mention.path, text_of(name)))
        self.mention(called, "call", line_of(name or node))
        for other in rest:
            self.visit(other, scope)
        self.visit_children(node, scope, receiver, name)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        written = self.type_named(part_of(node, "type"), scope)
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            name, value = part_of(declarator, "name"), part_of(declarator, "value")
            type_ = written or self.type_made(value, scope)
            if scope.prefix is not None:
                self.define(node, name, scope, "field", [type_] if type_ else [], until=value)
            elif name:
                self.declare(name, scope, type_, name.end_byte)
            self.visit(value, scope)
        self.visit_children(node, scope, *declarators)

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_formal_parameter(self, node: Node, scope: Scope) -> None:
        if scope.owner is not scope:
            self.declare_all(node, scope, Binder())
            return
        name, type_ = part_of(node, "name"), self.type_named(part_of(node, "type"), scope)
        self.define(node, name, scope, "field", [type_] if type_ else [])  # of a record
        self.visit_children(node, scope, name)

    def on_element_value_pair(self, node: Node, scope: Scope) -> None:
        self.visit(part_of(node, "value"), scope)

    def on_type_pattern(self, node: Node, scope: Scope) -> None:
        type_, name = node.named_children[0], node.named_children[-1]
        self.declare(name, scope, self.type_named(type_, scope), name.end_byte)
        self.visit(type_, scope)

    on_record_pattern_component = on_type_pattern

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder())

    def on_lambda_expression(self, node: Node, scope: Scope) -> None:
        if child_of(node, "formal_parameters"):
            self.visit_children(node, scope.inner())
        else:
            self.declare_all(node, scope.inner(), Binder("parameters"))


def _class_position(path: tuple[str, ...]) -> int:
    """Finds the class in a dotted name: by convention, the first part with a capital."""
    return next((at for at, word in enumerate(path) if word[:1].isupper()), 0)


def _named_by(annotation: str, annotations: str) -> str | None:
    found = re.search(rf'@(?:\w+\.)*{annotation}\s*\([^()]*?\bname\s*=\s*"([^"]+)"', annotations)
    return found[1] if found else None


def _columns(entity: Node) -> tuple[str, ...]:
    body = part_of(entity, "body")
    return tuple(
        _named_by("(?:Join)?Column", modifiers) or text_of(part_of(declarator, "name"))
        for field in (body.named_children if body else ())
        if not _NOT_A_COLUMN.search(modifiers := text_of(child_of(field, "modifiers")))
        for declarator in field.children_by_field_name("declarator")
    )
