"""Reads Go, with GORM's models."""

import re

import tree_sitter_go
from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import STAR, Facts, Name, Table
from margent_daemon.sources.code.languages.go.modules import PACKAGE
from margent_daemon.sources.code.languages.go.values import ValueReader
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.inflection import plural, snake_case
from margent_daemon.sources.code.lexical.scopes import Binding, Scope
from margent_daemon.sources.code.syntax import descendants, line_of, text_of

_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_VERSION = re.compile(r"v\d+")
_GORM_MODEL_COLUMNS = ("id", "created_at", "updated_at", "deleted_at")


class GoReader(ValueReader):
    grammar = Grammar(
        language=tree_sitter_go.language,
        words={"identifier", "type_identifier", "package_identifier"},
        accesses={"selector_expression": ("operand", "field"), "qualified_type": (0, "name")},
        wrappers={
            "pointer_type": 0,
            "generic_type": "type",
            "type_instantiation_expression": "type",
            "parenthesized_expression": 0,
            "parenthesized_type": 0,
        },
        calls={"call_expression": "function"},
        constructions=dict.fromkeys(
            ("composite_literal", "type_assertion_expression", "type_conversion_expression"), "type"
        ),
        blocks={"block", "func_literal", "function_type", "if_statement", "for_statement"}
        | {"expression_switch_statement", "expression_case", "type_case", "default_case"}
        | {"communication_case", "struct_type", "interface_type"},
        types={},
        functions={
            "function_declaration": "function",
            "method_elem": "method",
            "type_alias": "type",
        },
        base_lists=(),
        binders={
            "parameter_declaration": Binder(),
            "variadic_parameter_declaration": Binder(),
            "short_var_declaration": Binder("left", value="right"),
            "range_clause": Binder("left", value="right", is_loop=True),
            "receive_statement": Binder("left", value="right"),
        },
        results=("result", "type"),
        arrays=dict.fromkeys(("slice_type", "array_type", "implicit_length_array_type"), "element")
        | {"map_type": "value", "channel_type": "value"},
        subscripts={"index_expression": "operand"},
    )

    def __init__(self) -> None:
        super().__init__()
        self._table_names: dict[str, str] = {}
        self._unnamed: dict[str, list[Name]] = {}  # imports without an alias, by their folders

    def on_package_clause(self, node: Node, _scope: Scope) -> None:
        self.facts.package = text_of(part_of(node, 0))
        self.facts.namespaces.append(PACKAGE + self.facts.package)

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        path = text_of(part_of(node, "path")).strip('"`')
        alias = text_of(part_of(node, "name"))
        imported = self.imported(path, STAR if alias == "." else None, line_of(node))
        if not alias:
            self._unnamed.setdefault(path.rpartition("/")[2], []).append(imported)
        elif alias not in (".", "_"):
            scope.bind(alias, Binding(imported, is_type=True))

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        name, shape = part_of(node, "name"), part_of(node, "type")
        inside = scope.inner(None if scope.prefix is None else (text_of(name),))
        inside.lends_names = False
        if shape is None or shape.type not in _KINDS:
            self.define_function(node, scope, "type")
            return
        brace = shape.children[1]
        self.define(node, name, scope, _KINDS[shape.type], inside.bases, is_type=True, until=brace)
        self.visit(part_of(node, "type_parameters"), inside)
        self.visit_children(shape, inside)
        if shape.type == "struct_type" and re.search(r'gorm(\.Model|:")', text_of(shape)):
            model = text_of(name)
            table = Table(plural(snake_case(model)), line_of(node), _columns(brace), model)
            self.facts.tables.append(table)

    def on_type_elem(self, node: Node, scope: Scope) -> None:
        if scope.lends_names or node.named_child_count > 1:
            self.visit_children(node, scope)
        else:
            self.inherit(node.named_children[0], scope)

    def on_type_arguments(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope.inner())

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        names, type_ = node.children_by_field_name("name"), part_of(node, "type")
        if type_ and not names:
            self.inherit(type_, scope)
            if embedded := self.type_named(type_, scope):
                self.add_field(scope.prefix, embedded.path[-1], embedded, line_of(node))
        else:
            self._define_each(node, scope, "field")

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        if scope.prefix is None:
            self.declare_all(node, scope, Binder())
        else:
            self._define_each(node, scope, "variable" if node.type == "var_spec" else "constant")

    on_const_spec = on_var_spec

    def _define_each(self, node: Node, scope: Scope, kind: str) -> None:
        for name, type_ in self.typed(node, scope, Binder()):
            self.define(node, name, scope, kind, [type_] if type_ else [])
        self.visit_children(node, scope, *node.children_by_field_name("name"))

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        receiver = child_of(part_of(node, "receiver"), "parameter_declaration")
        owner = self.type_named(receiver and part_of(receiver, "type"), scope)
        if owner is None:
            return
        members, name = scope.inner(owner.path), text_of(part_of(node, "name"))
        members.lends_names = False
        self.define_function(node, members, "method")
        if name == "TableName":
            for literal in descendants(node, {"interpreted_string_literal"}):
                self._table_names.setdefault(owner.path[0], text_of(literal).strip('"'))

    def on_type_parameter_declaration(self, node: Node, scope: Scope) -> None:
        for name in node.children_by_field_name("name"):
            scope.bind(text_of(name), Binding(None, is_type=True))
        self.visit(part_of(node, "type"), scope)

    def settled(self) -> Facts:
        # A package is nearly always named as its folder is. Any other name is looked up later.
        for folder, (imported, *rivals) in self._unnamed.items():
            if not (rivals or folder in self.top.bindings or _VERSION.fullmatch(folder)):
                self.top.bind(folder, Binding(imported, is_type=True))
        self.facts.tables = [
            replace(table, name=self._table_names.get(table.model or "", table.name))
            for table in self.facts.tables
        ]
        return super().settled()


def _columns(fields: Node) -> tuple[str, ...]:
    columns: list[str] = []
    for field in fields.named_children:
        tag, type_ = text_of(part_of(field, "tag")), text_of(part_of(field, "type"))
        if type_ == "gorm.Model":
            columns += _GORM_MODEL_COLUMNS
        elif named := re.search(r"column:(\w+)", tag):
            columns.append(named[1])
        elif 'gorm:"-' not in tag and not re.match(r"\[\](?!byte)", type_):
            names = map(text_of, field.children_by_field_name("name"))
            columns += [snake_case(name) for name in names if name[:1].isupper()]
    return tuple(columns)
