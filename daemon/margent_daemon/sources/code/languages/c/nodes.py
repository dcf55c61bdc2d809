"""Reads names and declarators from the syntax tree."""

from typing import NamedTuple

from tree_sitter import Node

from margent_daemon.sources.code.syntax import text_of

WORDS = ("identifier", "type_identifier", "field_identifier", "namespace_identifier")
TEMPLATES = ("template_type", "template_function", "template_method")
NAMES = (*WORDS, *TEMPLATES, "qualified_identifier")
RECORDS = {
    "struct_specifier": "struct",
    "class_specifier": "class",
    "union_specifier": "union",
    "enum_specifier": "enum",
}
_OPERATORS = ("operator_name", "destructor_name")
_INDIRECT = ("pointer_declarator", "reference_declarator")


class Spelling(NamedTuple):
    """`a::b<T>::c` is the words a, b and c, and the arguments `<T>`."""

    path: tuple[str, ...]
    arguments: tuple[Node, ...] = ()
    is_global: bool = False  # it starts with `::`


class Declarator(NamedTuple):
    name: Node | None
    function: Node | None  # the part with the parameters, if a function itself is declared
    is_indirect: bool  # a pointer or a reference
    value: Node | None
    rest: list[Node]  # sizes of arrays, and the parameters of what is pointed to


def spelling_of(node: Node | None) -> Spelling:
    """Spells a name. The path is empty if the node is none."""
    path, arguments, pending = list[str](), list[Node](), [node]
    while pending:
        if (part := pending.pop()) is None:
            continue
        if part.type in WORDS or part.type == "primitive_type":  # the grammar's `size_t`
            path.append(text_of(part))
        elif part.type in _OPERATORS:
            path.append(text_of(part).replace(" ", "").replace(".", ""))
        elif part.type == "operator_cast":
            target = spelling_of(part.child_by_field_name("type")).path
            path.append(" ".join(["operator", *target[-1:]]))
        elif part.type == "template_argument_list":
            arguments.append(part)
        elif part.type in (
            *NAMES,
            "dependent_name",
            "dependent_type",
            "nested_namespace_specifier",
        ):
            pending += reversed(part.named_children)
        elif part.type != "ERROR":
            return Spelling(())
    is_global = bool(node and node.children and node.children[0].type == "::")
    return Spelling(tuple(path), tuple(arguments), is_global)


def declarator_of(node: Node | None) -> Declarator:
    function = value = None
    is_indirect, rest = False, list[Node]()
    while (
        node and node.type.endswith("declarator") and node.type != "structured_binding_declarator"
    ):
        inner = node.child_by_field_name("declarator")
        if inner is None and "abstract" not in node.type:
            parts = (part for part in node.named_children if not part.type.startswith("attribute"))
            inner = [None, *parts][-1]
        if function and node.type != "parenthesized_declarator":
            rest += function.named_children[1:]
            function = None
        if node.type == "function_declarator":
            function = node
        elif node.type == "init_declarator":
            value = node.child_by_field_name("value")
        else:
            is_indirect = is_indirect or node.type in _INDIRECT
            rest += (part for part in node.named_children if part != inner)
        node = inner
    return Declarator(node, function, is_indirect, value, rest)


def has_word(node: Node, *words: str) -> bool:
    """Whether a declaration has one of these specifiers, such as `static`."""
    specifiers = ("storage_class_specifier", "type_qualifier")
    return any(part.type in specifiers and text_of(part) in words for part in node.children)
