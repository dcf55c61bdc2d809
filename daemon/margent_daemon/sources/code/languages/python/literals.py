"""Reading values that are plainly written."""

import ast
import re

_TYPE_LIKE = re.compile(r"""[A-Za-z_][\w.,|\[\]'"\s]{0,300}""")


def chain_of(node: ast.AST | None) -> tuple[str, ...]:
    """The names in `a.b.c`, and none for any other expression."""
    steps: list[str] = []
    while type(node) is ast.Attribute:
        steps.append(node.attr)
        node = node.value
    return (node.id, *reversed(steps)) if type(node) is ast.Name else ()


def last_name(node: ast.AST | None) -> str:
    if type(node) is ast.Name:
        return node.id
    return node.attr if type(node) is ast.Attribute else ""


def called(node: ast.AST | None) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def string(node: ast.AST | None) -> str | None:
    """Returns a literal's text, without the half characters that an escape can spell."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.encode(errors="replace").decode()
    return None


def items(node: ast.AST | None) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else []


def strings(node: ast.AST | None) -> list[str]:
    return [text for item in items(node) if (text := string(item))]


def assignments(body: list[ast.stmt]) -> dict[str, ast.expr | None]:
    found: dict[str, ast.expr | None] = {}
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                found[name] = value
    return found


def quoted(node: ast.Constant) -> ast.expr | None:
    """The type that a string annotation spells."""
    if not _TYPE_LIKE.fullmatch(text := (string(node) or "").strip()):
        return None
    try:
        return ast.increment_lineno(ast.parse(f"({text})", mode="eval").body, node.lineno - 1)
    except SyntaxError:
        return None


def handler_of(node: ast.expr | None) -> str:
    """A route's view by name, whatever wraps it."""
    if isinstance(node, ast.Call):
        if called(node) == "as_view":
            return ".".join(chain_of(node.func)[:-1])
        return string(argument(node, 0)) or handler_of(argument(node, 0))
    return ".".join(chain_of(node))
