"""Reads Rust, with Diesel's tables."""

import re
from itertools import pairwise

import tree_sitter_rust
from tree_sitter import Node

from margent_daemon.sources.code.facts import Table
from margent_daemon.sources.code.languages.rust.crates import HAS_TESTS
from margent_daemon.sources.code.languages.rust.paths import PathReader
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Binding, Mention, Scope
from margent_daemon.sources.code.syntax import line_of, text_of

_WORDS = ("identifier", "type_identifier", "self", "super", "crate")
_PATHS = ("scoped_identifier", "scoped_type_identifier")


class RustReader(PathReader):
    grammar = Grammar(
        language=tree_sitter_rust.language,
        words=_WORDS,
        accesses={"field_expression": ("value", "field")} | dict.fromkeys(_PATHS, ("path", "name")),
        wrappers={"generic_function": "function", "dynamic_type": "trait", "abstract_type": "trait"}
        | dict.fromkeys(("generic_type", "generic_type_with_turbofish", "reference_type"), "type"),
        calls={"call_expression": "function"},
        constructions={"struct_expression": "name"},
        blocks={"block", "closure_expression", "if_expression", "while_expression", "match_arm"},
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
            "enum_variant": "constant",
            "type_item": "type",
            "associated_type": "type",
        },
        base_lists={"trait_bounds"},
        binders=dict.fromkeys(("let_declaration", "let_condition", "parameter"), Binder("pattern")),
        ignored={"inner_attribute_item", "lifetime", "label", "visibility_modifier"},
    )

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        mention, rest = super().spelled(node, scope)
        is_path = (
            node.type in _PATHS or (node.type == "generic_function" and child_of(node, *_PATHS))
        ) and mention.path[0]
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
        is_named = type_ and scope.prefix is not None
        inside = scope.inner(
            (*(scope.prefix or ()), type_.path[-1]) if type_ and is_named else None
        )
        inside.owner, inside.lends_names = inside, False
        self._bind_self(inside, type_)
        if type_ and (base := self.type_named(trait, inside)):
            self.add_base(inside.prefix or (), base)
        self.visit(trait, inside, "inherit")
        self.visit_children(node, inside, trait)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        name, type_ = part_of(node, "name"), self.type_named(part_of(node, "type"), scope)
        if scope.prefix:
            self.define(node, name, scope, "field", [type_] if type_ else [])
        self.visit_children(node, scope, name)

    def on_field_initializer_list(self, node: Node, scope: Scope) -> None:
        owner = self.type_made(node.parent, scope)
        for field in node.named_children:
            if field.type.endswith("field_initializer"):
                self.mention_field(part_of(field, "field") or field, owner)
        self.visit_children(node, scope)

    def on_macro_definition(self, node: Node, scope: Scope) -> None:
        self.define(node, part_of(node, "name"), scope, "macro", until=child_of(node, "macro_rule"))

    def on_attribute_item(self, node: Node, _scope: Scope) -> None:
        if re.match(r"#\[(\w+::)*test\b", text_of(node)):
            self.facts.namespaces = [HAS_TESTS]

    def declare(self, name: Node, scope: Scope, type_: Mention | None, since: int = 0) -> None:
        """Binds a pattern. By convention a capitalised name in one is a constant or a variant."""
        pending = [name]
        while pending:
            node = pending.pop()
            word = text_of(node) if node.type.endswith("identifier") else ""
            if node.type in _PATHS or word[:1].isupper():
                self.visit(node, scope)
            elif node.type in ("identifier", "shorthand_field_identifier"):
                scope.bind(word, Binding(None, type=type_ if node == name else None, since=since))
            else:
                pending += node.named_children

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        """Returns the type that a call makes, taking `T::new()` and `T::default()` for T."""
        callee = part_of(value, "function") if value else None
        if callee and callee.type in _PATHS and text_of(callee).endswith(("::new", "::default")):
            return self.type_named(part_of(callee, "path"), scope)
        return super().type_made(value, scope)

    def on_for_expression(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder("pattern", value="value"))

    def on_match_pattern(self, node: Node, scope: Scope) -> None:
        guard = part_of(node, "condition")
        self._patterns([child for child in node.named_children if child != guard], scope)
        self.visit(guard, scope)

    def on_closure_parameters(self, node: Node, scope: Scope) -> None:
        self._patterns(node.named_children, scope)

    def _patterns(self, nodes: list[Node], scope: Scope) -> None:
        for node in nodes:
            if node.type == "parameter":
                self.visit(node, scope)
            else:
                self.declare(node, scope, None)

    def on_macro_invocation(self, node: Node, scope: Scope) -> None:
        macro, tokens = part_of(node, "macro"), child_of(node, "token_tree")
        if tokens and text_of(macro) in ("table", "diesel::table"):
            self._diesel_table(tokens)
        else:
            self.visit(macro, scope, "call", "member")
            self.visit(tokens, scope)

    def on_token_tree(self, node: Node, scope: Scope) -> None:
        """Reads the paths among a macro's arguments, which are only tokens."""
        tokens = node.children
        for at, token in enumerate(tokens):
            if token.type == "token_tree":
                self.visit(token, scope)
            elif token.type in _WORDS and tokens[at - 1].type != "::":
                self._path_among(tokens, at, scope)

    def _path_among(self, tokens: list[Node], at: int, scope: Scope) -> None:
        first, end = tokens[at], at + 1
        path = [text_of(first)]
        if tokens[at - 1].type == ".":
            if tokens[at - 2].type in _WORDS:
                return  # a step of a path that has been read
            path.insert(0, "")
        is_path = end < len(tokens) and tokens[end].type == "::"
        while end + 1 < len(tokens) and tokens[end].type in ("::", "."):
            if tokens[end + 1].type not in _WORDS:
                break
            path.append(text_of(tokens[end + 1]))
            end += 2
        is_call = end < len(tokens) and tokens[end].type == "token_tree"
        mention = Mention(scope, tuple(path), first.start_byte, "type" if is_path else "any")
        self.mention(mention, "call" if is_call else "other", line_of(first))

    def _diesel_table(self, tokens: Node) -> None:
        name, block = child_of(tokens, "identifier"), part_of(tokens, -1)
        if name and block:
            pairs = pairwise(block.children)
            columns = tuple(text_of(word) for word, after in pairs if after.type == "->")
            self.facts.tables.append(Table(text_of(name), line_of(name), columns))
