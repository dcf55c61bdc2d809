"""Reads Kotlin's expressions and types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM, UNKNOWN, Name
from margent_daemon.sources.code.languages.java.accessors import assignment_to
from margent_daemon.sources.code.languages.java.jvm_reader import JvmReader
from margent_daemon.sources.code.languages.kotlin.grammar import GRAMMAR, TYPES, part_after
from margent_daemon.sources.code.lexical.grammar import child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, binding_of, stepped
from margent_daemon.sources.code.syntax import line_of, text_of

_TEMPLATE = re.compile(r"\\.|\$\{[^}]*\}|\$(\w+)|\n")
# The standard functions that pass their receiver, or each of its items, to a lambda.
_AS_THIS = {"apply", "run"}
_AS_IT = {"let", "also", "takeIf", "takeUnless", "use"}
_EACH_AS_IT = {"forEach", "onEach", "map", "mapNotNull", "flatMap", "filter", "filterNot", "any"}
_EACH_AS_IT |= {"all", "none", "find", "first", "firstOrNull", "count", "sumOf", "sortedBy"}
_RETURNS_RECEIVER = {"apply", "also", "takeIf", "takeUnless"}


class ExpressionReader(JvmReader):
    grammar = GRAMMAR

    def __init__(self) -> None:
        super().__init__()
        self._in_lambda: set[Scope | None] = set()

    def as_members(self, mention: Mention) -> Iterator[Name]:
        """A lambda may have a receiver that only its callee's signature tells."""
        yield from super().as_members(mention)
        scope: Scope | None = mention.scope
        while scope and scope not in self._in_lambda:
            scope = scope.parent
        if scope and self.may_be_member(mention):
            yield Name(UNKNOWN, mention.path)

    def receive(self, inside: Scope, receiver: Mention | None) -> None:
        """Puts a receiver's members in scope."""
        inside.bind("this", Binding(None, type=receiver))
        inside.bases += filter(None, [receiver])

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        if node.type != "user_type":
            return super().spelled(node, scope)
        words = tuple(text_of(one) for one in node.named_children if one.type == "identifier")
        rest = [one for one in node.named_children if one.type != "identifier"]
        return Mention(scope, words or ("",), node.start_byte, "type"), rest

    def is_name(self, node: Node) -> bool:
        return node.type == "user_type" or super().is_name(node)

    def type_named(self, node: Node | None, scope: Scope) -> Mention | None:
        while node and node.type in ("nullable_type", "type_projection"):
            node = child_of(node, *TYPES)
        return super().type_named(node, scope)

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        if value is None:
            return None
        if value.type in ("this_expression", "super_expression"):
            if label := child_of(value, "identifier", "user_type"):
                is_class = value.type == "this_expression" or label.type == "user_type"
                return self.type_named(label, scope) if is_class else None
            return Mention(scope, (text_of(value),), value.start_byte)
        if value.type == "binary_expression" and part_after(value, "?:"):
            return self.type_within(part_of(value, "left"), scope)
        if value.type == "call_expression":
            receiver, word = _called(value)
            if receiver and word in _RETURNS_RECEIVER:
                return self.type_within(receiver, scope)
            if child_of(value, "annotated_lambda") and child_of(value, "call_expression"):
                return self.type_within(part_of(value, 0), scope)  # `f(a) { }` is one call
        return super().type_made(value, scope)

    def on_this_expression(self, _node: Node, _scope: Scope) -> None:
        """A label names nothing."""

    def on_return_expression(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_after(node, "return@"))

    def on_value_argument(self, node: Node, scope: Scope) -> None:
        key = part_of(node, 0) if part_after(node, "=") else None
        call = node.parent.parent if node.parent else None
        callee = part_of(call, 0) if call and key else None
        if key and callee and (text_of(callee)[:1].isupper() and callee.type != "call_expression"):
            self.mention_field(key, self.type_made(callee, scope))  # it may set a property
        elif key and call and (called := _called(call))[1] == "copy":
            self.mention_field(key, self.type_made(called[0], scope))
        self.visit_children(node, scope, key)

    def on_assignment(self, node: Node, scope: Scope) -> None:
        """Assigning to a Java getter's property calls the setter."""
        left = part_of(node, "left")
        if left and left.type in ("identifier", "navigation_expression"):
            set_ = self.spelled(left, scope)[0]
            if len(set_.path) > 1:
                owner = self.type_made(part_of(left, 0), scope)
                setter = Mention(scope, ("", assignment_to(set_.path[-1])), 0, after=owner)
                self.mention(setter, "call", left.end_point[0] + 1)
            elif binding_of(set_) is None:
                self.mention(
                    set_._replace(path=(assignment_to(set_.path[0]),)), "call", line_of(left)
                )
        self.visit_children(node, scope)

    def on_infix_expression(self, node: Node, scope: Scope) -> None:
        left, word = node.named_children[:2]
        called = Mention(scope, ("", text_of(word)), 0, after=self.type_made(left, scope))
        self.mention(called, "call", line_of(word))
        self.visit_children(node, scope, word)

    def on_string_literal(self, node: Node, scope: Scope) -> None:
        text = text_of(node)
        if "$" in text:
            line = line_of(node)
            for found in _TEMPLATE.finditer(text):
                line += found[0].count("\n")
                if found[1]:
                    self.mention(Mention(scope, (found[1],), node.start_byte), "other", line)
            self.visit_children(node, scope)

    on_multiline_string_literal = on_string_literal

    def on_lambda_literal(self, node: Node, scope: Scope) -> None:
        inside, parameters = scope.inner(), child_of(node, "lambda_parameters")
        call = node.parent.parent if node.parent else None
        receiver, word = _called(call) if call and call.type == "call_expression" else (None, "")
        subject = self.type_made(receiver, scope)
        if word in _EACH_AS_IT:
            subject = stepped(subject, ITEM)
        if receiver and (word in _AS_THIS or word == "with"):
            self.receive(inside, subject)
        elif parameters is None:
            inside.bind("it", Binding(None, type=subject if word in _AS_IT | _EACH_AS_IT else None))
        if word not in _AS_IT | _EACH_AS_IT:
            self._in_lambda.add(inside)
            subject = None
        for parameter in parameters.named_children if parameters else ():
            self.declare_variables(parameter, inside, subject)
        self.visit_children(node, inside, parameters)

    def declare_variables(
        self, node: Node, scope: Scope, inferred: Mention | None = None, since: int = 0
    ) -> None:
        """Declares `a`, `a: T`, or each of `(a, b)`."""
        if node.type == "multi_variable_declaration":
            for one in node.named_children:
                self.declare_variables(one, scope, None, since)
        elif name := child_of(node, "identifier"):
            written = child_of(node, *TYPES)
            type_ = self.type_declared(written, scope) if written else inferred
            self.declare(name, scope, type_, since)
            self.visit_children(node, scope, name)

    def on_parameter(self, node: Node, scope: Scope) -> None:
        if node.parent and node.parent.type == "function_type_parameters":
            self.visit(child_of(node, *TYPES), scope)
        else:
            self.declare_variables(node, scope, since=node.end_byte)

    def on_catch_block(self, node: Node, scope: Scope) -> None:
        if child_of(node, "identifier"):
            self.declare_variables(node, scope.inner())
        else:
            self.visit_children(node, scope)

    on_setter = on_catch_block

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        inside, over = scope.inner(), part_after(node, "in")
        variables = child_of(node, "variable_declaration", "multi_variable_declaration")
        if variables:
            item = stepped(self.type_made(over, scope), ITEM)
            self.declare_variables(variables, inside, item, over.end_byte if over else 0)
        self.visit_children(node, inside, variables)

    def on_when_entry(self, node: Node, scope: Scope) -> None:
        inside, subject = scope.inner(), child_of(node.parent, "when_subject")
        conditions = node.children_by_field_name("condition")
        if subject and [one.type for one in conditions] == ["type_test"]:
            variable = child_of(subject, "variable_declaration") or subject
            self._narrow(part_of(variable, 0), conditions[0], inside)
        self.visit_children(node, inside)

    def on_if_expression(self, node: Node, scope: Scope) -> None:
        test, then, inside = part_of(node, "condition"), part_after(node, ")"), scope.inner()
        if test and test.type == "is_expression":
            self._narrow(part_of(test, 0), test, inside)
        self.visit_children(node, scope, then)
        self.visit(then, inside)

    def _narrow(self, word: Node | None, test: Node, inside: Scope) -> None:
        """Within `if (a is T)`, the local `a` has T's members."""
        if word and word.type == "identifier" and (type_ := part_after(test, "is")):
            binding = binding_of(Mention(inside, (text_of(word),), word.end_byte))
            if binding and binding.name is None:
                self.declare(word, inside, self.type_declared(type_, inside))

    def on_when_subject(self, node: Node, scope: Scope) -> None:
        if variable := child_of(node, "variable_declaration"):
            type_ = self.type_made(part_after(node, "="), scope)
            self.declare_variables(variable, scope, type_, node.end_byte)
        self.visit_children(node, scope, variable)


def _called(call: Node) -> tuple[Node | None, str]:
    """A call's receiver and its function's name. The receiver of `with(a)` is `a`."""
    callee = part_of(call, 0)
    if callee and callee.type == "navigation_expression":
        return part_of(callee, 0), text_of(part_of(callee, -1))
    if callee and callee.type == "call_expression" and text_of(part_of(callee, 0)) == "with":
        argument = child_of(child_of(callee, "value_arguments"), "value_argument")
        return part_of(argument, 0) if argument else None, "with"
    return None, ""
