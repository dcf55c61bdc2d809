"""Database tables of Django, SQLAlchemy, SQLModel and Alembic."""

import ast
from collections.abc import Iterator, Mapping
from typing import Literal

from margent_daemon.sources.code.facts import Table
from margent_daemon.sources.code.languages.python import APP
from margent_daemon.sources.code.languages.python.literals import (
    argument,
    assignments,
    called,
    chain_of,
    items,
    last_name,
    string,
)
from margent_daemon.sources.code.languages.python.statements import Statements
from margent_daemon.sources.code.lexical.inflection import snake_case

_Action = Literal["create", "alter", "drop"]
_COLUMNS = {"Column", "mapped_column"}
_KEYS = {"ForeignKey", "OneToOneField"}
_NOT_COLUMNS = {"ManyToManyField", "relationship", "Relationship"}
_ALEMBIC: Mapping[str, _Action] = {
    "create_table": "create",
    "add_column": "alter",
    "alter_column": "alter",
    "drop_column": "alter",
    "drop_table": "drop",
}
_DJANGO: Mapping[str, _Action] = {
    "CreateModel": "create",
    "AddField": "alter",
    "AlterField": "alter",
    "RemoveField": "alter",
    "RenameField": "alter",
    "DeleteModel": "drop",
}


def tables_in(walk: Statements) -> list[Table]:
    packages = {imported.module.partition(".")[0] for imported in walk.imports}
    found: list[Table] = []
    columns_of: dict[str, list[str]] = {}  # what a class hands down to those that extend it
    for node, _ in walk.classes:
        if node.bases:
            found += _model(node, "django" in packages, columns_of)
        if node.name == "Migration" and "django" in packages:
            found += _migration(assignments(node.body).get("operations"))
    if packages & {"sqlalchemy", "alembic", "flask_sqlalchemy"}:
        undoing = next((d for d in walk.outline.definitions if d.name == "downgrade"), None)
        for statement in walk.simple:
            is_undoing = undoing and undoing.line <= statement.lineno <= undoing.last_line
            if isinstance(statement.value, ast.Call) and not is_undoing:
                found += _declared(statement.value)
    return sorted(found, key=lambda table: table.line)


def _model(node: ast.ClassDef, in_django: bool, handed: dict[str, list[str]]) -> Iterator[Table]:
    values = assignments(node.body)
    bases = [last_name(base) for base in node.bases]
    inherited = [column for base in bases for column in handed.get(base, [])]
    fields = [
        _django_column(name, value)
        for name, value in values.items()
        if in_django and _is_field(value) and called(value) not in _NOT_COLUMNS
    ]
    declares = any(chain_of(getattr(v, "func", None))[:1] == ("models",) for v in values.values())
    if in_django and ("Model" in bases or inherited or (fields and declares)):
        meta = [
            each for each in node.body if isinstance(each, ast.ClassDef) and each.name == "Meta"
        ]
        options = assignments(meta[0].body) if meta else {}
        if _is_true(options.get("abstract")):
            handed[node.name] = inherited + fields
        elif not _is_true(options.get("proxy")):
            name = string(options.get("db_table")) or APP + node.name.lower()
            yield Table(name, node.lineno, (*inherited, *fields), node.name)
        return
    is_sqlmodel = any(each.arg == "table" and _is_true(each.value) for each in node.keywords)
    if is_sqlmodel or "SQLModel" in bases:
        own = [name for name, value in values.items() if called(value) not in _NOT_COLUMNS]
    else:
        mapped = [
            last_name(each.target)
            for each in node.body
            if isinstance(each, ast.AnnAssign) and each.value is None
            if last_name(getattr(each.annotation, "value", None)) == "Mapped"
        ]
        own = [
            _column_name(value) or name
            for name, value in values.items()
            if called(value) in _COLUMNS or name in mapped
        ]
    columns = handed[node.name] = [c for c in inherited + own if not c.startswith("__")]
    table = string(values.get("__tablename__"))
    if not table and is_sqlmodel:
        table = node.name.lower()
    elif not table and own and "Model" in bases and not _is_true(values.get("__abstract__")):
        table = snake_case(node.name)  # Flask-SQLAlchemy's
    if table:
        yield Table(table, node.lineno, tuple(columns), node.name)


def _declared(call: ast.Call) -> Iterator[Table]:
    action = "create" if called(call) == "Table" else _ALEMBIC.get(called(call))
    is_batch = "batch" in "".join(chain_of(call.func)[:-1])  # its first argument is a column
    if action and not is_batch and (name := string(argument(call, 0, "table_name"))):
        columns = (_column_name(each) or string(each) for each in call.args[1:])
        yield Table(name, call.lineno, tuple(filter(None, columns)), None, action)


def _migration(operations: ast.expr | None) -> Iterator[Table]:
    for call in items(operations):
        if not (isinstance(call, ast.Call) and (action := _DJANGO.get(called(call)))):
            continue
        model = string(argument(call, 0, "model_name") or argument(call, 0, "name")) or ""
        pairs = [items(pair) for pair in items(argument(call, 1, "fields"))]
        if action == "alter":
            named = argument(call, 1, "name", "new_name")
            pairs = [[named, argument(call, 2, "field") or named]] if named else []
        columns = [
            _django_column(string(pair[0]) or "", pair[1])
            for pair in pairs
            if len(pair) == 2 and called(pair[1]) not in _NOT_COLUMNS
        ]
        name = APP + model.lower()
        if isinstance(options := argument(call, None, "options"), ast.Dict):
            given = dict(zip(map(string, options.keys), options.values, strict=True))
            name = string(given.get("db_table")) or name
        yield Table(name, call.lineno, tuple(columns), None, action)


def _is_field(value: ast.expr | None) -> bool:
    return called(value).endswith("Field") or called(value) in _KEYS


def _django_column(name: str, field: ast.expr | None) -> str:
    given = string(argument(field, None, "db_column")) if isinstance(field, ast.Call) else None
    return given or name + ("_id" if called(field) in _KEYS else "")


def _column_name(node: ast.expr | None) -> str | None:
    is_column = isinstance(node, ast.Call) and called(node) in _COLUMNS
    return string(argument(node, 0, "name")) if isinstance(node, ast.Call) and is_column else None


def _is_true(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is True
