"""The Options API: what an exported object gives its template, and its own `this`."""

from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.facts import DEFAULT
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.components import COMPONENT
from margent_daemon.sources.code.languages.javascript.declarations import kind_of
from margent_daemon.sources.code.languages.javascript.nuxt import pascal_case
from margent_daemon.sources.code.languages.javascript.scopes import Binding, Scope, Space, name_of

_SECTIONS = ("props", "inject", "data", "asyncData", "setup", "computed", "methods", "filters")
_REGISTRIES = {"components": "", "directives": "v"}  # with how a template's name for one begins


def options_in(root: Node) -> Node | None:
    """The object of `export default {}` or `export default defineComponent({})`."""
    for statement in root.named_children:
        if statement.type == "export_statement" and (
            value := statement.child_by_field_name("value")
        ):
            value = nodes.unwrapped(value)
            return next(
                (one for one in (value, *nodes.arguments(value)) if one.type == "object"), None
            )
    return None


def declare_members(reading: Collector, options: Node, template: Scope) -> None:
    """Makes each section's entries members of the component. Comes before the script is walked."""
    sections = nodes.entries(options)
    reading.settled.add(options.id)
    for section, value in sections.items():
        reading.owners[value.id] = COMPONENT
        if section not in (*_SECTIONS, "watch"):
            continue
        for key, member in _members(reading, value):
            for function in (member, *nodes.entries(member).values()):  # or its `get` and `set`
                reading.owners[function.id] = COMPONENT
            if section != "watch":
                is_method = section == "methods" or kind_of(member) == "function"
                whole = nodes.entry_of(member)
                kind = "method" if is_method else "property"
                defined = reading.define((DEFAULT, key), kind, whole, whole)
                if member.type != "object":
                    reading.named[member.id] = defined
                template.bind(key, Space.VALUE, Binding(defined))


def bind_registered(reading: Collector, options: Node, template: Scope) -> None:
    """Binds the components and directives that are registered. Comes after the script is walked."""
    sections = nodes.entries(options)
    for section, prefix in _REGISTRIES.items():
        for key, value in nodes.entries(sections.get(section)).items():
            meant = name_of(reading.reference(value, reading.module)[0])
            template.bind(prefix + pascal_case(key), Space.VALUE, Binding(meant))


def _members(reading: Collector, section: Node) -> Iterator[tuple[str, Node]]:
    """The entries of an object, of a list of names, or of the object that a function returns."""
    for value in nodes.returned(section) if kind_of(section) == "function" else [section]:
        reading.settled.add(value.id)
        yield from nodes.entries(value).items()
        for item in nodes.parts(value) if value.type == "array" else ():
            if name := nodes.string_of(item):
                yield name, item
