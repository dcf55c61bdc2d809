"""Reads C#, with Entity Framework's tables."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from margent_daemon.sources.code.facts import STAR, Name, Route, Table
from margent_daemon.sources.code.languages.csharp.expressions import ExpressionReader
from margent_daemon.sources.code.languages.csharp.namespaces import (
    GLOBAL_NAMESPACE,
    GLOBAL_USING,
    TYPE,
)
from margent_daemon.sources.code.languages.csharp.routes import Endpoints, routes_of
from margent_daemon.sources.code.lexical.annotations import (
    Annotated,
    Annotation,
    annotation_in,
    named,
)
from margent_daemon.sources.code.lexical.grammar import Binder, child_of, part_of
from margent_daemon.sources.code.lexical.layout import prefixes
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, extended
from margent_daemon.sources.code.syntax import line_of, text_of

_NOT_A_COLUMN = re.compile(r"\b(NotMapped|static|virtual|I?List<|ICollection<)")


class CSharpReader(ExpressionReader):
    def __init__(self) -> None:
        super().__init__()
        self._namespaces: dict[Scope, str] = {}
        self._known: set[str] = set()  # namespaces that the file names, and those around them
        self._endpoints = Endpoints(self.constants)
        self._inherited: dict[str, list[Annotation]] = {}  # each class's `[Route]`s

    def annotations_of(self, node: Node) -> list[Annotation]:
        lists = (child for child in node.children if child.type == "attribute_list")
        written = (one for listed in lists for one in listed.children if one.type == "attribute")
        found = (annotation_in(text_of(one), line_of(one)) for one in written)
        return [one._replace(name=one.name.removesuffix("Attribute")) for one in found]

    def routes_of(self, method: Annotated) -> Iterable[Route]:
        return routes_of(method, self.constants)

    def on_invocation_expression(self, node: Node, scope: Scope) -> None:
        self.facts.routes += self._endpoints.routes(node)
        callee = part_of(node, "function")
        self.visit(callee, scope, "call", "any")
        self.visit_children(node, scope, callee)

    def on_namespace_declaration(self, node: Node, scope: Scope) -> None:
        name, inside = part_of(node, "name"), scope.inner(()) if part_of(node, "body") else scope
        full = f"{self._namespaces.get(scope, '')}.{text_of(name)}".lstrip(".")
        self._namespaces[inside] = full
        self._known.update(prefixes(full, "."))
        self._declares(full)
        self.visit_children(node, inside, name)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def _declares(self, *names: str) -> None:
        self.facts.namespaces = list(dict.fromkeys((*self.facts.namespaces, *names)))

    def on_using_directive(self, node: Node, scope: Scope) -> None:
        alias, line = part_of(node, "name"), line_of(node)
        path = self.spelled(node.named_children[-1], scope)[0].path
        if alias:
            self._known.update(prefixes(".".join(path), ".")[1:])
            name = self.imported(".".join(path[:-1]), path[-1], line) if path[0] else None
            scope.bind(text_of(alias), Binding(name, is_type=True))
            return
        namespace, keywords = ".".join(path), {child.type for child in node.children}
        self.imported(namespace, STAR, line)
        if "static" not in keywords:
            self._known.update(prefixes(namespace, "."))
        if "global" in keywords:
            self._declares(GLOBAL_USING, GLOBAL_USING + namespace)

    def unbound(self, mention: Mention, line: int) -> Name | None:
        path, at = mention.path, 0
        while at < len(path) - 1 and ".".join(path[: at + 1]) in self._known:
            at += 1
        if at and mention.space == "type":
            at = len(path) - 1
        if at:
            return extended(self.imported(".".join(path[:at]), path[at], line), path[at + 1 :])
        return super().unbound(mention, line)

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return (base for base in listed.named_children if base.type != "comment")

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        inside, model = super().define_type(node, scope, kind), text_of(part_of(node, "name"))
        if scope.prefix == ():
            namespace = self._namespaces.get(scope, "")
            self._declares(namespace or GLOBAL_NAMESPACE, TYPE + f"{namespace}.{model}".lstrip("."))
        if "partial" in _modifiers(node):
            self.open.add(inside)
        own = named(self.annotations[inside], "Route")
        if inside.bases and not own:
            own = self._inherited.get(inside.bases[0].path[-1], [])
            self.annotations[inside] += own
        self._inherited[model] = own
        if name := _named_by("Table", node):
            self.facts.tables.append(Table(name, line_of(node), _columns(node), model))
        return inside

    def define_function(self, node: Node, scope: Scope, kind: str) -> Scope:
        count, modifiers = len(self.facts.definitions), _modifiers(node)
        inside = super().define_function(node, scope, kind)
        first = child_of(part_of(node, "parameters"), "parameter")
        if first and "this" in _modifiers(first) and count < len(self.facts.definitions):
            self.extend(self.type_declared(part_of(first, "type"), inside))
        if kind == "method" and "public" in modifiers and self._may_be_action(node, modifiers):
            self.note_handler(node, text_of(part_of(node, "name")), scope)
        if listed := part_of(node, "parameters"):  # a `params` one has no node of its own
            for name in listed.children_by_field_name("name"):
                self.declare(name, inside, self.type_declared(part_of(listed, "type"), inside))
        return inside

    def _may_be_action(self, method: Node, modifiers: set[str]) -> bool:
        is_hook = "override" in modifiers and not self.annotations_of(method)
        return "static" not in modifiers and not is_hook

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        name, written = part_of(node, "name"), part_of(node, "type")
        type_ = self.type_declared(written, scope)
        self.define(node, name, scope, "property", [type_] if type_ else [])
        inside = scope.inner()
        inside.bind("value", Binding(None, type=type_))
        self.visit_children(node, inside, name)
        if entity := re.fullmatch(r"DbSet<([\w.]+)>\??", text_of(written)):
            self.facts.tables.append(Table(text_of(name), line_of(node), model=entity[1]))

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        written = self.type_declared(part_of(node, "type"), scope)
        self.visit(part_of(node, "type"), scope, space="type")
        for declarator in node.named_children[1:]:
            name = part_of(declarator, "name")
            value = next((c for c in reversed(declarator.named_children) if c != name), None)
            type_ = written or self.type_made(value, scope)
            self._endpoints.assign(text_of(name), value)
            if value and node.parent and "const" in _modifiers(node.parent):
                self.constants.add(text_of(name), text_of(value))
            if scope.prefix:
                field = node.parent or node
                self.define(field, name, scope, "field", [type_] if type_ else [], until=value)
            elif name:
                self.declare(name, scope, type_)
            self.visit_children(declarator, scope, name)

    def on_parameter(self, node: Node, scope: Scope) -> None:
        self._endpoints.assign(text_of(part_of(node, "name")), None)
        owner = node.parent.parent if scope.prefix and node.parent else None
        if owner and owner.type == "record_declaration":
            self.on_property_declaration(node, scope)
        else:
            self.declare_all(node, scope, Binder())


def _modifiers(node: Node) -> set[str]:
    return {text_of(child) for child in node.children if child.type == "modifier"}


def _named_by(attribute: str, node: Node) -> str | None:
    lists = "".join(text_of(child) for child in node.children if child.type == "attribute_list")
    found = re.search(rf'\b{attribute}\(\s*"([^"]+)"', lists)
    return found[1] if found else None


def _columns(entity: Node) -> tuple[str, ...]:
    body = child_of(entity, "declaration_list")
    return tuple(
        _named_by("Column", member) or text_of(part_of(member, "name"))
        for member in (body.named_children if body else ())
        if member.type == "property_declaration" and not _NOT_A_COLUMN.search(text_of(member))
    )
