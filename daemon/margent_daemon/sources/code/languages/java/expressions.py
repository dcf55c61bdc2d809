"""Reads Java's expressions and statements."""

import tree_sitter_java
from tree_sitter import Node

from margent_daemon.sources.code.facts import CALL, ITEM, MANY
from margent_daemon.sources.code.languages.java.jvm_reader import JvmReader
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, binding_of, stepped
from margent_daemon.sources.code.syntax import line_of, text_of

# The methods of collections and streams that pass each item to a lambda, and that keep the items.
_EACH = {"forEach", "removeIf", "filter", "map", "flatMap", "mapToInt", "mapToLong", "peek"}
_EACH |= {"anyMatch", "allMatch", "noneMatch", "ifPresent"}
_ITEM_OF = {"get", "getFirst", "getLast", "orElseThrow"}
_SAME_ITEMS = {"stream", "parallelStream", "filter", "sorted", "distinct", "limit", "skip", "peek"}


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
        containers={"List", "ArrayList", "Set", "HashSet", "Collection", "Iterable", "Optional"},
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
            if text_of(part_of(value, "name")) in _ITEM_OF and self._holds_many(value, scope):
                return stepped(self.type_within(part_of(value, "object"), scope), ITEM)
            return stepped(self._callee(value, scope), CALL)
        return super().type_made(value, scope)

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        mention, rest = super().spelled(node, scope)
        if "this" in mention.path[1:]:  # `Outer.this.total` is `Outer.total`
            mention = mention._replace(path=tuple(word for word in mention.path if word != "this"))
        return mention, rest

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
        inside, parameters = scope.inner(), part_of(node, "parameters")
        if parameters is None or parameters.type == "formal_parameters":
            self.visit_children(node, inside)
            return
        call = node.parent.parent if node.parent and parameters.type == "identifier" else None
        is_each = call and text_of(part_of(call, "name")) in _EACH
        self.declare(parameters, inside, self._item(call, scope) if call and is_each else None)
        self.visit_children(node, inside, parameters)

    def _holds_many(self, call: Node, scope: Scope) -> bool:
        """Whether a call's receiver is a local variable that is declared as a collection."""
        receiver = part_of(call, "object")
        if receiver is None or receiver.type != "identifier":
            return False
        binding = binding_of(Mention(scope, (text_of(receiver),), call.start_byte))
        return bool(binding and binding.type and binding.type.path[-1] == MANY)

    def _item(self, call: Node, scope: Scope) -> Mention | None:
        """What the collection or stream holds on which a method is called."""
        source = part_of(call, "object")
        while source and text_of(part_of(source, "name")) in _SAME_ITEMS:
            source = part_of(source, "object")
        return stepped(self.type_made(source, scope), ITEM)
