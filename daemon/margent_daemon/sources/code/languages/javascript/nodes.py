"""Small readings of the JavaScript and TypeScript grammars' nodes."""

from collections.abc import Iterator

from tree_sitter import Node

from margent_daemon.sources.code.syntax import text_of

FUNCTIONS = {"function_expression", "arrow_function", "generator_function"}
_WRAPPERS = {
    "parenthesized_expression",
    "await_expression",
    "non_null_expression",
    "as_expression",
    "satisfies_expression",
}


def parts(node: Node | None) -> list[Node]:
    return [part for part in node.named_children if part.type != "comment"] if node else []


def arguments(call: Node) -> list[Node]:
    return parts(call.child_by_field_name("arguments"))


def field_text(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[0]
    return node


def holder_of(node: Node) -> Node:
    """What an expression stands in, brackets and casts aside."""
    while (node := node.parent or node).type in _WRAPPERS and node.parent:
        pass
    return node


def string_of(node: Node | None) -> str | None:
    """The value of a literal, unless something is substituted in it."""
    if node is None or node.type not in ("string", "template_string"):
        return None
    if any(part.type == "template_substitution" for part in node.named_children):
        return None
    return text_of(node)[1:-1]


def key_of(node: Node | None) -> str:
    return string_of(node) or text_of(node)


def entries(node: Node | None) -> dict[str, Node]:
    """An object literal's values by key. A method or a shorthand is its own value."""
    found = {}
    for part in parts(node) if node and node.type == "object" else ():
        if part.type == "pair" and (value := part.child_by_field_name("value")):
            found[key_of(part.child_by_field_name("key"))] = value
        elif part.type == "method_definition":
            found[key_of(part.child_by_field_name("name"))] = part
        elif part.type == "shorthand_property_identifier":
            found[text_of(part)] = part
    return found


def entry_of(value: Node) -> Node:
    """One of an object literal's values, together with its key."""
    return value.parent if value.parent and value.parent.type == "pair" else value


def returned(function: Node) -> list[Node]:
    """What a function returns from its outermost block."""
    body = function.child_by_field_name("body")
    if body and body.type != "statement_block":
        return [unwrapped(body)]
    statements = (one for one in parts(body) if one.type == "return_statement")
    return [unwrapped(value) for statement in statements for value in parts(statement)]


def decorators(node: Node) -> Iterator[tuple[str, Node]]:
    """The name and call of each decorator. The grammars put them within a node or before it."""
    found = node.children_by_field_name("decorator")
    while (before := node.prev_named_sibling) and before.type in ("decorator", "comment"):
        found.append(node := before)
    for call in (call for decorator in reversed(found) for call in parts(decorator)):
        yield text_of(call.child_by_field_name("function") or call).rpartition(".")[2], call


def loaded_module(node: Node) -> str | None:
    """The `x` of `require("x")` or `import("x")`."""
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None or callee.type not in ("import", "identifier"):
        return None
    if callee.text in (b"import", b"require") and (given := arguments(node)):
        return string_of(given[0])
    return None


def destructured(pattern: Node) -> Iterator[tuple[Node, tuple[str, ...] | None, bool]]:
    """Each identifier bound (True), with the keys that lead to it, and each expression (False)."""
    pending: list[tuple[Node | None, tuple[str, ...] | None]] = [(pattern, ())]
    while pending:
        node, keys = pending.pop()
        if node is None:
            continue
        field = node.child_by_field_name
        match node.type:
            case "identifier":
                yield node, keys, True
            case "shorthand_property_identifier_pattern":
                yield node, None if keys is None else (*keys, text_of(node)), True
            case "pair_pattern" if key := field("key"):
                yield key, None, False
                pending.append((field("value"), None if keys is None else (*keys, key_of(key))))
            case "assignment_pattern" | "object_assignment_pattern" if default := field("right"):
                yield default, None, False
                pending.append((field("left"), keys))
            case "object_pattern":
                pending.extend((part, keys) for part in reversed(parts(node)))
            case "array_pattern" | "rest_pattern":
                pending.extend((part, None) for part in reversed(parts(node)))
