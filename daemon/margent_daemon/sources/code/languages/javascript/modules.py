"""Imports and exports, of ES modules and of CommonJS."""

import re

from tree_sitter import Node

from margent_daemon.sources.code.facts import DEFAULT, STAR
from margent_daemon.sources.code.languages.javascript import nodes, objects
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.declarations import kind_of
from margent_daemon.sources.code.languages.javascript.expressions import use
from margent_daemon.sources.code.languages.javascript.inference import value_type
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Reference, Scope, Space
from margent_daemon.sources.code.syntax import descendants, line_of, text_of

_JSDOC_IMPORT = re.compile(r"""(?:\bimport\(|@import\s[^@'"]*\bfrom\s+)['"]([^'"\n]+)['"]""")


def import_(reading: Collector, node: Node, scope: Scope) -> None:
    clause = next(iter(nodes.parts(node)), node)
    source = node.child_by_field_name("source") or clause.child_by_field_name("source")
    if not (module := nodes.string_of(source)):
        return
    bound: list[tuple[Node, str | None]] = []
    for part in nodes.parts(clause):
        if part.type == "identifier":
            bound.append((part, DEFAULT if clause.type == "import_clause" else None))
        elif part.type == "namespace_import":
            bound += [(local, None) for local in nodes.parts(part)]
        elif part.type == "named_imports":
            bound += _specifiers(part)
    for local, name in bound:
        imported = reading.imported(module, name, line_of(local))
        scope.bind(text_of(local), Space.EITHER, Binding(imported))
        reading.uses.append((Reference(scope, imported), "import", line_of(local)))
    if not bound:
        reading.imported(module, None, line_of(node))


def _specifiers(clause: Node) -> list[tuple[Node, str]]:
    """For each `a as b`, the node of b and the name a."""
    return [
        (specifier.child_by_field_name("alias") or name, nodes.key_of(name))
        for specifier in nodes.parts(clause)
        if (name := specifier.child_by_field_name("name"))
    ]


