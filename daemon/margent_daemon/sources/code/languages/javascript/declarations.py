"""The syntax that makes scopes and binds names."""

from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import CONSTRUCTOR, HERE, ITEM, Name
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.expressions import use
from margent_daemon.sources.code.languages.javascript.inference import (
    declared_type,
    named_type,
    value_type,
)
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Reference, Scope, Space
from margent_daemon.sources.code.syntax import line_of, text_of

_MEMBER_KINDS = {
    "method_definition": "method",
    "method_signature": "method",
    "abstract_method_signature": "method",
    "field_definition": "property",
    "public_field_definition": "property",
    "property_signature": "property",
}
_COMPOUNDS = ("union_type", "intersection_type", "parenthesized_type")
_TYPE_KINDS = {
    "interface_declaration": ("interface", Space.TYPE),
    "type_alias_declaration": ("type", Space.TYPE),
    "enum_declaration": ("enum", Space.EITHER),
}


def bind(reading: Collector, pattern: Node, scope: Scope, of: Reference | None = None) -> None:
    """Binds a pattern's names, given the type of the whole."""
    for node, keys, is_bound in nodes.destructured(pattern):
        if not is_bound:
            reading.visit([node], scope)
            continue
        typed = of.member(*keys) if of and keys is not None else None
        scope.bind(text_of(node), Space.VALUE, Binding(None, typed))
        if keys:
            reading.uses.append((Reference(scope, of, keys), "other", line_of(node)))


def variables(reading: Collector, node: Node, scope: Scope) -> None:
    home = scope.for_vars() if node.type == "variable_declaration" else scope
    for declarator in nodes.parts(node):
        if pattern := declarator.child_by_field_name("name"):
            defined = _variable(reading, declarator, pattern, scope, home)
            reading.visit_rest(declarator, scope.inside(defined), pattern)


def _variable(
    reading: Collector, node: Node, pattern: Node, scope: Scope, home: Scope
) -> Name | None:
    """Binds a declarator's names, and returns its definition if it is one."""
    value = node.child_by_field_name("value")
    source = reading.reference(value, scope)[0] if value else Reference(scope, None)
    whole, defined = declared_type(reading, node, scope), None
    for name, keys, is_bound in nodes.destructured(pattern):
        if not is_bound:
            reading.visit([name], scope)
            continue
        if isinstance(source.head, Name) and keys is not None:
            loaded = Name(source.head.root, source.path + keys)
            home.bind(text_of(name), Space.EITHER, Binding(loaded))
            reading.uses.append((Reference(scope, loaded), "import", line_of(name)))
            continue
        kind = kind_of(value) if keys == () else "variable"
        own = (
            reading.named.get(node.id) or reading.declare(name, kind, node, home, Space.VALUE).name
        )
        typed = whole.member(*keys) if whole and keys is not None else None
        home.bind(text_of(name), Space.VALUE, Binding(own, typed))
        if own and typed:
            reading.types[".".join(own.path)] = [typed]
        if keys:
            reading.uses.append((Reference(scope, whole, keys), "other", line_of(name)))
        elif keys == () and own and value:
            reading.named[nodes.unwrapped(value).id] = defined = own
    return defined


def kind_of(value: Node | None) -> str:
    shape = nodes.unwrapped(value).type if value else ""
    if shape in nodes.FUNCTIONS or shape == "method_definition":
        return "function"
    return "class" if shape == "class" else "variable"


def class_(reading: Collector, node: Node, scope: Scope) -> None:
    name, inner = node.child_by_field_name("name"), scope.block()
    defined = reading.named.get(node.id)
    if name and node.type == "class":
        inner.bind(text_of(name), Space.EITHER, Binding(defined))
    elif name:
        defined = reading.declare(name, "class", node, scope, Space.EITHER).name
    reading.classes.append(node)
    _body(reading, node, inner, defined)


def type_(reading: Collector, node: Node, scope: Scope) -> None:
    if name := node.child_by_field_name("name"):
        kind, space = _TYPE_KINDS[node.type]
        _body(reading, node, scope.block(), reading.declare(name, kind, node, scope, space).name)


def _body(reading: Collector, node: Node, inner: Scope, defined: Name | None) -> None:
    inner.this, inner.within = defined, None
    if defined:
        for member in _members(reading, node, inner, ".".join(defined.path)):
            _member(reading, member, defined, node.type == "enum_declaration")
    reading.visit_rest(node, inner, node.child_by_field_name("name"))


