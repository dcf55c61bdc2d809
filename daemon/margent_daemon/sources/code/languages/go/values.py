"""The types of Go's variables and literals, which are seldom written out."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM, MANY
from margent_daemon.sources.code.lexical.grammar import Binder, child_of, part_of
from margent_daemon.sources.code.lexical.reader import Reader
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, stepped
from margent_daemon.sources.code.syntax import line_of, text_of


class ValueReader(Reader):
    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        if value is None:
            return None
        if value.type in ("unary_expression", "slice_expression"):
            operand = self.type_within(part_of(value, "operand"), scope)
            return stepped(operand, ITEM) if value.children[0].type == "<-" else operand
        if arguments := part_of(value, "arguments"):
            function, first = text_of(part_of(value, "function")), part_of(arguments, 0)
            if function in ("new", "make"):
                return self.type_declared(first, scope)
            if function == "append":
                return self.type_within(first, scope)
        return super().type_made(value, scope)

    def result_of(self, node: Node, inside: Scope) -> Mention | None:
        """A call has the type of its first result. The others are its fields, by position."""
        if (results := part_of(node, "result")) and results.type == "parameter_list":
            types = [
                self.type_declared(part_of(declared, "type"), inside)
                for declared in results.named_children
                if not declared.is_extra
                for _ in _listed(declared, "name") or [declared]
            ]
            around = inside.parent.prefix if inside.parent else None
            function = None if around is None else (*around, text_of(part_of(node, "name")))
            for position, type_ in enumerate(types[1:], 1):
                self.add_field(function, str(position), type_, line_of(node))
            return next(iter(types), None)
        return super().result_of(node, inside)

    def typed(self, node: Node, scope: Scope, binder: Binder) -> list[tuple[Node, Mention | None]]:
        """Each name that a declaration introduces, with its type."""
        names, values = _listed(node, binder.names), _listed(node, binder.value)
        if written := part_of(node, binder.type):
            types = [self.type_declared(written, scope)] * len(names)
        else:
            types = [self.type_made(value, scope) for value in values]
        if not written and len(values) == 1 and values[0].type == "call_expression":
            called = (
                None if binder.is_loop else self.type_made(part_of(values[0], "function"), scope)
            )
            types += [stepped(called, str(at)) for at in range(1, len(names)) if called]
        if node.type == "variadic_parameter_declaration":
            types = [stepped(type_, MANY) for type_ in types]
        elif binder.is_loop:
            types = [None, *(stepped(type_, ITEM) for type_ in types)]
        return list(zip(names, types + [None] * len(names), strict=False))

    def declare_all(self, node: Node, scope: Scope, binder: Binder) -> None:
        if binder.names == "left" and all(child.type != ":=" for child in node.children):
            self.visit_children(node, scope)  # `for x = range` assigns
            return
        for name, type_ in self.typed(node, scope, binder):
            self.declare(name, scope, type_, node.end_byte)
        self.visit_children(node, scope, *node.children_by_field_name(binder.names))

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        alias, around = part_of(node, "alias"), scope.inner()
        for child in node.named_children:
            if alias and child.type in ("type_case", "default_case"):
                types, inside = _listed(child, "type"), around.inner()
                type_ = self.type_made(part_of(node, "value"), around)
                if len(types) == 1:
                    type_ = self.type_declared(types[0], around)
                self.declare(alias, inside, type_)
                self.visit_children(child, inside)
            elif child != alias:
                self.visit(child, around)

    def on_composite_literal(self, node: Node, scope: Scope) -> None:
        """A bare key is a field, unless the literal is a map, a slice or an array."""
        written = part_of(node, "type")
        self.visit(written, scope, space="type")
        pending = [(part_of(node, "body"), written, self.type_declared(written, scope))]
        while pending:
            body, written, type_ = pending.pop()
            part = self.grammar.arrays.get(written.type) if written else None
            held = part_of(written, part) if written and part else None
            item = self.type_declared(held, scope) if held else stepped(type_, ITEM)
            for element in body.named_children if body else ():
                key = part_of(element, "key")
                if not held and (word := child_of(key, "identifier")):
                    self.mention_field(word, type_)
                else:
                    self.visit(key, scope)
                value = part_of(element, "value") if key else element
                if inner := child_of(value, "literal_value"):
                    pending.append((inner, held, item))
                else:
                    self.visit(value, scope)

    def on_keyed_element(self, node: Node, scope: Scope) -> None:
        """A field of a map's key, whose type is left out."""
        self.visit(part_of(node, "value"), scope)


def _listed(node: Node, field: str) -> list[Node]:
    parts = node.children_by_field_name(field)
    if parts and parts[0].type == "expression_list":
        parts = parts[0].children
    return [part for part in parts if part.is_named and not part.is_extra]
