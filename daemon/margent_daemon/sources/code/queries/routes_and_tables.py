"""`code routes` and `code tables`."""

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import Route
from margent_daemon.sources.code.graph.mounts import Mounts
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.text.layout import columns, counted, gist
from margent_daemon.text.page import Page
from margent_protocol.operations.code import (
    CodeRoutes,
    CodeTables,
    DeclaredTable,
    Routes,
    ServedRoute,
    Tables,
)

_COLUMNS_CHARACTERS = 160
_ACTIONS = {"create": "", "alter": " (altered)", "drop": " (dropped)"}


def routes(op: CodeRoutes, call: Call) -> Reply[Routes]:
    projects = Projects(call)
    found = [
        (scanned.label(file), ServedRoute(r.method, r.path, r.handler, file, r.line, scanned.name))
        for scanned in projects.all(op.project)
        for file, r in sorted(_served(scanned), key=lambda row: (row[1].path, row[1].method))
        if _holds(op.text, r.path, r.handler)
    ]
    rows = [
        (route.method, route.path, f"{label}:{route.line}", route.handler or "")
        for label, route in Page(len(found), op.page).of(found)
    ]
    lines = [_heading(len(found), "route"), *columns(rows).splitlines()]
    lines += Page(len(found), op.page).footer()
    result = Routes(len(found), [route for _, route in found])
    return answered(result, lines, scanning=projects.are_scanning)


def tables(op: CodeTables, call: Call) -> Reply[Tables]:
    projects = Projects(call)
    found = [
        (
            scanned.label(file),
            DeclaredTable(t.name, t.action, list(t.columns), t.model, file, t.line, scanned.name),
        )
        for scanned in projects.all(op.project)
        for file, t in sorted(
            scanned.view.tables(), key=lambda row: (row[1].name, row[0], row[1].line)
        )
        if _holds(op.text, t.name, t.model)
    ]
    lines = [
        _heading(len({(table.project, table.name) for _, table in found}), "table"),
        *(_table_line(label, table) for label, table in Page(len(found), op.page).of(found)),
        *Page(len(found), op.page).footer(),
    ]
    result = Tables(len(found), [table for _, table in found])
    return answered(result, lines, scanning=projects.are_scanning)


def _served(scanned: Scanned) -> list[tuple[str, Route]]:
    mounting = Mounts(scanned)
    return [
        (file, whole)
        for file, route in scanned.view.routes()
        if (language := language_of(file)) and language.is_served(file, route, scanned.view.tree)
        for whole in mounting.served(file, route)
    ]


def _table_line(label: str, table: DeclaredTable) -> str:
    parts = (
        f"{table.name}{_ACTIONS[table.action]}",
        f"{label}:{table.line}",
        table.model,
        table.columns and f"({gist(', '.join(table.columns), _COLUMNS_CHARACTERS)})",
    )
    return "  ".join(part for part in parts if part)


def _heading(count: int, noun: str) -> str:
    return f"{counted(count, noun)}:" if count else f"No {noun}s found."


def _holds(text: str | None, *fields: str | None) -> bool:
    return text is None or any(text.casefold() in (field or "").casefold() for field in fields)