def _members(reading: Collector, node: Node, scope: Scope, qualified: str) -> Iterator[Node]:
    """The members that a type writes out. An alias also has those of the types that it names."""
    yield from nodes.parts(node.child_by_field_name("body"))
    value = node.child_by_field_name("value")
    pending = [(value, False)] if value else []
    while pending:
        part, is_alternative = pending.pop()
        if part.type == "object_type":
            yield from nodes.parts(part)
        elif part.type in _COMPOUNDS or nodes.field_text(part, "name") == "Readonly":
            is_alternative = is_alternative or part.type == "union_type"
            inner = nodes.parts(part.child_by_field_name("type_arguments") or part)
            pending += [(one, is_alternative) for one in reversed(inner)]
        elif not is_alternative and (named := named_type(reading, part, scope)):
            reading.types.setdefault(qualified, []).append(named)


def _member(reading: Collector, member: Node, owner: Name, is_of_enum: bool) -> None:
    name = member.child_by_field_name("name") or member.child_by_field_name("property")
    if is_of_enum:
        name = name or member
    if name is None or member.type == "index_signature":
        return
    key, kind = nodes.key_of(name), _MEMBER_KINDS.get(member.type, "constant")
    if kind_of(member.child_by_field_name("value")) == "function":
        kind = "method"
    elif key == "constructor" and kind == "method":
        kind = CONSTRUCTOR
    reading.named[member.id] = reading.define((*owner.path, key), kind, name, member)
    reading.owners[member.id] = owner
    if decorator := next(nodes.decorators(member), None):
        reading.amend(reading.named[member.id], caller=f"@{decorator[0]}")


def field(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a field of a class, or a property of a type."""
    if defined := reading.named.get(node.id):
        typed, annotation = declared_type(reading, node, scope), node.child_by_field_name("type")
        if typed or annotation:
            reading.types[".".join(defined.path)] = [typed] if typed else []
        for part in (node.child_by_field_name("value"), *nodes.parts(annotation)):
            if part:
                reading.named[nodes.unwrapped(part).id] = defined
    reading.visit(node.named_children, scope.inside(defined))


def heritage(reading: Collector, node: Node, scope: Scope) -> None:
    for base in nodes.parts(node):
        if base.type in ("extends_clause", "implements_clause"):
            heritage(reading, base, scope)
            continue
        if base.type == "generic_type" and (name := base.child_by_field_name("name")):
            reading.visit_rest(base, scope, name)
            base = name
        reference = use(reading, base, scope, "inherit")
        if scope.this:
            reading.bases.setdefault(".".join(scope.this.path), []).append(reference)


def namespace(reading: Collector, node: Node, scope: Scope) -> None:
    name, prefix = node.child_by_field_name("name"), None
    if module := nodes.string_of(name):
        # Only a module augments another. Elsewhere this declares one.
        if reading.imports or reading.exports or module.startswith("."):
            reading.imported(module, None, line_of(node))
    elif name:
        path = tuple(text_of(name).split("."))
        outermost = None
        if scope.prefix is not None:
            prefix, outermost = scope.prefix + path, Name(HERE, scope.prefix + path[:1])
            for depth in range(len(scope.prefix), len(prefix)):
                reading.define(prefix[: depth + 1], "namespace", name, node)
        scope.bind(path[0], Space.EITHER, Binding(outermost))
    body = nodes.parts(node.child_by_field_name("body"))
    reading.visit(body, Scope(scope, prefix=prefix, holds_vars=True))


def block(reading: Collector, node: Node, scope: Scope) -> None:
    reading.visit(node.named_children, scope.block())


def loop_or_catch(reading: Collector, node: Node, scope: Scope) -> None:
    field, inner = node.child_by_field_name, scope.block()
    pattern = field("left") if field("kind") else field("parameter")
    if pattern:
        source = field("right") if text_of(field("operator")) == "of" else None
        many = source and value_type(reading, source, scope)
        home = inner.for_vars() if text_of(field("kind")) == "var" else inner
        bind(reading, pattern, home, many and many.member(ITEM))
    reading.visit_rest(node, inner, pattern)


def type_variable(reading: Collector, node: Node, scope: Scope) -> None:
    """Binds a type variable: `<T>`, `infer T` or `[K in Keys]`."""
    if name := next(iter(nodes.parts(node)), None):
        scope.bind(text_of(name), Space.TYPE, Binding())
        reading.visit_rest(node, scope, name)


def conditional_type(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a conditional type, whose inferred names only the matching branch sees."""
    field = node.child_by_field_name
    reading.visit([field("left"), field("alternative")], scope)
    reading.visit([field("right"), field("consequence")], scope.block())


def labelled(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a tuple's member or an index signature, whose name is only a label."""
    reading.visit_rest(node, scope.block(), node.child_by_field_name("name"))
