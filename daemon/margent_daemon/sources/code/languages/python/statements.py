"""Finding what statements define, import and bind."""

import ast
from typing import Any

from margent_daemon.sources.code.facts import AUTOUSE, CALL, FIXTURE, HERE, STAR, Import, Name
from margent_daemon.sources.code.languages.python.expressions import parameters
from margent_daemon.sources.code.languages.python.fixtures import (
    Function,
    provided_by,
    requests_of,
    result_of,
)
from margent_daemon.sources.code.languages.python.flow import Flow
from margent_daemon.sources.code.languages.python.literals import chain_of, last_name
from margent_daemon.sources.code.languages.python.outline import Outline
from margent_daemon.sources.code.languages.python.scopes import (
    Instance,
    Meaning,
    Mention,
    Package,
    Receiver,
    Scope,
)

_PROPERTIES = {"property", "cached_property"}


class Statements(Flow):
    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.outline = outline
        self.imports: list[Import] = []
        self.classes: list[tuple[ast.ClassDef, Scope]] = []
        self.decorated: list[tuple[Function, str]] = []
        self.simple: list[ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr] = []
        self._assignment: ast.stmt | None = None
        self._class: ast.ClassDef | None = None
        self._tested: set[Scope] = set()

    def store(self, node: ast.Name, meaning: Meaning = None) -> None:
        scope = self.scope
        if node.id in scope.declared:
            self.use(node)
        elif scope.path is not None and self._assignment:
            path = (*scope.path, node.id)
            self.outline.add_variable(path, node.lineno, self._assignment)
            if isinstance(meaning, Instance):
                scope.attributes.setdefault(node.id, []).append(meaning)
            meaning = Name(HERE, path)
        scope.bind(node.id, meaning)

    def on_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top, dot, _ = alias.name.partition(".")
            is_package = dot and not alias.asname
            meaning = Package(alias.lineno) if is_package else Name(len(self.imports))
            self.imports.append(Import(alias.name, None, alias.lineno))
            self.scope.bind(alias.asname or top, meaning)

    def on_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name != STAR:
                self.scope.bind(alias.asname or alias.name, Name(len(self.imports)))
            self.imports.append(Import(module, alias.name, alias.lineno))

    def on_Expr(self, node: ast.Expr) -> None:
        if type(node.value) is ast.Call:
            self.simple.append(node)
        self.visit(node.value)

    def on_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self._assign(node, node.targets, self.instance(node.value))

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        if last_name(node.annotation) == "TypeAlias":
            outer = self._enter_generic(node)
            self.annotation(node.value)
            self.scope = outer
        else:
            self.visit(node.value)
        self.annotation(node.annotation)
        match last_name(node.annotation):
            case "TypeAlias":
                value = self.declared(node.value)
            case "Final":
                value = self.instance(node.value)
            case _:
                value = self.declared(node.annotation)
        self._assign(node, [node.target], value and Instance(value.of, is_declared=True))

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        self.simple.append(node)
        self.visit(node.value)
        self.use(node.target)
        if isinstance(node.target, ast.Name) and self.scope.kind == "function":
            self.scope.bind(node.target.id, None)

    def on_TypeAlias(self, node: Any) -> None:
        outer = self._enter_generic(node)
        self.annotation(node.value)
        self.scope = outer
        self._assignment = node
        self.store(node.name, self.declared(node.value))
        self._assignment = None

    def on_FunctionDef(self, node: Function) -> None:
        for decorator in node.decorator_list:
            self.use(decorator)
        self.visit_all([*node.args.defaults, *node.args.kw_defaults])
        outer = self._enter_generic(node)
        inner = Scope("function", self.scope)
        for parameter in parameters(node.args):
            if parameter.annotation is None:
                inner.bind(parameter.arg, None)
                continue
            self.annotation(parameter.annotation)
            is_one = parameter not in (node.args.vararg, node.args.kwarg)
            inner.bind(parameter.arg, self.declared(parameter.annotation) if is_one else None)
        self.annotation(node.returns)
        first = node.args.posonlyargs or node.args.args
        is_method = outer.kind == "class"
        marks = [*map(last_name, node.decorator_list)]
        if is_method and first and "staticmethod" not in marks:
            inner.bind(first[0].arg, Receiver(outer))
        path = None if outer.path is None else (*outer.path, node.name)
        provides = provided_by(node) if marks else ()
        result = self.declared(node.returns) if node.returns else None
        if path:
            self.outline.add_function(path, node, provides)
            if provides or node.name.startswith("test"):
                self._ask(node, ".".join(path), outer, inner, is_test=not provides)
        if node.decorator_list:
            self.decorated.append((node, ".".join(path or [node.name])))
        outer.bind(node.name, Name(HERE, path) if path else None)
        self.scope = inner
        self.visit_all(node.body)
        if provides:  # it may yield its value, and seldom has an annotation
            result = self.instance(result_of(node)) or result
        self.scope = outer
        if path and not _PROPERTIES.isdisjoint(marks):
            outer.attributes[node.name] = [Instance(result.of, is_declared=True)] if result else []
        elif path and (node.returns or result):
            self.outline.results.setdefault(".".join(path), []).append(result)

    on_AsyncFunctionDef = on_FunctionDef

    def on_ClassDef(self, node: ast.ClassDef) -> None:
        self.visit_all([*node.decorator_list, *node.keywords])
        outer = self._enter_generic(node)
        path = None if outer.path is None else (*outer.path, node.name)
        inner = Scope("class", self.scope, path)
        for base in node.bases:
            if isinstance(base, ast.Subscript):
                self.annotation(base.slice)
                base = base.value
            self.use(base, "inherit")
            if chain := chain_of(base):
                inner.bases.append(self.mention(chain))
        if path:
            self.outline.add_class(path, node, inner)
        self.classes.append((node, inner))
        self.scope, around, self._class = inner, self._class, node
        self.visit_all(node.body)
        self.scope, self._class = outer, around
        outer.bind(node.name, Name(HERE, path) if path else None)

    def _ask(self, node: Function, asker: str, outer: Scope, inner: Scope, is_test: bool) -> None:
        """Notes the fixtures that a function gets. The first test of a scope stands for all."""
        for one in requests_of(node, self._class):
            self.requests.append((asker, one.arg, one.lineno))
            if not one.annotation:
                fixture = Name(FIXTURE, (asker, one.arg))
                inner.bind(one.arg, Instance(Mention(("", CALL), inner, [fixture])))
        if is_test and outer not in self._tested:
            self._tested.add(outer)
            self.requests.append((asker, AUTOUSE, node.lineno))

    def _enter_generic(self, node: ast.stmt) -> Scope:
        """Opens the scope of type parameters, and returns the one around it."""
        outer = self.scope
        if variables := getattr(node, "type_params", ()):
            self.scope = Scope("function", outer)
            for variable in variables:
                self.scope.bind(variable.name, None)
                self.annotation(getattr(variable, "bound", None))
                self.annotation(getattr(variable, "default_value", None))
        return outer

    def _assign(
        self, node: ast.Assign | ast.AnnAssign, targets: list[ast.expr], value: Instance | None
    ) -> None:
        self.simple.append(node)
        self._assignment = node
        for target in targets:
            if type(target) is ast.Name:
                self.store(target, value)
                continue
            self.visit(target)
            if type(target) is ast.Attribute and type(target.value) is ast.Name:
                match self.scope.so_far(target.value.id):
                    case [Receiver(owner)] if value:
                        owner.attributes.setdefault(target.attr, []).append(value)
        self._assignment = None
