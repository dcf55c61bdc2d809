"""From a file's text to its facts."""

import ast
import gc
import warnings

from msgspec.structs import replace

from margent_daemon.sources.code.facts import (
    CALL,
    STAR,
    SUPER,
    Definition,
    Facts,
    Import,
    Name,
    Use,
)
from margent_daemon.sources.code.languages.python import (
    django_urls,
    newer_syntax,
    repairs,
    routes,
    tables,
)
from margent_daemon.sources.code.languages.python.literals import (
    assignments,
    chain_of,
    items,
    string,
)
from margent_daemon.sources.code.languages.python.names import Names
from margent_daemon.sources.code.languages.python.outline import Outline
from margent_daemon.sources.code.languages.python.statements import Statements


def facts_of(text: str) -> Facts:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if was_collecting := gc.isenabled():  # if not, another thread may be about to enable it
        gc.disable()  # collecting while a tree grows nearly doubles the time
    try:
        with warnings.catch_warnings(action="ignore"):
            return _facts(text)
    finally:
        if was_collecting:
            gc.enable()


def _facts(text: str) -> Facts:
    module, has_errors = _tree(text)
    walk = Statements(Outline(text))
    top = walk.scope
    for statement in module.body:
        try:
            walk.visit(statement)
        except RecursionError:
            walk.scope, has_errors = top, True
    walk.close()
    naming = Names(walk)
    definitions, fields = _typed(walk, naming)
    plugins = _plugins(walk)
    listed = _listed(walk)
    exports = naming.exports()
    listings = [
        Use(exports[name], "export", [line], is_string=True)
        for name, line in listed or ()
        if name in exports
    ]
    stars = [at for at, imported in enumerate(walk.imports) if imported.name == STAR]
    star_names = None if stars else [name for name in exports if not name.startswith("_")]
    mounts = [*routes.mounts_in(walk, naming), *django_urls.mounts_in(walk, naming)]
    return Facts(
        definitions=definitions,
        uses=naming.uses() + listings,
        imports=walk.imports,
        exports=exports,
        star_names=star_names if listed is None else [name for name, _ in listed],
        reexported=stars,
        routes=routes.routes_in(walk),
        tables=tables.tables_in(walk),
        has_errors=has_errors,
        mounts=mounts,
        fields=fields,
        plugins=plugins,
    )


def _typed(walk: Statements, naming: Names) -> tuple[list[Definition], dict[str, tuple[Name, ...]]]:
    """The definitions with their bases and types, and the types of the other fields."""
    outline, definitions = walk.outline, walk.outline.definitions
    given = {
        ".".join((*(scope.path or ()), name)): values
        for scope in (walk.scope, *outline.classes.values())
        for name, values in scope.attributes.items()
    }
    types = {name: type_ for name, values in given.items() if (type_ := naming.type_of(values))}
    for at, one in enumerate(definitions):
        type_ = types.pop(one.name, ())
        if at in outline.classes:
            definitions[at] = replace(one, bases=(bases := naming.bases(outline.classes[at])))
            if len(bases) > 1:
                types[f"{one.name}.{SUPER}"] = bases
        elif one.name in outline.results:
            if len(results := naming.type_of(outline.results[one.name])) == 1:
                definitions[at] = replace(one, returns=results[0])
        elif type_:
            # After `maker = Order`, a call of the one is a call of the other.
            root, path = type_[0].root, type_[0].path
            is_copy = CALL not in path and not any(value.is_declared for value in given[one.name])
            returns = Name(root, (*path, CALL)) if is_copy else None
            definitions[at] = replace(one, bases=type_, returns=returns)
    return definitions, types


def _plugins(walk: Statements) -> list[int]:
    """Adds the modules in `pytest_plugins` to the imports, and returns their places."""
    first = len(walk.imports)
    if "pytest_plugins" in walk.scope.bindings:
        listed = assignments([*walk.simple]).get("pytest_plugins")
        for item in items(listed) or filter(None, [listed]):
            if module := string(item):
                walk.imports.append(Import(module, None, item.lineno))
    return list(range(first, len(walk.imports)))


def _tree(text: str) -> tuple[ast.Module, bool]:
    if module := repairs.parsed(text):
        return module, False
    text, generics = newer_syntax.respelt(text)
    sound = repairs.parsed(text)
    module = sound or repairs.parsed(repairs.mended(text)) or ast.Module([], [])
    for node in ast.walk(module) if generics else ():
        if isinstance(node, ast.stmt) and node.lineno in generics:
            vars(node)["type_params"] = generics[node.lineno]
    return module, sound is None


def _listed(walk: Statements) -> list[tuple[str, int]] | None:
    """The names in `__all__` with their lines, unless it is computed."""
    if "__all__" not in walk.scope.bindings:
        return None
    listed = []
    for statement in walk.simple:
        match statement:
            case (
                ast.Assign([ast.Name("__all__")], value)
                | ast.AugAssign(ast.Name("__all__"), _, value)
                | ast.AnnAssign(ast.Name("__all__"), _, ast.expr() as value)
            ):
                pass
            case ast.Expr(ast.Call(adder, [value])) if chain_of(adder)[:1] == ("__all__",):
                if chain_of(adder)[-1] == "remove":
                    continue
            case _:
                continue
        for item in items(value) if isinstance(value, ast.List | ast.Tuple) else [value]:
            if (name := string(item)) is None:
                return None
            listed.append((name, item.lineno))
    return listed