def alias(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads `import A = B.C`."""
    if len(sides := nodes.parts(node)) == 2:
        reading.declare(sides[0], "variable", node, scope, Space.EITHER)
        use(reading, sides[1], scope)


def export(reading: Collector, node: Node, scope: Scope) -> None:
    field = node.child_by_field_name
    exports = reading.exports if scope is reading.module else {}
    module = nodes.string_of(field("source"))
    first = next(iter(nodes.parts(node)), node)
    if declaration := field("declaration"):
        is_default = nodes.has_keyword(node, "default")
        for name in _declared(declaration):
            exports[DEFAULT if is_default else name] = Reference(scope, name, (), Space.EITHER)
        reading.visit(node.named_children, scope)
    elif first.type == "export_clause":
        for public, name in _specifiers(first):
            head = reading.imported(module, name, line_of(public)) if module else name
            exports[nodes.key_of(public)] = to = Reference(scope, head, (), Space.EITHER)
            reading.uses.append((to, "export", line_of(public)))
        if module and not nodes.parts(first):
            reading.imported(module, None, line_of(node))
    elif module and first.type == "namespace_export":
        whole = reading.imported(module, None, line_of(node))
        exports[nodes.key_of(first.children[-1])] = Reference(scope, whole)
    elif module:
        reading.reexported.append(reading.imported(module, STAR, line_of(node)).root)
    elif scope is reading.module and nodes.has_keyword(node, "="):
        _export_whole(reading, first, node, scope)
    elif scope is reading.module and (value := field("value")):
        _export_value(reading, DEFAULT, value, node, scope)
        reading.visit_rest(node, scope, value)


def _declared(node: Node) -> list[str]:
    if node.type == "ambient_declaration":
        return [name for part in nodes.parts(node) for name in _declared(part)]
    if node.type in ("lexical_declaration", "variable_declaration"):
        patterns = filter(None, (part.child_by_field_name("name") for part in nodes.parts(node)))
        bound = (each for pattern in patterns for each in nodes.destructured(pattern))
        return [text_of(name) for name, _, is_bound in bound if is_bound]
    name = node.child_by_field_name("name") or next(iter(nodes.parts(node)), None)
    return [text_of(name).partition(".")[0]]


def _export_value(reading: Collector, public: str, value: Node, whole: Node, scope: Scope) -> None:
    inner = nodes.unwrapped(value)
    reference = reading.reference(inner, scope)[0]
    if reference.head is not None:
        reading.exports[public] = reference._replace(space=Space.EITHER)
        reading.uses.append((reading.exports[public], "export", line_of(value)))
        if value.type in ("as_expression", "satisfies_expression"):
            reading.visit(nodes.parts(value)[1:], scope)
        return
    own = nodes.field_text(inner, "name") if public == DEFAULT else ""
    defined = reading.define((own or public,), kind_of(value), whole, whole)
    reading.exports[public] = Reference(scope, defined)
    reading.named[inner.id] = defined
    if typed := value_type(reading, value, scope):
        reading.types[defined.path[0]] = [typed]
    reading.visit([value], scope.inside(defined))


def _export_whole(reading: Collector, value: Node, whole: Node, scope: Scope) -> None:
    """Reads `module.exports = value`."""
    if value.type != "object":
        _export_all_of(reading, value)
        _export_value(reading, DEFAULT, value, whole, scope)
        return
    for key, member in nodes.entries(value).items():
        _export_value(reading, key, member, nodes.entry_of(member), scope)
    for spread in nodes.parts(value):
        if spread.type == "spread_element":
            _export_all_of(reading, spread.children[-1])
            reading.visit([spread], scope)


def _export_all_of(reading: Collector, value: Node) -> None:
    if module := nodes.loaded_module(value):
        reading.reexported.append(reading.imported(module, STAR, line_of(value)).root)


def assignment(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads an assignment, which made exports and methods before modules and classes."""
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or value is None:
        return
    written = text_of(target).replace("module.exports", "exports", 1)
    owner, _, member = written.rpartition(".")
    last = reading.chain_ends.pop(node.id, value)
    while last.type == "assignment_expression" and (right := last.child_by_field_name("right")):
        last = right
    if last != value:
        reading.chain_ends[value.id] = last
    if text_of(target) == "module.exports":
        _export_whole(reading, last, node, scope)
        if variable := _also_assigned_to(node):
            reading.exports[DEFAULT] = Reference(scope, variable)
    elif owner == "exports" and text_of(last) != "void 0":
        _export_value(reading, member, last, node, scope)
    else:
        known = len(reading.definitions)
        objects.assigned(reading, node, last, scope)
        is_defined = len(reading.definitions) > known  # so it is not used here
        reading.visit(
            [target.child_by_field_name("object") if is_defined else target, value], scope
        )
        return
    if last != value:
        reading.visit(_targets(value), scope)


def _also_assigned_to(node: Node) -> str:
    """The `app` of `var app = exports = module.exports = {}`."""
    while node.type == "assignment_expression" and node.parent:
        node = node.parent
    return nodes.field_text(node, "name") if node.type == "variable_declarator" else ""


def _targets(node: Node | None) -> list[Node | None]:
    targets = []
    while node and node.type == "assignment_expression":
        targets.append(node.child_by_field_name("left"))
        node = node.child_by_field_name("right")
    return targets


def jsdoc_imports(reading: Collector, root: Node) -> None:
    """Reads the types that JavaScript imports within comments."""
    if not _JSDOC_IMPORT.search(text_of(root)):
        return
    for comment in descendants(root, ("comment",)):
        lines = text_of(comment).split("\n") if text_of(comment).startswith("/**") else []
        for number, line in enumerate(lines, line_of(comment)):
            for module in _JSDOC_IMPORT.findall(line) if "@" in line else ():
                reading.imported(module, None, number)
