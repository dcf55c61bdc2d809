"""What an expression or an annotation says of a value's type, as a chain of steps."""

import ast

from margent_daemon.sources.code.facts import CALL, ITEM, MANY
from margent_daemon.sources.code.languages.python.literals import chain_of, last_name, quoted
from margent_daemon.sources.code.languages.python.scopes import Chain

_LONGEST_CHAIN = 16
_WRAPPERS = {"Optional", "Annotated", "Final", "ClassVar", "Mapped", "Required", "type", "Type"}
_COLLECTIONS = {
    *("list", "List", "set", "Set", "frozenset", "FrozenSet", "deque", "Deque"),
    *("Sequence", "MutableSequence", "Collection", "Iterable", "Iterator", "Generator"),
    *("AsyncIterable", "AsyncIterator", "AsyncGenerator"),
}


def value_chain(node: ast.AST | None) -> Chain:
    """The steps of `a.b()[0].c`, and none unless it starts at a name."""
    steps: list[str] = []
    while len(steps) < _LONGEST_CHAIN:
        if type(node) is ast.Name:
            return (node.id, *reversed(steps))
        if type(node) is ast.Attribute:
            steps.append(node.attr)
            node = node.value
        elif type(node) is ast.Call:
            steps.append(CALL)
            node = node.func
        elif type(node) is ast.Subscript and type(node.slice) is not ast.Slice:
            steps.append(ITEM)
            node = node.value
        elif type(node) is ast.Await:
            node = node.value
        else:
            break
    return ()


def type_chain(annotation: ast.expr | None) -> Chain:
    """The class that an annotation names, and none for a choice of several."""
    match annotation:
        case ast.Constant(str()):
            return type_chain(quoted(annotation))
        case ast.BinOp(one, _, ast.Constant(None)) | ast.BinOp(ast.Constant(None), _, one):
            return type_chain(one)
        case ast.Subscript(outer, ast.Tuple([one, *rest])):
            return _applied(outer, one, rest)
        case ast.Subscript(outer, one):
            return _applied(outer, one, [])
    return chain_of(annotation)


def _applied(outer: ast.expr, first: ast.expr, rest: list[ast.expr]) -> Chain:
    name, constants = last_name(outer), [getattr(one, "value", one) for one in rest]
    if name in _WRAPPERS or (name == "Union" and constants == [None]):
        return type_chain(first)
    if name in _COLLECTIONS or (name.lower() == "tuple" and constants == [...]):
        return (*item, MANY) if (item := type_chain(first)) else ()
    return chain_of(outer)
