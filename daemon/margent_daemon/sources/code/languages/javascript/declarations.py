"""The syntax that makes scopes and binds names."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import HERE, Name
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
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
_PROPERTY_MODIFIERS = ("accessibility_modifier", "readonly")
_TYPE_KINDS = {
    "interface_declaration": ("interface", Space.TYPE),
    "type_alias_declaration": ("type", Space.TYPE),
    "enum_declaration": ("enum", Space.EITHER),
}


def function(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads a function, a method or the signature of a type."""
    field = node.child_by_field_name
    this = scope.this if node.type == "arrow_function" else reading.owners.get(node.id)
    inner = Scope(scope, this, holds_vars=True)
    name, lone = field("name"), field("parameter")
    if name and name.type != "identifier":
        name = None
    elif name and node.type in nodes.FUNCTIONS:
        inner.bind(text_of(name), Space.VALUE, Binding(reading.named.get(node.id)))
    elif name:
        reading.declare(name, "function", node, scope, Space.VALUE)
    loaded = reading.promised.get(node.id)
    for parameter in [lone] if lone else nodes.parts(field("parameters")):
        pattern = parameter.child_by_field_name("pattern") or parameter.child_by_field_name("name")
        bind(reading, pattern or parameter, inner, _declared_class(reading, parameter, inner))
        for local, keys, is_bound in nodes.destructured(pattern or parameter) if loaded else ():
            if loaded and is_bound and keys is not None:
                inner.bind(text_of(local), Space.VALUE, Binding(Name(loaded.root, keys)))
        if pattern:
            reading.visit_rest(parameter, inner, pattern)
            if this and any(nodes.has_keyword(parameter, k) for k in _PROPERTY_MODIFIERS):
                reading.define((*this.path, text_of(pattern)), "property", pattern, parameter)
    reading.visit_rest(node, inner, name, lone, field("parameters"))


def bind(reading: Collector, pattern: Node, scope: Scope, of: Reference | None = None) -> None:
    for node, keys, is_bound in nodes.destructured(pattern):
        if is_bound:
            scope.bind(text_of(node), Space.VALUE, Binding(None, of if keys == () else None))
        else:
            reading.visit([node], scope)


def _declared_class(reading: Collector, node: Node, scope: Scope) -> Reference | None:
    """Returns a variable's class: its plain annotation, or else what `new` makes for it."""
    named = None
    if annotation := nodes.parts(node.child_by_field_name("type")):
        named = annotation[0]
        if named.type == "generic_type":
            named = named.child_by_field_name("name")
    elif (value := node.child_by_field_name("value")) and value.type == "new_expression":
        named = value.child_by_field_name("constructor")
    return reading.reference(named, scope)[0] if named else None


def variables(reading: Collector, node: Node, scope: Scope) -> None:
    home = scope.for_vars() if node.type == "variable_declaration" else scope
    for declarator in nodes.parts(node):
        if pattern := declarator.child_by_field_name("name"):
            _variable(reading, declarator, pattern, scope, home)
            reading.visit_rest(declarator, scope, pattern)


def _variable(reading: Collector, node: Node, pattern: Node, scope: Scope, home: Scope) -> None:
    value = node.child_by_field_name("value")
    source = reading.reference(value, scope)[0] if value else Reference(scope, None)
    for name, keys, is_bound in nodes.destructured(pattern):
        if not is_bound:
            reading.visit([name], scope)
        elif isinstance(source.head, Name) and keys is not None:
            loaded = Name(source.head.root, source.path + keys)
            home.bind(text_of(name), Space.EITHER, Binding(loaded))
            reading.uses.append((Reference(scope, loaded), "import", line_of(name)))
        elif keys == ():
            defined = reading.declare(name, kind_of(value), node, home, Space.VALUE).name
            instance_of = _declared_class(reading, node, scope)
            home.bind(text_of(name), Space.VALUE, Binding(defined, instance_of))
            if defined and value:
                adopt(reading, value, defined)
        else:
            reading.declare(name, "variable", node, home, Space.VALUE)
            if keys:
                reading.uses.append((source.member(*keys), "other", line_of(name)))


def kind_of(value: Node | None) -> str:
    shape = nodes.unwrapped(value).type if value else ""
    if shape in nodes.FUNCTIONS or shape == "method_definition":
        return "function"
    return "class" if shape == "class" else "variable"


def adopt(reading: Collector, value: Node, defined: Name) -> None:
    """Makes an expression the body of a definition, so that its methods are that one's."""
    value = nodes.unwrapped(value)
    reading.named[value.id] = defined
    for key, member in nodes.entries(value).items():
        if kind_of(member) == "function":
            whole = member if member.type == "method_definition" else member.parent or member
            reading.define((*defined.path, key), "method", whole, whole)
            reading.owners[member.id] = defined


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
    inner.this = defined
    for member in nodes.parts(node.child_by_field_name("body")) if defined else ():
        name = member.child_by_field_name("name") or member.child_by_field_name("property")
        if node.type == "enum_declaration":
            name = name or member
        if defined and name:
            kind = _MEMBER_KINDS.get(member.type, "constant")
            if kind_of(member.child_by_field_name("value")) == "function":
                kind = "method"
            reading.define((*defined.path, nodes.key_of(name)), kind, name, member)
            reading.owners[member.id] = defined
    reading.visit_rest(node, inner, node.child_by_field_name("name"))


def heritage(reading: Collector, node: Node, scope: Scope) -> None:
    for base in nodes.parts(node):
        if base.type in ("extends_clause", "implements_clause"):
            heritage(reading, base, scope)
            continue
        if base.type == "generic_type" and (name := base.child_by_field_name("name")):
            reading.visit_rest(base, scope, name)
            base = name
        reference = reading.use(base, scope, "inherit")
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
        bind(reading, pattern, inner.for_vars() if text_of(field("kind")) == "var" else inner)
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
