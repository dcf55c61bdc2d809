"""Functions: their scopes, their parameters and what they return."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import Name
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.declarations import bind, kind_of
from margent_daemon.sources.code.languages.javascript.inference import (
    declared_type,
    named_type,
    value_type,
)
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Reference, Scope, Space
from margent_daemon.sources.code.syntax import text_of

_PROPERTY_MODIFIERS = ("accessibility_modifier", "override_modifier", "readonly")


def function(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a function, a method or the signature of a type."""
    field = node.child_by_field_name
    defined = reading.named.get(node.id)
    inner = Scope(scope, holds_vars=True)
    name, lone = field("name"), field("parameter")
    if name and name.type != "identifier":
        name = None
    elif name and node.type in nodes.FUNCTIONS:
        inner.bind(text_of(name), Space.VALUE, Binding(defined))
    elif name and defined:
        scope.bind(text_of(name), Space.VALUE, Binding(defined))
    elif name:
        defined = reading.declare(name, "function", node, scope, Space.VALUE).name
    is_constructor = defined and defined.path[-1][:1].isupper()  # by convention
    own_this = reading.owners.get(node.id, defined if is_constructor else None)
    inner.this = scope.this if node.type == "arrow_function" else own_this
    inner.within, inner.gives = defined or scope.within, defined
    for position, parameter in enumerate([lone] if lone else nodes.parts(field("parameters"))):
        _parameter(reading, parameter, inner, None if position else node)
    if defined:
        _result(reading, node, inner, ".".join(defined.path))
    reading.visit_rest(node, inner, name, lone, field("parameters"))


def _parameter(reading: Collector, node: Node, scope: Scope, first_of: Node | None) -> None:
    pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
    typed = declared_type(reading, node, scope)
    if first_of and not node.child_by_field_name("type"):
        typed = reading.given.get(first_of.id, typed)
    bind(reading, pattern or node, scope, typed)
    if loaded := first_of and reading.promised.get(first_of.id):
        for local, keys, is_bound in nodes.destructured(pattern or node):
            if is_bound and keys is not None:
                scope.bind(text_of(local), Space.VALUE, Binding(Name(loaded.root, keys)))
    if pattern is None:
        return
    reading.visit_rest(node, scope, pattern)
    if pattern.type == "this":
        scope.this = None  # it is declared to be something else
    elif scope.this and any(nodes.has_keyword(node, word) for word in _PROPERTY_MODIFIERS):
        field = reading.define((*scope.this.path, text_of(pattern)), "property", pattern, node)
        reading.types[".".join(field.path)] = [typed] if typed else []


def _result(reading: Collector, node: Node, scope: Scope, qualified: str) -> None:
    body = node.child_by_field_name("body")
    if annotation := node.child_by_field_name("return_type"):
        reading.annotated.add(qualified)
        declared = named_type(reading, annotation, scope)
        if nodes.has_keyword(node, "get"):
            reading.types[qualified] = [declared] if declared else []
        else:
            reading.results.setdefault(qualified, []).append(declared)
    elif body and body.type != "statement_block":
        _note_result(reading, body, scope)
    _share_returned(reading, node, scope)


def _share_returned(reading: Collector, function: Node, scope: Scope) -> None:
    """Defines the local functions that a function returns by name: `return { add, remove }`."""
    literals = (nodes.entries(value) for value in nodes.returned(function))
    keys = {key for found in literals for key, value in found.items() if text_of(value) == key}
    if not keys or not scope.gives:
        return
    for statement in nodes.parts(function.child_by_field_name("body")):
        is_list = statement.type in ("lexical_declaration", "variable_declaration")
        for local in nodes.parts(statement) if is_list else [statement]:
            name, value = local.child_by_field_name("name"), local.child_by_field_name("value")
            is_function = local.type == "function_declaration" or kind_of(value) == "function"
            if name and is_function and text_of(name) in keys:
                path = (*scope.gives.path, text_of(name))
                reading.named[local.id] = reading.define(path, "method", name, local)


def returning(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a `return`, from which the result of a function without an annotation is inferred."""
    reading.visit(node.named_children, scope)
    for value in nodes.parts(node):
        _note_result(reading, value, scope)


def _note_result(reading: Collector, value: Node, scope: Scope) -> None:
    function = scope.for_vars().gives
    if (
        function
        and ".".join(function.path) not in reading.annotated
        and value.type not in ("null", "undefined")
    ):
        is_literal = nodes.unwrapped(value).type == "object"
        result = Reference(scope, function) if is_literal else value_type(reading, value, scope)
        reading.results.setdefault(".".join(function.path), []).append(result)
