"""Finding the names that expressions mention."""

import ast
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from margent_daemon.sources.code.facts import ITEM, Name, UseKind
from margent_daemon.sources.code.languages.python.literals import last_name, quoted, string
from margent_daemon.sources.code.languages.python.scopes import (
    Chain,
    Instance,
    Meaning,
    Mention,
    Receiver,
    Scope,
)
from margent_daemon.sources.code.languages.python.values import type_chain, value_chain

_NO_NAMES = {"ctx", "op", "ops", "type_comment", "conversion", "kind"}
_LEAVES = {ast.Constant, ast.Pass, type(None), str, int}
_CHILDREN: dict[type, tuple[str, ...]] = {}


class Expressions:
    """A walk that calls `on_Type` for a node of that type, and otherwise goes into it."""

    def __init__(self) -> None:
        self.scope = Scope("module", path=())
        self.mentions: list[tuple[Mention, UseKind, Sequence[int]]] = []  # a line for each step
        self.inherited: list[tuple[Scope, str, UseKind, int]] = []  # `super().name`
        self.loose: list[tuple[str, UseKind, int]] = []  # members of unknown values
        self.requests: list[tuple[str, str, int]] = []  # who asks for which fixture, and where
        walk: type = type(self)
        self._visitors: dict[type, Callable[[Any], None]] = {
            node: getattr(self, name) for node, name in _handlers(walk)
        }

    def close(self) -> None:
        """Ends its cycle with its own methods, so that the tree is freed without a collection."""
        self._visitors.clear()

    def visit(self, node: ast.AST | None) -> None:
        if (form := type(node)) not in _LEAVES:
            (self._visitors.get(form) or self.enter)(node)  # type: ignore[arg-type]

    def visit_all(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if (form := type(node)) not in _LEAVES:
                (self._visitors.get(form) or self.enter)(node)

    def enter(self, node: ast.AST) -> None:
        if (fields := _CHILDREN.get(type(node))) is None:
            fields = tuple(f for f in getattr(node, "_fields", ()) if f not in _NO_NAMES)
            _CHILDREN[type(node)] = fields
        for field in fields:
            child = getattr(node, field)
            if type(child) is list:
                self.visit_all(child)
            else:
                self.visit(child)

    def mention(self, chain: Chain) -> Mention:
        return Mention(chain, self.scope, self.scope.on_running(chain[0]))

    def use(self, node: ast.expr, kind: UseKind = "other") -> None:
        steps: Chain = ()
        lines: tuple[int, ...] = ()
        while type(node) is ast.Attribute:
            steps, lines = (node.attr, *steps), (node.end_lineno or node.lineno, *lines)
            node = node.value
        if type(node) is ast.Name:
            known = self.scope.on_running(node.id)
            # A local value by itself uses nothing, but `cls()` does.
            if steps or not known or len(known) > 1 or type(known[0]) is Name or node.id == "cls":
                mention = Mention((node.id, *steps), self.scope, known)
                self.mentions.append((mention, kind, (node.lineno, *lines)))
            return
        self.visit(node)
        if not steps:
            return
        if isinstance(node, ast.Call) and last_name(node.func) == "super" and self.scope.parent:
            self.inherited.append((self.scope.parent, steps[0], kind, lines[0]))
            steps, lines = steps[1:], lines[1:]
        elif made := self.instance(node):
            holder = Mention(("", *steps), self.scope, [made])
            self.mentions.append((holder, kind, (node.lineno, *lines)))
            return
        self.loose += [(step, kind, line) for step, line in zip(steps, lines, strict=True)]

    def store(self, node: ast.Name, meaning: Meaning = None) -> None:
        self.scope.bind(node.id, meaning)

    def instance(self, value: ast.expr | None, *then: str) -> Instance | None:
        """What an expression gives, or gives after these further steps."""
        if not (chain := value_chain(value)):
            return None
        mention = self.mention(chain + then)
        return None if mention.known == [None] else Instance(mention)

    def declared(self, annotation: ast.expr | None) -> Instance | None:
        chain = type_chain(annotation) if annotation else ()
        if chain[-1:] == ("Self",) and self.scope.kind == "class":
            return Instance(Mention(("self",), self.scope, [Receiver(self.scope)]))
        return Instance(self.mention(chain)) if chain else None

    def target(self, target: ast.expr, value: Instance | None) -> None:
        if type(target) is ast.Name:
            self.store(target, value)
        else:
            self.visit(target)

    def annotation(self, node: ast.expr | None) -> None:
        """Reads an annotation, in which a string is code too."""
        match node:
            case None:
                pass
            case ast.Constant():
                self.annotation(quoted(node))
            case ast.Subscript(outer, ast.Tuple([first, *rest])) if last_name(outer) == "Annotated":
                self.visit_all([outer, *rest])
                self.annotation(first)
            case ast.Subscript(outer, inner) if last_name(outer) != "Literal":
                self.visit(outer)
                self.annotation(inner)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self.annotation(part)
            case ast.BinOp(left, _, right):
                self.annotation(left)
                self.annotation(right)
            case _:
                self.visit(node)

    def on_Name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Store:
            self.store(node)
        elif (bound := self.scope.bindings.get(node.id)) is None or len(bound) > 1 or bound[0][0]:
            self.use(node)

    # These are common, and quicker so than through `enter`.

    def on_Return(self, node: ast.Return | ast.Starred) -> None:
        self.visit(node.value)

    def on_Tuple(self, node: ast.Tuple | ast.List) -> None:
        self.visit_all(node.elts)

    def on_Compare(self, node: ast.Compare) -> None:
        self.visit_all((node.left, *node.comparators))

    def on_Subscript(self, node: ast.Subscript) -> None:
        self.visit_all((node.value, node.slice))

    on_Starred, on_List = on_Return, on_Tuple

    on_Attribute = use

    def on_Call(self, node: ast.Call) -> None:
        self.use(node.func, "call")
        arguments, name = node.args, last_name(node.func)
        if name in ("usefixtures", "getfixturevalue"):
            asker = ".".join(self.scope.path or ())
            self.requests += [(asker, text, a.lineno) for a in arguments if (text := string(a))]
        elif len(arguments) == 2 and name == "cast":
            self.annotation(arguments[0])
            arguments = arguments[1:]
        if arguments:
            self.visit_all(arguments)
        for keyword in node.keywords:
            if keyword.arg == "bound" and name == "TypeVar":
                self.annotation(keyword.value)
            else:
                self.visit(keyword.value)

    def on_BinOp(self, node: ast.expr) -> None:
        while isinstance(node, ast.BinOp):  # a long sum is a deep tree
            self.visit(node.right)
            node = node.left
        self.visit(node)

    def on_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        inner, value = self.scope, self.instance(node.value)
        while self.scope.kind == "comprehension" and self.scope.parent:
            self.scope = self.scope.parent
        self.store(node.target, value)
        self.scope = inner

    def on_Lambda(self, node: ast.Lambda) -> None:
        self.visit_all([*node.args.defaults, *node.args.kw_defaults])
        outer, self.scope = self.scope, Scope("function", self.scope)
        for parameter in parameters(node.args):
            self.scope.bind(parameter.arg, None)
        self.visit(node.body)
        self.scope = outer

    def on_ListComp(self, node: ast.ListComp | ast.DictComp) -> None:
        self.visit(node.generators[0].iter)
        first = self.instance(node.generators[0].iter, ITEM)
        outer, self.scope = self.scope, Scope("comprehension", self.scope)
        for at, loop in enumerate(node.generators):
            self.visit(loop.iter if at else None)
            self.target(loop.target, self.instance(loop.iter, ITEM) if at else first)
            self.visit_all(loop.ifs)
        self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.scope = outer

    on_SetComp = on_DictComp = on_GeneratorExp = on_ListComp

    def on_MatchAs(self, node: ast.AST) -> None:
        self.enter(node)
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self.scope.bind(name, None)

    on_MatchStar = on_MatchMapping = on_MatchAs


@functools.cache
def _handlers(walk: type) -> list[tuple[type, str]]:
    names = (name for name in dir(walk) if name.startswith("on_") and hasattr(ast, name[3:]))
    return [(getattr(ast, name[3:]), name) for name in names]


def parameters(of: ast.arguments) -> list[ast.arg]:
    return [*of.posonlyargs, *of.args, *of.kwonlyargs, *filter(None, (of.vararg, of.kwarg))]
