"""The syntax that uses names: members, calls and elements."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM, Name, UseKind
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.inference import value_type
from margent_daemon.sources.code.languages.javascript.scopes import Reference, Scope
from margent_daemon.sources.code.syntax import last_line_of, line_of, text_of

_CASTS = ("as_expression", "satisfies_expression")
_OVER_ITEMS = ("forEach", "map", "flatMap", "filter", "find", "findIndex", "some", "every")


def use(reading: Collector, node: Node, scope: Scope, kind: UseKind = "other") -> Reference:
    reference, start = reading.reference(node, scope)
    line = last_line_of(node) if reference.path else line_of(start)
    is_computed = reference.head is None
    if is_computed and reference.path:
        reference = reference._replace(head=value_type(reading, start, scope))
    if reference.path and line != line_of(start) and node.type == "member_expression":
        reference = reference._replace(is_continued=True)
        reading.visit([node.child_by_field_name("object")], scope)
    elif is_computed:
        reading.pending.append((start, scope))
    reading.uses.append((reference, kind, line))
    if start.type in _CASTS and start.parent and start.parent.type == "member_expression":
        # The grammar reads `x as a.b.C` as `(x as a.b).C`.
        cast = reading.reference(start.children[-1], scope)[0]
        reading.uses.append((cast.member(*reference.path), "other", line))
    return reference


def call(reading: Collector, node: Node, scope: Scope) -> None:
    if nodes.loaded_module(node):
        use(reading, node, scope, "import")
        return
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    reading.visit_rest(node, scope, callee)
    if callee:
        called = use(reading, callee, scope, "call")
        if isinstance(called.head, Name) and called.path == ("then",):
            reading.promised |= {given.id: called.head for given in nodes.arguments(node)[:1]}
        elif called.path and called.path[-1] in _OVER_ITEMS:
            item = called._replace(path=(*called.path[:-1], ITEM))
            reading.given |= {given.id: item for given in nodes.arguments(node)[:1]}
        reading.calls.append(node)


def element(reading: Collector, node: Node, scope: Scope) -> None:
    name = node.child_by_field_name("name")
    if name and (name.type == "member_expression" or not text_of(name)[:1].islower()):
        use(reading, name, scope, "call")
    reading.visit_rest(node, scope, name)
