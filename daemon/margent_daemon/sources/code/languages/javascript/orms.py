"""Tables declared with Drizzle, Sequelize, Knex and TypeORM."""

from collections.abc import Callable, Sequence
from typing import Literal

from tree_sitter import Node

from margent_daemon.sources.code.facts import Table
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.nodes import (
    arguments,
    entries,
    field_text,
    string_of,
)
from margent_daemon.sources.code.lexical.inflection import snake_case
from margent_daemon.sources.code.syntax import descendants, line_of, text_of

_MIGRATIONS: dict[str, Literal["create", "alter", "drop"]] = {
    "createTable": "create",
    "createTableIfNotExists": "create",
    "alterTable": "alter",
    "table": "alter",
    "addColumn": "alter",
    "dropTable": "drop",
    "dropTableIfExists": "drop",
}
_MIGRATORS = ("schema", "queryInterface", "queryRunner")
_KNEX_NOT_COLUMNS = ("drop", "rename", "index", "unique", "primary", "foreign", "comment", "check")


def tables_in(calls: Sequence[Node], classes: Sequence[Node]) -> list[Table]:
    tables = [_entity(node) for node in classes]
    for call in calls:
        if callee := call.child_by_field_name("function"):
            verb = text_of(callee.child_by_field_name("property") or callee)
            if (reader := _READERS.get(verb)) and (given := arguments(call)):
                tables.append(reader(call, callee, given))
    return sorted(filter(None, tables), key=lambda table: table.line)


def _first_string(call: Node) -> str | None:
    return string_of(next(iter(arguments(call)), None))


def _drizzle(call: Node, _callee: Node, given: list[Node]) -> Table | None:
    if not (name := string_of(given[0])) or len(given) < 2:
        return None
    shape = nodes.unwrapped(given[1].child_by_field_name("body") or given[1])
    columns = []
    for key, value in entries(shape).items():
        while (
            (callee := value.child_by_field_name("function"))
            and (inner := callee.child_by_field_name("object"))
            and inner.type == "call_expression"
        ):
            value = inner
        columns.append(_first_string(value) or key)
    model = field_text(call.parent or call, "name") or None
    return Table(name, line_of(call), tuple(columns), model)


def _sequelize(call: Node, callee: Node, given: list[Node]) -> Table | None:
    receiver = field_text(callee, "object")
    model: str | None
    if field_text(callee, "property") == "init":
        model, shapes = receiver, [entries(each) for each in given]
        if len(shapes) != 2 or "sequelize" not in shapes[1]:
            return None
    else:
        model, shapes = string_of(given[0]), [entries(each) for each in given[1:]]
        if not shapes or not ("sequelize" in receiver.lower() or "DataTypes" in text_of(call)):
            return None
    options = shapes[1] if len(shapes) > 1 else {}
    name = string_of(options.get("tableName")) or string_of(options.get("modelName")) or model
    columns = (string_of(entries(value).get("field")) or key for key, value in shapes[0].items())
    return Table(name, line_of(call), tuple(columns), model) if name else None


def _migration(call: Node, callee: Node, given: list[Node]) -> Table | None:
    verb, name = field_text(callee, "property"), string_of(given[0])
    receiver = field_text(callee, "object")
    if not name or not verb or not any(word in receiver for word in _MIGRATORS) or _undoes(call):
        return None
    columns: list[str | None] = []
    for shape in given[1:2]:
        columns = [string_of(shape), *entries(shape), *_knex_columns(shape)]
    line = line_of(callee.children[-1])
    return Table(name, line, tuple(filter(None, columns)), action=_MIGRATIONS[verb])


def _knex_columns(builder: Node) -> list[str | None]:
    parameters = nodes.parts(builder.child_by_field_name("parameters"))
    table = (
        text_of(parameters[0]).partition(":")[0] if parameters else field_text(builder, "parameter")
    )
    columns: list[str | None] = []
    for call in descendants(builder, ("call_expression",)):
        callee = call.child_by_field_name("function") or call
        verb = field_text(callee, "property")
        if field_text(callee, "object") != table or verb.startswith(_KNEX_NOT_COLUMNS):
            continue
        if verb == "timestamps":
            columns += ["created_at", "updated_at"]
        else:
            columns.append(_first_string(call) or ("id" if "ncrements" in verb else None))
    return columns


def _undoes(call: Node) -> bool:
    """Whether it is in a migration's `down`."""
    node = call.parent
    while node:
        if any(field_text(node, key).split(".")[-1] == "down" for key in ("name", "key", "left")):
            return True
        node = node.parent
    return False


def _decorators(node: Node | None) -> dict[str, Node]:
    held = node.children_by_field_name("decorator") if node else []
    return {field_text(call, "function"): call for each in held for call in nodes.parts(each)}


def _given_name(call: Node) -> str | None:
    return next(filter(None, (string_of(entries(a).get("name")) for a in arguments(call))), None)


def _entity(node: Node) -> Table | None:
    entity = (_decorators(node) | _decorators(node.parent)).get("Entity")
    if entity is None:
        return None
    model = field_text(node, "name")
    columns = [
        _given_name(call) or field_text(member, "name") or field_text(member, "property")
        for member in nodes.parts(node.child_by_field_name("body"))
        for decorator, call in _decorators(member).items()
        if decorator.endswith("Column")
    ]
    name = _first_string(entity) or _given_name(entity) or snake_case(model)
    return Table(name, line_of(entity), tuple(columns), model)


_READERS: dict[str, Callable[[Node, Node, list[Node]], Table | None]] = {
    **dict.fromkeys(("pgTable", "mysqlTable", "sqliteTable"), _drizzle),
    **dict.fromkeys(("define", "init"), _sequelize),
    **dict.fromkeys(_MIGRATIONS, _migration),
}
