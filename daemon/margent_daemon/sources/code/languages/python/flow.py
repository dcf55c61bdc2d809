"""Finding what branches, loops and declarations of scope bind."""

import ast
from collections.abc import Iterable

from margent_daemon.sources.code.facts import CALL, ITEM
from margent_daemon.sources.code.languages.python.expressions import Expressions
from margent_daemon.sources.code.languages.python.scopes import Branch, Instance


class Flow(Expressions):
    def branch(
        self,
        *parts: Iterable[ast.AST | None],
        given: tuple[ast.expr, Instance | None] | None = None,
    ) -> None:
        scope = self.scope
        outer, scope.branch = scope.branch, Branch()
        if given:
            self.target(*given)
        for part in parts:
            self.visit_all(part)
        scope.branch.is_open = False
        scope.branch = outer

    def on_If(self, node: ast.If | ast.While) -> None:
        while True:  # a long `elif` ladder is a deep tree
            self.visit(node.test)
            self.branch(node.body)
            if not node.orelse:
                return None
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                return self.branch(node.orelse)
            node = node.orelse[0]

    on_While = on_If

    def on_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.branch(node.body, given=(node.target, self.instance(node.iter, ITEM)))
        self.branch(node.orelse)

    on_AsyncFor = on_For

    def on_withitem(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        if node.optional_vars:
            self.target(node.optional_vars, self.instance(node.context_expr, "__enter__", CALL))

    def on_Try(self, node: ast.Try) -> None:
        self.branch(node.body, node.orelse)
        for handler in node.handlers:
            name = (
                ast.Name(handler.name, ast.Store(), lineno=handler.lineno) if handler.name else None
            )
            self.branch([handler.type, name], handler.body)
        self.visit_all(node.finalbody)

    on_TryStar = on_Try

    def on_match_case(self, node: ast.match_case) -> None:
        self.branch([node.pattern, node.guard], node.body)

    def on_Global(self, node: ast.Global) -> None:
        if self.scope.parent:
            self.scope.declared.update(dict.fromkeys(node.names, "global"))

    def on_Nonlocal(self, node: ast.Nonlocal) -> None:
        self.scope.declared.update(dict.fromkeys(node.names, "nonlocal"))
