"""Reads a Vue component: its scripts, and then its template in the scope that they give it."""

from functools import partial

from margent_daemon.sources.code.facts import DEFAULT, Facts
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.components import COMPONENT, component_reading
from margent_daemon.sources.code.languages.javascript.inference import declared_type, named_type
from margent_daemon.sources.code.languages.javascript.markup import DOTTED_NAME, Script
from margent_daemon.sources.code.languages.javascript.modules import jsdoc_imports
from margent_daemon.sources.code.languages.javascript.nuxt import COMPONENTS, pascal_case
from margent_daemon.sources.code.languages.javascript.reader import facts_of, typescript_tree, walk
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Reference, Scope, Space
from margent_daemon.sources.code.languages.vue import options, tags, template

# HTML's, the commoner of SVG's, and Vue's own. These are never components.
_ELEMENT_NAMES = """a abbr address area article aside audio b base bdi bdo blockquote body br button
    canvas caption cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img
    input ins kbd label legend li link main map mark menu meta meter nav noscript object ol optgroup
    option output p param picture pre progress q rp rt ruby s samp script section select small
    source span strong style sub summary sup table tbody td textarea tfoot th thead time title tr
    track u ul var video wbr svg animate circle clipPath defs desc ellipse filter foreignObject g
    image line linearGradient marker mask path pattern polygon polyline radialGradient rect set stop
    switch symbol text textPath tspan use view math template slot component"""
_ELEMENTS = frozenset(_ELEMENT_NAMES.split())


def read(text: str) -> Facts:
    pieces = list(tags.pieces(text))
    blocks = [one for one in pieces if isinstance(one, tags.Start) and one.is_block]
    scripts = [block for block in blocks if block.tag == "script"]
    reading, code = component_reading(text), Script(text)
    for script in scripts:
        if source := script.value("src"):
            reading.imported(source, None, code.line_at(script.at))
        if script.content:
            code.write(script.content.at, f";{script.content.text}")
    root = typescript_tree(code.text(), has_jsx=all(one.value("lang") != "ts" for one in scripts))
    sees_script = any("setup" in script.attributes for script in scripts)
    scope = Scope(reading.module if sees_script else None, COMPONENT)
    if exported := options.options_in(root):
        options.declare_members(reading, exported, scope)
    jsdoc_imports(reading, root)
    walk(reading, root, reading.module)
    if exported:
        options.bind_registered(reading, exported, scope)
    if reading.exports[DEFAULT].head != COMPONENT:  # a class, or a variable
        del reading.definitions[DEFAULT]
    markup = template.as_script(Script(text), pieces, partial(_component, reading, scope))
    _read_template(reading, markup, scope)
    return facts_of(reading)


def _read_template(reading: Collector, markup: str, scope: Scope) -> None:
    """A name that nothing binds may be a member from elsewhere: of the props' type, or a mixin."""
    props, before = _props(reading, scope), len(reading.uses)
    walk(reading, typescript_tree(markup), scope)
    for used, kind, line in reading.uses[before:]:
        if isinstance(used.head, str) and not used.scope.find(used.head, used.space):
            member = used._replace(head=props, path=(used.head, *used.path))
            reading.uses.append((member, kind, line))


def _props(reading: Collector, scope: Scope) -> Reference | None:
    """The type that `defineProps` names. If it is written out, binds its members instead."""
    for call in reading.calls:
        types = nodes.parts(call.child_by_field_name("type_arguments"))
        if types and nodes.field_text(call, "function") == "defineProps":
            for prop in nodes.parts(types[0]) if types[0].type == "object_type" else ():
                if not scope.find(name := nodes.field_text(prop, "name"), Space.VALUE):
                    scope.bind(
                        name, Space.VALUE, Binding(None, declared_type(reading, prop, scope))
                    )
            return named_type(reading, types[0], scope)
    return None


def _component(reading: Collector, scope: Scope, tag: str, line: int) -> str | None:
    """The identifier that a tag means. One that nothing binds may be imported automatically."""
    pascal = pascal_case(tag)
    if not DOTTED_NAME.fullmatch(pascal) or tag in _ELEMENTS:
        return None
    for name in (template.camel_case(tag), pascal):
        if "." in name or scope.find(name, Space.VALUE):
            return name
    scope.bind(
        pascal, Space.VALUE, Binding(reading.imported(f"{COMPONENTS}/{pascal}", DEFAULT, line))
    )
    return pascal
