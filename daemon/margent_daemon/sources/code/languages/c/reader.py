"""Reads a C or C++ file: its preprocessor's lines, and then its types, namespaces and templates."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import tree_sitter_c
import tree_sitter_cpp
from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import (
    ALIAS,
    DECLARATION,
    NAMESPACE,
    Facts,
    Linkage,
    Name,
)
from margent_daemon.sources.code.languages.c.declarations import Declarations
from margent_daemon.sources.code.languages.c.directives import Preprocessed
from margent_daemon.sources.code.languages.c.macros import Rewritten
from margent_daemon.sources.code.languages.c.nodes import (
    NAMES,
    RECORDS,
    declarator_of,
    spelling_of,
)
from margent_daemon.sources.code.languages.c.scopes import Scope
from margent_daemon.sources.code.languages.c.tokens import LooseName, Token, source_of
from margent_daemon.sources.code.syntax import line_of, parsed, text_of


def read(text: str, suffix: str) -> Facts:
    preprocessed = Preprocessed(text)
    rewritten = Rewritten(preprocessed.code)
    is_cpp = _is_cpp(rewritten.code) if suffix == ".h" else suffix != ".c"
    grammar = tree_sitter_cpp if is_cpp else tree_sitter_c
    root = parsed(grammar.language, source_of(rewritten.code))
    reader = _Reader([*preprocessed.loose, *rewritten.loose], is_cpp)
    reader.walk(root)
    external = sorted({one.name for one in reader.definitions} - reader.private)
    heads = rewritten.function_heads
    definitions = (replace(d, caller=heads.get(d.line, d.caller)) for d in reader.definitions)
    return Facts(
        definitions=sorted([*preprocessed.macros, *definitions], key=lambda one: one.line),
        imports=preprocessed.includes,
        uses=reader.uses.collected(),
        has_errors=root.has_error,
        linkage=Linkage(frozenset(external), tuple(dict.fromkeys(reader.opened))),
    )


def _is_cpp(tokens: Sequence[Token]) -> bool:
    """Whether a `.h` has what C cannot."""
    return any(
        first.text in ("::", "constexpr")
        or (first.text in ("class", "namespace", "using") and second.is_word)
        or (first.text in ("template", "public", "private") and second.text in ("<", ":"))
        or (first.text in ("virtual", "explicit", "operator") and second.is_word)
        for first, second in pairwise(tokens)
    )


class _Reader(Declarations):
    def __init__(self, loose: Iterable[LooseName], is_cpp: bool) -> None:
        super().__init__(loose, is_cpp)
        self.opened: list[Name] = []

    def declared_type(self, node: Node, scope: Scope) -> Name | None:
        specifier = node.child_by_field_name("type")
        if specifier is None or specifier.type not in RECORDS:
            return super().declared_type(node, scope)
        declared = declarator_of(node.child_by_field_name("declarator")).name
        is_alias = node.type == "type_definition"
        name = specifier.child_by_field_name("name")
        if specifier.child_by_field_name("body") is None:
            if name and (is_alias or (node.type == "field_declaration" and not declared)):
                self.define(node, name, scope, DECLARATION)
            if text_of(name) != text_of(declared) or not is_alias:
                self.visit(scope, name if declared or "parameter" in node.type else None)
            return scope.type_of(specifier)
        if name is None and (is_alias or specifier.type != "enum_specifier"):
            name = declared  # a type without a name goes by what is declared with it
        is_defined = is_alias or name != declared
        self._record(specifier, name, scope, node if is_alias else specifier, is_defined)
        return scope.named(spelling_of(name), is_type=True)

    def on_struct_specifier(self, node: Node, scope: Scope) -> None:
        name, after = node.child_by_field_name("name"), node.next_sibling
        if node.child_by_field_name("body"):
            self._record(node, name, scope, node, is_defined=True)
        elif name and after and after.type == ";":
            self.define(node, name, scope, DECLARATION)
        else:
            self.visit(scope, name)

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def _record(
        self, node: Node, name: Node | None, scope: Scope, whole: Node, is_defined: bool
    ) -> None:
        """Defines a type, if it has a name of its own, and visits its members."""
        body, spelling = node.child_by_field_name("body"), spelling_of(name)
        is_enum = node.type == "enum_specifier"
        if scope.is_local or (not self._is_cpp and (is_enum or (name and is_defined))):
            scope = scope.inner(scope.within[:1], is_local=scope.is_local)  # C's types do not nest
        lists = (child for child in node.named_children if child.type == "base_class_clause")
        bases = [base for one in lists for base in one.named_children if base.type in NAMES]
        if name and is_defined:
            self._inside(spelling, scope, line_of(name))
            types = [scope.type_of(base) for base in bases]
            self.define(whole, name, scope, RECORDS[node.type], types, until=body)
        self.visit(scope, *bases, kind="inherit")
        self.visit(scope, node.child_by_field_name("base"))
        is_open = is_enum and not any(child.type in ("class", "struct") for child in node.children)
        inside = scope.inner((*scope.within, *(() if is_open else spelling.path)))
        inside.is_private = scope.is_private or scope.is_local
        self.visit(inside, body)

    def on_enumerator(self, node: Node, scope: Scope) -> None:
        if name := node.child_by_field_name("name"):
            self.define(node, name, scope, "constant", until=node.child_by_field_name("value"))
        self.visit(scope, node.child_by_field_name("value"))

    def on_friend_declaration(self, node: Node, scope: Scope) -> None:
        for child in node.named_children:
            declarator = declarator_of(child.child_by_field_name("declarator"))
            if child.type == "function_definition":  # it belongs to the namespace
                self.visit(scope.inner(scope.within[:1]), child)
            elif declarator.function:
                parts = child.child_by_field_name("type"), *declarator.function.named_children
                self.visit(scope.inner(is_local=True), *parts)
            else:
                self.visit(scope, child)

    def on_namespace_definition(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name")
        path = spelling_of(name).path if node.children[0].type != "inline" else ()
        inside = scope.inner((scope.qualified(*path),))
        inside.is_private = scope.is_private or name is None
        while name and path:  # `namespace a::b` defines both
            self.define(node, name, scope, NAMESPACE)
            self.definitions[-1] = replace(self.definitions[-1], name=scope.qualified(*path))
            path = path[:-1]
        self.visit(inside, node.child_by_field_name("body"))

    def on_namespace_alias_definition(self, node: Node, scope: Scope) -> None:
        target = scope.named(spelling_of(node.named_children[-1]), is_type=True)
        self.define(node, node.named_children[0], scope, ALIAS, [target])

    def on_using_declaration(self, node: Node, scope: Scope) -> None:
        written = last = node.named_children[-1]
        self.visit(scope, written, kind="import")
        if (target := scope.named(spelling_of(written), is_type=True)) is None:
            return
        if any(child.type in ("namespace", "enum") for child in node.children):
            self.opened.append(target)
        elif scope.is_local or not scope.within[1:]:  # a class inherits the name anyway
            while inner := last.child_by_field_name("name"):
                last = inner
            self.define(node, last, scope, ALIAS, [target])

    def on_template_declaration(self, node: Node, scope: Scope) -> None:
        inside = scope.inner(is_local=scope.is_local)
        inside.first_line = scope.first_line or line_of(node)
        self.visit(inside, *node.named_children)

    def on_type_parameter_declaration(self, node: Node, scope: Scope) -> None:
        default = node.child_by_field_name("default_type")
        scope.types |= {text_of(name): None for name in node.named_children if name != default}
        self.visit(scope, default)

    on_optional_type_parameter_declaration = on_type_parameter_declaration
    on_variadic_type_parameter_declaration = on_type_parameter_declaration

    def on_concept_definition(self, node: Node, scope: Scope) -> None:
        name, *rest = node.named_children
        self.define(node, name, scope, "concept", until=next(iter(rest), None))
        self.visit(scope.inner(is_local=True), *rest)
