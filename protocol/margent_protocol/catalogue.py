"""Every operation, by name, and the one place where a request's fields are checked."""

import re
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from margent_protocol.declaration import AnyOperation, Mcp, Operation, fields_of
from margent_protocol.errors import InputError
from margent_protocol.messages import invalid_value, suggesting
from margent_protocol.operations import (
    admin,
    adoption,
    alerts,
    backups,
    browse,
    chat,
    chat_ingest,
    chat_upkeep,
    code,
    concepts,
    continuity,
    docs,
    docs_index,
    gateway,
    guard,
    gui,
    health,
    hooks,
    impact,
    instances,
    local,
    mcp_mode,
    memory,
    notes,
    pages,
    pitfalls,
    portable,
    pulse,
    remote,
    review,
    rules,
    scan,
    search,
    specs,
    suggestions,
    sync,
    team,
)


class Topic(NamedTuple):
    summary: str
    sections: dict[str, ModuleType]  # by title


# In the order that help and the reference show them. No topic has the name of a verb.
TOPICS = {
    "memories": Topic(
        "Facts, rules and todos, and keeping them true",
        {"Memory": memory, "Notes": notes, "Keeping memories true": review, "Importing": rules},
    ),
    "search": Topic(
        "Questions to one source or to all",
        {
            "Asking": search,
            "Pulse and bridges": pulse,
            "Concepts": concepts,
            "Looking around": browse,
            "Long answers": pages,
        },
    ),
    "conversations": Topic(
        "Keeping, reading and erasing them",
        {
            "Keeping conversations": chat_ingest,
            "Recalling conversations": chat,
            "Picking up": continuity,
            "Suggestions": suggestions,
            "Pitfalls": pitfalls,
            "Erasing and merging conversations": chat_upkeep,
        },
    ),
    "codebase": Topic(
        "The code graph, and what a change reaches",
        {"Scanning code": scan, "Asking about code": code, "What a change reaches": impact},
    ),
    "documents": Topic(
        "Indexing and searching them",
        {"Indexing documents": docs_index, "Asking about documents": docs},
    ),
    "hooks": Topic(
        "What agents are told, and what the guard stops", {"Hooks": hooks, "Guard": guard}
    ),
    "workflow": Topic(
        "Test alerts, specs and plans", {"Test alerts": alerts, "Specs and plans": specs}
    ),
    "servers": Topic(
        "Margent's MCP tools, and other servers behind them",
        {
            "Tools or the command": mcp_mode,
            "Gateway": gateway,
            "Adopting servers": adoption,
            "Remote connectors": remote,
        },
    ),
    "sharing": Topic(
        "With a team, and between your machines",
        {"Sharing with a team": team, "Syncing machines": sync},
    ),
    "storage": Topic(
        "Projects, instances, settings, backups and exports",
        {
            "Projects and settings": admin,
            "Instances": instances,
            "Backups": backups,
            "Export and import": portable,
        },
    ),
    "setup": Topic(
        "Installing, the service, the web page and repairs",
        {"Set-up and service": local, "The web page": gui, "Checking and mending": health},
    ),
}
SECTIONS: dict[str, list[type[AnyOperation]]] = {
    title: [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Operation) and value is not Operation
    ]
    for topic in TOPICS.values()
    for title, module in topic.sections.items()
}
OPERATIONS = {op.declared.name: op for ops in SECTIONS.values() for op in ops}
_AS_GOOD_AS_NO_LIMIT = 10**9  # and far from what overflows in SQLite
MORE = "more"  # the MCP tool that reaches the other operations by name
ARGV = "@argv"  # among a request's fields: more of them, as the words after the verb


def tool_name(verb: str) -> str:
    return re.sub("[ .-]", "_", verb)


TOOLS = {
    tool_name(name): op
    for name, op in OPERATIONS.items()
    if op.declared.mcp in (Mcp.TOOL, Mcp.ALWAYS_LOADED)
}


def find(name: str) -> type[AnyOperation]:
    op = OPERATIONS.get(name.replace(" ", "."))
    if op is None:
        raise InputError(suggesting(f"there is no operation {name!r}", name, OPERATIONS))
    return op


def build(op: type[AnyOperation], fields: dict[str, Any]) -> AnyOperation:
    """The operation with these fields, or an error that names the one at fault."""
    fields = {
        name: min(value, _AS_GOOD_AS_NO_LIMIT) if type(value) is int and name == "limit" else value
        for name, value in fields.items()
    }
    try:
        return msgspec.convert(fields, op)
    except msgspec.ValidationError as error:
        raise InputError(f"{op.declared.verb}: {_explain(op, fields, str(error))}") from None


def _explain(op: type[AnyOperation], fields: dict[str, Any], problem: str) -> str:
    known = [field.name for field in fields_of(op)]
    if unknown := [name for name in fields if name not in known]:
        return f"there is no field {unknown[0]!r}. It takes: {', '.join(known) or 'nothing'}."
    return invalid_value(problem)
