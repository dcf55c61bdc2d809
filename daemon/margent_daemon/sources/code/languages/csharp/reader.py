"""Reads C#, with Entity Framework's tables."""

import re
from collections.abc import Iterable

import tree_sitter_c_sharp
from tree_sitter import Node

from margent_daemon.sources.code.facts import STAR, Name, Table
from margent_daemon.sources.code.languages.csharp.namespaces import (
    GLOBAL_NAMESPACE,
    GLOBAL_USING,
    TYPE,
)
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.layout import prefixes
from margent_daemon.sources.code.lexical.reader import Reader
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, extended
from margent_daemon.sources.code.syntax import line_of, text_of

_NOT_A_COLUMN = re.compile(r"\b(NotMapped|static|virtual|I?List<|ICollection<)")


class CSharpReader(Reader):
    grammar = Grammar(
        language=tree_sitter_c_sharp.language,
        words={"identifier", "this", "base"},
        accesses={
            "member_access_expression": ("expression", "name"),
            "member_binding_expression": ("expression", "name"),
            "qualified_name": ("qualifier", "name"),
        },
        wrappers={
            "generic_name": 0,
            "nullable_type": 0,
            "alias_qualified_name": "name",
            "parenthesized_expression": 0,
            "primary_constructor_base_type": "type",
        },
        calls={"invocation_expression": "function", "object_creation_expression": "type"},
        constructions={"object_creation_expression": "type", "cast_expression": "type"},
        blocks={"block", "for_statement", "catch_clause", "using_statement", "lambda_expression"}
        | {"anonymous_method_expression", "switch_expression_arm", "query_expression"}
        | {"operator_declaration", "conversion_operator_declaration", "indexer_declaration"},
        types={
            "class_declaration": "class",
            "record_declaration": "class",
            "struct_declaration": "struct",
            "interface_declaration": "interface",
            "enum_declaration": "enum",
        },
        functions={
            "method_declaration": "method",
            "local_function_statement": "function",
            "constructor_declaration": "constructor",
            "event_declaration": "field",
            "enum_member_declaration": "constant",
            "delegate_declaration": "type",
        },
        base_lists={"base_list"},
        binders=dict.fromkeys(
            {"catch_declaration", "declaration_expression", "declaration_pattern"}
            | {"tuple_pattern", "from_clause", "tuple_element"},
            Binder(),
        ),
        decorations={"attribute_list"},
        implicit_this=True,
    )

    def __init__(self) -> None:
        super().__init__()
        self._namespaces: dict[Scope, str] = {}
        self._known: set[str] = set()  # namespaces that the file names, and those around them
        self._partial: set[Scope] = set()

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

    def may_be_member(self, mention: Mention, owner: Scope) -> bool:
        return mention.space != "type" and (bool(owner.bases) or owner in self._partial)

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return (base for base in listed.named_children if base.type != "comment")

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        inside, model = super().define_type(node, scope, kind), text_of(part_of(node, "name"))
        if scope.prefix == ():
            namespace = self._namespaces.get(scope, "")
            self._declares(namespace or GLOBAL_NAMESPACE, TYPE + f"{namespace}.{model}".lstrip("."))
        if any(text_of(child) == "partial" for child in node.children if child.type == "modifier"):
            self._partial.add(inside)
        if name := _named_by("Table", node):
            self.facts.tables.append(Table(name, line_of(node), _columns(node), model))
        return inside

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        name, written = part_of(node, "name"), part_of(node, "type")
        type_ = self.type_named(written, scope)
        self.define(node, name, scope, "property", [type_] if type_ else [])
        self.visit_children(node, scope.inner(), name)
        if entity := re.fullmatch(r"DbSet<([\w.]+)>\??", text_of(written)):
            self.facts.tables.append(Table(text_of(name), line_of(node), model=entity[1]))

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        written = self.type_named(part_of(node, "type"), scope)
        self.visit(part_of(node, "type"), scope, space="type")
        for declarator in node.named_children[1:]:
            name = part_of(declarator, "name")
            value = next((c for c in reversed(declarator.named_children) if c != name), None)
            type_ = written or self.type_made(value, scope)
            if scope.prefix:
                field = node.parent or node
                self.define(field, name, scope, "field", [type_] if type_ else [], until=value)
            elif name:
                self.declare(name, scope, type_)
            self.visit_children(declarator, scope, name)

    def on_parameter(self, node: Node, scope: Scope) -> None:
        owner = node.parent.parent if scope.prefix and node.parent else None
        if owner and owner.type == "record_declaration":
            self.on_property_declaration(node, scope)
        else:
            self.declare_all(node, scope, Binder())

    def on_implicit_parameter(self, node: Node, scope: Scope) -> None:
        self.declare(node, scope, None)

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder("left", value="right"))

    def on_argument(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_of(node, "name"))

    def on_attribute(self, node: Node, scope: Scope) -> None:
        if named := self.type_named(part_of(node, "name"), scope):
            long = (*named.path[:-1], named.path[-1] + "Attribute")
            self.mention(named._replace(path=long), "other", line_of(node))
        self.visit_children(node, scope)

    def on_initializer_expression(self, node: Node, scope: Scope) -> None:
        owner = self.type_made(node.parent, scope)
        for element in node.named_children:
            member = part_of(element, "left") if element.type == "assignment_expression" else None
            if member and member.type == "identifier":
                self.mention_field(member, owner)
                self.visit(part_of(element, "right"), scope)
            else:
                self.visit(element, scope)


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
