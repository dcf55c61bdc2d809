"""Reads Kotlin's declarations, with the names by which Java knows them."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from tree_sitter import Node

from margent_daemon.sources.code.facts import CONSTRUCTOR, HERE, STAR, Alias, Facts, Name
from margent_daemon.sources.code.languages.java import entities
from margent_daemon.sources.code.languages.java.accessors import getter_of, setter_of
from margent_daemon.sources.code.languages.java.packages import FACADE, TOP_LEVEL
from margent_daemon.sources.code.languages.kotlin.expressions import ExpressionReader
from margent_daemon.sources.code.languages.kotlin.grammar import (
    TYPES,
    has_keyword,
    part_after,
    receiver_of,
)
from margent_daemon.sources.code.lexical.annotations import Constants, annotation_in, named
from margent_daemon.sources.code.lexical.grammar import child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope
from margent_daemon.sources.code.syntax import descendants, line_of, signature_of, text_of

_BODIES = {"class_body", "enum_class_body", "function_body", "block", "getter", "setter"}
_BODIES |= {"property_delegate", "value_arguments", "="}


class KotlinReader(ExpressionReader):
    def __init__(self) -> None:
        super().__init__()
        self.constants = Constants(has_templates=True)
        self._facade: str | None = None
        self._public: set[str] = set()  # top-level names that other files see
        self._for_java: list[tuple[int, str]] = []  # a definition's position, and another name

    def settled(self) -> Facts:
        facts = super().settled()
        facts.exports = {word: name for word, name in facts.exports.items() if word in self._public}
        for at, word in self._for_java:
            one = facts.definitions[at]
            owner = one.name.rpartition(".")[0]
            type_ = one.returns or next(iter(one.bases), None)
            alias = f"{owner}.{word}".lstrip(".")
            facts.aliases.append(Alias(alias, one.name, type_, is_method=True, is_foreign=True))
            if one.name in self._public:
                facts.exports.setdefault(word, Name(HERE, (word,)))
        facts.namespaces += (f"{TOP_LEVEL}{self.package}.{word}" for word in sorted(facts.exports))
        if self._facade:
            facts.namespaces.append(f"{FACADE}{self.package}.{self._facade}")
            facts.exports.setdefault(self._facade, self.imported(self.package, self._facade, 1))
        return facts

    def on_file_annotation(self, node: Node, scope: Scope) -> None:
        if (annotation := annotation_in(text_of(node))).name == "JvmName":
            self._facade = next(iter(annotation.words("", "name")), None)
        self.visit_children(node, scope)

    def on_package_header(self, node: Node, _scope: Scope) -> None:
        self.package = ".".join(_dotted(node))
        self.facts.namespaces.append(self.package)

    def on_import(self, node: Node, scope: Scope) -> None:
        path, line = _dotted(node), line_of(node)
        if path and has_keyword(node, "*"):
            self.imported(".".join(path), STAR, line)
        elif path:
            self.bind_import(path, text_of(part_after(node, "as")) or path[-1], scope, line)

    def _signature(self, node: Node, until: Node | None) -> str:
        ends = (child for child in node.children if child.type in _BODIES)
        modifiers = child_of(node, "modifiers")
        marks = [one for one in modifiers.children if one.type == "annotation"] if modifiers else []
        since = marks[-1].next_sibling or node.children[1] if marks else None
        return signature_of(node, until or next(ends, None), since)

    def _publish(self, node: Node, name: Node | None, scope: Scope, *for_java: str) -> None:
        """Offers what has just been defined to other files, and to Java under these names."""
        is_private = "private" in _modifiers(node)
        if is_private or scope.prefix is None or text_of(name) in ("", "_"):
            return
        if not scope.prefix:
            self._public.add(text_of(name))
        renamed = [
            one for mark in named(self.annotations_of(node), "JvmName") for one in mark.words("")
        ]
        self._for_java += ((len(self.facts.definitions) - 1, one) for one in renamed or for_java)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        kind = "interface" if has_keyword(node, "interface") else "class"
        kind = "enum" if "enum" in _modifiers(node) else kind
        inside, name = self.define_type(node, scope, kind), part_of(node, "name")
        self._publish(node, name, scope)
        if node.type == "object_declaration":
            self._alias_of_class("INSTANCE", inside)
        annotations, fields = self.annotations[inside], self._stored(node)
        self.facts.tables += entities.tables_of(text_of(name), line_of(node), annotations, fields)

    on_object_declaration = on_class_declaration

    def _stored(self, entity: Node) -> Iterator[entities.Field]:
        body = child_of(entity, "class_body")
        first = child_of(entity, "primary_constructor")
        parameters = descendants(first, ["class_parameter"]) if first else ()
        for one in (*parameters, *(body.named_children if body else ())):
            if has_keyword(one, "val", "var") and not child_of(one, "getter"):
                name = child_of(child_of(one, "variable_declaration") or one, "identifier")
                yield text_of(name), self.annotations_of(one)

    def _alias_of_class(self, word: str, inside: Scope) -> None:
        if inside.prefix:
            name = ".".join((*inside.prefix, word))
            self.facts.aliases.append(Alias(name, None, Name(HERE, inside.prefix)))

    def on_companion_object(self, node: Node, scope: Scope) -> None:
        """Its members count as its class's, since that is how they are called."""
        name = part_of(node, "name")
        self._alias_of_class(text_of(name) or "Companion", scope)
        self.visit_children(node, scope, name)

    def bases_in(self, listed: Node) -> Iterable[Node]:
        return (one for one in listed.named_children if one.type == "delegation_specifier")

    def inherit(self, base: Node, inside: Scope) -> None:
        written = child_of(base, "constructor_invocation", "explicit_delegation") or base
        if type_ := child_of(written, "user_type"):
            super().inherit(type_, inside)
            if written.type == "constructor_invocation":
                self.construct(self.type_named(type_, inside), line_of(type_))
        self.visit_children(written, inside, type_)

    def on_object_literal(self, node: Node, scope: Scope) -> None:
        inside, listed = scope.inner(), child_of(node, "delegation_specifiers")
        for base in self.bases_in(listed) if listed else ():
            self.inherit(base, inside)
        self.receive(inside, None)
        self.visit_children(node, inside, listed)

    def on_enum_entry(self, node: Node, scope: Scope) -> None:
        name, itself = child_of(node, "identifier"), Mention(scope, ("this",), node.start_byte)
        self.define(node, name, scope, "constant", [itself])
        self.visit_children(node, scope.inner(), name)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        name, meant = (
            child_of(node, "identifier"),
            self.type_declared(child_of(node, *TYPES), scope),
        )
        self.define(node, name, scope, "type", [meant] if meant else [], is_type=True)
        self._publish(node, name, scope)
        self.visit_children(node, scope.inner(), name)

    def on_secondary_constructor(self, node: Node, scope: Scope) -> None:
        declaration = node.parent.parent if node.parent else None
        if scope.prefix and declaration and (name := part_of(declaration, "name")):
            self.define(node, name, scope, CONSTRUCTOR)
            self.facts.definitions[-1] = replace(self.facts.definitions[-1], line=line_of(node))
        if call := child_of(node, "constructor_delegation_call"):
            word = "this" if has_keyword(call, "this") else "super"
            self.construct(Mention(scope, (word,), node.start_byte), line_of(call))
        self.visit_children(node, scope.inner())

    def _inside(self, declaration: Node, scope: Scope) -> Scope:
        """The scope of a function or a property, with the receiver that it may extend."""
        inside = scope.inner()
        if extended := receiver_of(declaration):
            inside = inside.inner()
            self.receive(inside, self.type_declared(extended, inside))
        return inside

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name, inside = part_of(node, "name"), self._inside(node, scope)
        written, body = part_after(node, ":"), child_of(node, "function_body")
        value = part_after(body, "=") if body and not written else None
        returns = self.type_declared(written, inside) or self.type_made(value, inside)
        kind = "method" if scope.prefix else "function"
        caller = "Kotlin" if "operator" in _modifiers(node) else ""
        self.define(node, name, scope, kind, returns=returns, caller=caller)
        self._note_extension(node, name, scope, inside)
        self._publish(node, name, scope)
        self.note_handler(node, text_of(name), scope)
        self.visit_children(node, inside, name)

    def _note_extension(self, node: Node, name: Node | None, scope: Scope, inside: Scope) -> None:
        if receiver_of(node) and scope.prefix is not None and text_of(name) not in ("", "_"):
            self.extend(next(iter(inside.bases), None))

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        variable = child_of(node, "variable_declaration", "multi_variable_declaration") or node
        value, inside = part_after(node, "="), self._inside(node, scope)
        inferred = self.type_made(value or _lazy_value(node), inside)
        if scope.prefix is None or not has_keyword(node, "val", "var"):
            is_local = node.parent is None or node.parent.type != "class_body"
            self.declare_variables(variable, scope, inferred, node.end_byte if is_local else 0)
            if variable != node:
                self.visit_children(node, inside, variable)
            return
        name, written = child_of(variable, "identifier"), child_of(variable, *TYPES)
        type_ = self.type_declared(written, inside) if written else inferred
        kind = "property" if scope.prefix else "variable"
        self.define(node, name, scope, kind, [type_] if type_ else [])
        self._note_extension(node, name, scope, inside)
        word = text_of(name)
        setters = [setter_of(word)] if has_keyword(node, "var") else []
        self._publish(node, name, scope, *{getter_of(word)} - {word}, *setters)
        if "const" in _modifiers(node):
            self.constants.add(word, text_of(value))
        if variable != node:
            self.visit(written, inside)
        self.visit_children(node, inside, variable, name)

    on_class_parameter = on_property_declaration


def _modifiers(node: Node) -> list[str]:
    modifiers = child_of(node, "modifiers")
    return [text_of(one) for one in modifiers.children] if modifiers else []


def _dotted(header: Node) -> tuple[str, ...]:
    written = child_of(header, "qualified_identifier", "identifier")
    words = (written.named_children or [written]) if written else ()
    return tuple(text_of(word).strip("`") for word in words)


def _lazy_value(declaration: Node) -> Node | None:
    """The last expression of `by lazy { ... }`."""
    call = child_of(child_of(declaration, "property_delegate"), "call_expression")
    body = child_of(child_of(call, "annotated_lambda"), "lambda_literal")
    is_lazy = call and text_of(part_of(call, 0)) == "lazy"
    return part_of(body, 0) if is_lazy and body and body.named_child_count == 1 else None
