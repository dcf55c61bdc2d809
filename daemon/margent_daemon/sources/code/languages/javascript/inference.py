"""The class or type that an annotation names, or that an expression has."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import CALL, ITEM, MANY
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.scopes import Reference, Scope
from margent_daemon.sources.code.syntax import text_of

_DEEPEST = 8  # calls in a chain, or types in a type
_LISTS = ("Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable")
_SAME_MEMBERS = ("Promise", "Readonly", "Partial", "Required", "NonNullable", "Pick")
_LIKE_THEIR_ARGUMENT = ("inject", "withDefaults", "reactive")  # Angular's, and Vue's
_AROUND = ("type_annotation", "parenthesized_type", "readonly_type")


def declared_type(reading: Collector, node: Node, scope: Scope) -> Reference | None:
    """The type of a variable, parameter or field: as annotated, or else its value's."""
    if annotation := node.child_by_field_name("type"):
        return named_type(reading, annotation, scope)
    value = node.child_by_field_name("value")
    return value and value_type(reading, value, scope)


def named_type(reading: Collector, node: Node, scope: Scope, depth: int = 0) -> Reference | None:
    inner, steps = nodes.parts(node), []
    match node.type:
        case "type_identifier" | "nested_type_identifier":
            return reading.reference(node, scope)[0]
        case "this_type":
            return Reference(scope, "this")
        case "union_type":
            inner = [one for one in inner if text_of(one) not in ("null", "undefined")]
        case "array_type":
            steps = [MANY]
        case "generic_type":
            name = inner[0]
            if text_of(name) in _LISTS + _SAME_MEMBERS:
                steps = [MANY] if text_of(name) in _LISTS else []
                inner = nodes.parts(node.child_by_field_name("type_arguments"))
            inner = inner[:1]
        case other if other not in _AROUND:
            return None
    if len(inner) != 1 or depth > _DEEPEST:
        return None
    found = named_type(reading, inner[0], scope, depth + 1)
    return found and found.member(*steps)


def value_type(reading: Collector, node: Node, scope: Scope, depth: int = 0) -> Reference | None:
    """A reference whose members are the expression's: `load().lines` for `(await load()).lines`."""
    reference, start = reading.reference(node, scope)
    if reference.head is not None:
        return reference
    found = _start_type(reading, start, scope, depth + 1) if depth < _DEEPEST else None
    return found and found.member(*reference.path)


def _start_type(reading: Collector, node: Node, scope: Scope, depth: int) -> Reference | None:
    field, steps = node.child_by_field_name, []
    match node.type:
        case "as_expression":
            return named_type(reading, node.children[-1], scope)
        case "new_expression":
            inner = field("constructor")
        case "subscript_expression":
            inner, steps = field("object"), [ITEM]
        case "call_expression":
            inner, steps = field("function"), [CALL]
            callee = text_of(inner) if inner and inner.type == "identifier" else ""
            if callee == "defineProps" and (types := nodes.parts(field("type_arguments"))):
                return named_type(reading, types[0], scope)
            if callee in _LIKE_THEIR_ARGUMENT:
                inner, steps = next(iter(nodes.arguments(node)), None), []
        case _:
            return None
    found = inner and value_type(reading, inner, scope, depth)
    return found and found.member(*steps)
