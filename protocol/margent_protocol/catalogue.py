"""Every operation, by name, and the one place where a request's fields are checked."""

import re
from typing import Any

import msgspec

from margent_protocol.declaration import AnyOperation, Mcp, Operation, fields_of
from margent_protocol.errors import InputError
from margent_protocol.operations import (
    admin,
    adoption,
    alerts,
    backups,
    browsing,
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
    hooks,
    impact,
    instances,
    local,
    mcp_mode,
    memory,
    notes,
    operating,
    pages,
    portable,
    pulse,
    remote,
    reviewing,
    rules,
    scan,
    search,
    sharing,
    specs,
    sync,
)
from margent_protocol.spelling import suggesting
from margent_protocol.wording import invalid_value

# In the order that help and the reference show them.
TOPICS: dict[str, list[type[AnyOperation]]] = {
    title: [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Operation) and value is not Operation
    ]
    for title, module in {
        "Memory": memory,
        "Asking": search,
        "Pulse and bridges": pulse,
        "Notes": notes,
        "Keeping memories true": reviewing,
        "Importing": rules,
        "Sharing with a team": sharing,
        "Keeping conversations": chat_ingest,
        "Recalling conversations": chat,
        "Picking up": continuity,
        "Erasing and merging conversations": chat_upkeep,
        "Scanning code": scan,
        "Asking about code": code,
        "What a change reaches": impact,
        "Indexing documents": docs_index,
        "Asking about documents": docs,
        "Concepts": concepts,
        "Looking around": browsing,
        "Long answers": pages,
        "Hooks": hooks,
        "Guard": guard,
        "Test alerts": alerts,
        "Specs and plans": specs,
        "Gateway": gateway,
        "Adopting servers": adoption,
        "Remote connectors": remote,
        "The web page": gui,
        "Syncing machines": sync,
        "Projects and settings": admin,
        "Instances": instances,
        "Backups": backups,
        "Export and import": portable,
        "Set-up and service": local,
        "Tools or the command": mcp_mode,
        "Checking and mending": operating,
    }.items()
}
OPERATIONS = {op.declared.name: op for ops in TOPICS.values() for op in ops}
_AS_GOOD_AS_NO_LIMIT = 10**9  # and far from what overflows in SQLite
MORE = "more"  # the MCP tool that reaches the other operations by name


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
