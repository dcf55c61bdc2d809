"""Reads Java's expressions and statements."""

import tree_sitter_java
from tree_sitter import Node

from margent_daemon.sources.code.facts import CALL
from margent_daemon.sources.code.languages.java.jvm_reader import JvmReader
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, stepped
from margent_daemon.sources.code.syntax import line_of, text_of


class ExpressionReader(JvmReader):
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
            "resource": Binder(),
            "variable_declarator": Binder(),
            "instanceof_expression": Binder(type="right"),
        },
        ignored={"module_declaration", "break_statement", "continue_statement"},
        decorations={"annotation", "marker_annotation"},
        arrays={"array_type": "element"},
        subscripts={"array_access": "array"},
        containers={"List", "ArrayList", "Set", "HashSet", "Collection", "Iterable"},
        implicit_this=True,
    )

    def on_explicit_constructor_invocation(self, node: Node, scope: Scope) -> None:
        self.construct(self.type_made(part_of(node, "constructor"), scope), line_of(node))
        self.visit_children(node, scope)

    def on_method_reference(self, node: Node, scope: Scope) -> None:
        if node.children[-1].type == "new":
            self.visit(part_of(node, 0), scope, "call", "type")
        else:
            self.use(node, scope, "other")

    def on_method_invocation(self, node: Node, scope: Scope) -> None:
        receiver, name = part_of(node, "object"), part_of(node, "name")
        self.mention(self._callee(node, scope), "call", line_of(name or node))
        self.visit(receiver, scope)
        self.visit_children(node, scope, receiver, name)

    def _callee(self, call: Node, scope: Scope) -> Mention:
        receiver, word = part_of(call, "object"), text_of(part_of(call, "name"))
        if receiver is None:
            return Mention(scope, (word,), call.start_byte, "member")
        return Mention(scope, ("", word), call.start_byte, after=self.type_within(receiver, scope))

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        if value and value.type == "method_invocation":
            return stepped(self._callee(value, scope), CALL)
        if value and value.type == "field_access" and value.children[-1].type == "this":
            return self.type_named(part_of(value, "object"), scope)  # `Outer.this`
        return super().type_made(value, scope)

    def on_element_value_pair(self, node: Node, scope: Scope) -> None:
        annotation = node.parent.parent if node.parent else None
        if annotation and (key := part_of(node, "key")):
            self.mention_field(key, self.type_named(part_of(annotation, "name"), scope))
        self.visit(part_of(node, "value"), scope)

    def on_switch_label(self, node: Node, scope: Scope) -> None:
        """An enum's constants are written without their enum."""
        switch = node.parent.parent.parent if node.parent and node.parent.parent else None
        for label in node.named_children:
            if label.type == "identifier":
                subject = part_of(switch, "condition") if switch else None
                self.mention_field(label, self.type_made(subject, scope))
            if label.type != "identifier" or self.may_be_member(self.spelled(label, scope)[0]):
                self.visit(label, scope)

    def on_catch_formal_parameter(self, node: Node, scope: Scope) -> None:
        name, types = part_of(node, "name"), child_of(node, "catch_type")
        only = part_of(types, 0) if types and types.named_child_count == 1 else None
        if name:
            self.declare(name, scope, self.type_named(only, scope))
        self.visit_children(node, scope, name)

    def on_type_pattern(self, node: Node, scope: Scope) -> None:
        type_, name = node.named_children[0], node.named_children[-1]
        self.declare(name, scope, self.type_declared(type_, scope), name.end_byte)
        self.visit(type_, scope)

    on_record_pattern_component = on_type_pattern

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder(is_loop=True))

    def on_lambda_expression(self, node: Node, scope: Scope) -> None:
        if child_of(node, "formal_parameters"):
            self.visit_children(node, scope.inner())
        else:
            self.declare_all(node, scope.inner(), Binder("parameters"))
