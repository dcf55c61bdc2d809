"""Reads Rust, with Diesel's tables."""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_rust
from tree_sitter import Node

from margent_daemon.sources.code.facts import MANY, Facts, Table
from margent_daemon.sources.code.languages.rust.crates import (
    DEFINES_MACRO,
    EXPORTS_MACRO,
    HAS_TESTS,
)
from margent_daemon.sources.code.languages.rust.macros import MacroReader
from margent_daemon.sources.code.languages.rust.paths import PATHS, WORDS, Path
from margent_daemon.sources.code.languages.rust.values import CONTAINERS, POINTERS
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope, stepped
from margent_daemon.sources.code.syntax import line_of, text_of

_ATTRIBUTE = re.compile(r"#\[(?:unsafe\()?([\w:]+)")
# Traits by which a type has another's members or items: the associated type, and the steps from it.
_LENDING = {"Deref.Target": (), "Iterator.Item": (MANY,), "Index.Output": (MANY,)}


class RustReader(MacroReader):
    grammar = Grammar(
        language=tree_sitter_rust.language,
        words=WORDS,
        accesses={"field_expression": ("value", "field")} | dict.fromkeys(PATHS, ("path", "name")),
        wrappers={"generic_function": "function", "dynamic_type": "trait", "abstract_type": "trait"}
        | dict.fromkeys(("generic_type", "generic_type_with_turbofish", "reference_type"), "type")
        | {"bounded_type": 0, "pointer_type": "type"},
        calls={"call_expression": "function"},
        constructions={"struct_expression": "name", "type_cast_expression": "type"},
        blocks={"block", "if_expression", "while_expression"},
        types={
            "struct_item": "struct",
            "union_item": "struct",
            "enum_item": "enum",
            "trait_item": "trait",
        },
        functions={
            "function_item": "function",
            "function_signature_item": "function",
            "const_item": "constant",
            "static_item": "variable",
            "type_item": "type",
            "associated_type": "type",
        },
        base_lists={"trait_bounds"},
        binders=dict.fromkeys(("let_declaration", "let_condition", "parameter"), Binder("pattern")),
        ignored={"inner_attribute_item", "lifetime", "label", "visibility_modifier"},
        results=("return_type", "type"),
        arrays={"array_type": "element"},
        subscripts={"index_expression": 0},
        containers=CONTAINERS,
        pointers=POINTERS,
    )

    def __init__(self) -> None:
        super().__init__()
        self._lent: dict[tuple[Path, Path], list[Mention]] = {}  # by the type and the steps

    def settled(self) -> Facts:
        for (owner, _), (lent, *rivals) in self._lent.items():
            if not rivals:  # there may be an `Index` for each type of key
                self.add_base(owner, lent)
        return super().settled()

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        mention, rest = super().spelled(node, scope)
        is_generic = node.type.startswith("generic_")
        is_path = (node.type in PATHS or (is_generic and child_of(node, *PATHS))) and mention.path[
            0
        ]
        return mention._replace(space="type") if is_path else mention, rest

    def define_type(self, node: Node, scope: Scope, kind: str) -> Scope:
        inside = super().define_type(node, scope, kind)
        self._bind_self(inside, Mention(scope, (text_of(part_of(node, "name")),), 0, "type"))
        return inside

    def _bind_self(self, inside: Scope, type_: Mention | None) -> None:
        inside.bind("Self", Binding(None, is_type=True, type=type_))
        inside.bind("self", Binding(None, type=type_))

    def on_impl_item(self, node: Node, scope: Scope) -> None:
        type_, trait = self.type_named(part_of(node, "type"), scope), part_of(node, "trait")
        body = part_of(node, "body")
        is_named = type_ and scope.prefix is not None
        inside = scope.inner(
            (*(scope.prefix or ()), type_.path[-1]) if type_ and is_named else None
        )
        inside.owner, inside.lends_names = inside, False
        self._bind_self(inside, type_)
        if inside.prefix and body and (named := self.type_named(trait, inside)):
            self._implement(named, body, inside)
        self.visit(trait, inside, "inherit")
        self.visit_children(node, inside, trait)

    def _implement(self, trait: Mention, body: Node, inside: Scope) -> None:
        owner = inside.prefix or ()
        self.add_base(owner, trait)
        for item in body.named_children:
            name = text_of(part_of(item, "name"))
            steps = _LENDING.get(f"{trait.path[-1]}.{name}")
            if steps is not None and (lent := stepped(self.result_of(item, inside), *steps)):
                self._lent.setdefault((owner, steps), []).append(lent)
            elif item.type == "function_item" and (declared := stepped(trait, name)):
                self.add_base((*owner, name), declared)  # since the type may be another file's

    def on_enum_variant(self, node: Node, scope: Scope) -> None:
        name, body = part_of(node, "name"), part_of(node, "body")
        enum = Mention(scope, ("Self",), 0, "type")
        self.define(node, name, scope, "constant", [] if body else [enum], returns=body and enum)
        self.variants.setdefault(scope.prefix or (), []).append(text_of(name))
        inside = scope.inner(scope.prefix and (*scope.prefix, text_of(name)))
        inside.lends_names = False
        self.visit_children(node, inside, name)

    def on_type_binding(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_of(node, "name"))

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        name, type_ = part_of(node, "name"), self.type_declared(part_of(node, "type"), scope)
        if scope.prefix:
            self.define(node, name, scope, "field", [type_] if type_ else [])
        self.visit_children(node, scope, name)

    def on_ordered_field_declaration_list(self, node: Node, scope: Scope) -> None:
        self.add_positions(scope.prefix, node.children_by_field_name("type"), scope)
        self.visit_children(node, scope)

    def on_field_initializer_list(self, node: Node, scope: Scope) -> None:
        owner = self.type_made(node.parent, scope)
        for field in node.named_children:
            if field.type.endswith("field_initializer"):
                self.mention_field(part_of(field, "field") or field, owner)
        self.visit_children(node, scope)

    def on_macro_definition(self, node: Node, scope: Scope) -> None:
        self.define(node, part_of(node, "name"), scope, "macro", until=child_of(node, "macro_rule"))
        name = text_of(part_of(node, "name"))
        if scope is self.top:
            self.facts.namespaces.append(DEFINES_MACRO + name)
            if "macro_export" in _attributes(node):
                self.facts.namespaces.append(EXPORTS_MACRO + name)
        for rule in node.named_children:
            self.visit(part_of(rule, "right"), scope)

    def on_attribute_item(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope)
        if re.match(r"#\[(\w+::)*test\b", text_of(node)) and HAS_TESTS not in self.facts.namespaces:
            self.facts.namespaces.append(HAS_TESTS)

    def on_macro_invocation(self, node: Node, scope: Scope) -> None:
        tokens = child_of(node, "token_tree")
        if tokens and text_of(part_of(node, "macro")) in ("table", "diesel::table"):
            self._diesel_table(tokens)
        else:
            super().on_macro_invocation(node, scope)

    def _diesel_table(self, tokens: Node) -> None:
        name, block = child_of(tokens, "identifier"), part_of(tokens, -1)
        if name and block:
            pairs = pairwise(block.children)
            columns = tuple(text_of(word) for word, after in pairs if after.type == "->")
            self.facts.tables.append(Table(text_of(name), line_of(name), columns))


def _attributes(item: Node) -> Iterator[str]:
    before = item.prev_named_sibling
    while before and (before.is_extra or before.type == "attribute_item"):
        if found := _ATTRIBUTE.match(text_of(before)):
            yield found[1]
        before = before.prev_named_sibling
