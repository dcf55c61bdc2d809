"""The tools, derived from the catalogue, and what a call to one asks for."""

import re
import shlex
from typing import Any, NamedTuple

import msgspec

from margent_mcp.schemas import schema_of
from margent_protocol import catalogue
from margent_protocol.catalogue import ARGV, MORE, TOOLS, tool_name
from margent_protocol.declaration import AnyOperation, Effect, Mcp, description_of
from margent_protocol.errors import InputError
from margent_protocol.messages import invalid_value, suggesting
from margent_protocol.synonyms import in_usual_spelling

INSTRUCTIONS = (
    "Margent is this project's long-term memory. Before you guess, search or ask about a "
    "convention, a past decision or a set-up detail, `query` it: it answers from memory, or "
    "quotes past talk, docs and commands for you to judge. Starting on a topic, `pulse` it: "
    "decisions, docs, past talk and code in one call. To run a `margent ...` step that an "
    "answer prints, pass it to the tool `more` as `op`. "
    "`add` what a later session would need and cannot read from the code: the user's "
    "corrections, decisions with their reasons, hard-won facts. Never secrets, task progress "
    "or what Margent just told you. Give `cues` (how someone would put it when it matters, in "
    "other words than the term) and, for a rule, `paths`. The same term again replaces the value."
)

_STEP_COST = re.compile(r" \(~[\d,]+ tokens\)$")

# MCP's defaults are the worst case: a tool that destroys, out in the world.
_ANNOTATIONS = {
    Effect.READS: {"readOnlyHint": True, "openWorldHint": False},
    Effect.WRITES: {"destructiveHint": False, "openWorldHint": False},
    Effect.DESTROYS: {"destructiveHint": True, "openWorldHint": False},
}


class Reply(NamedTuple):
    text: str
    is_error: bool = False


class Order(NamedTuple):
    """An operation for the daemon to carry out."""

    op: str
    fields: dict[str, Any]


class _More(msgspec.Struct, forbid_unknown_fields=True):
    op: str = ""
    fields: dict[str, Any] = {}
    help: bool = False


_NAMED = {tool_name(op.declared.verb): op for op in catalogue.OPERATIONS.values()}
BY_NAME = {name: op for name, op in _NAMED.items() if op.declared.mcp is Mcp.BY_NAME}


def definitions() -> list[dict[str, Any]]:
    return [*(_definition(name, op) for name, op in TOOLS.items()), _definition_of_more()]


def _definition(name: str, op: type[AnyOperation]) -> dict[str, Any]:
    definition = {
        "name": name,
        "description": description_of(op)[0],
        "inputSchema": schema_of(op),
        "annotations": _ANNOTATIONS[op.declared.effect],
    }
    if op.declared.mcp is Mcp.ALWAYS_LOADED:
        definition["_meta"] = {"anthropic/alwaysLoad": True}
    return definition


def _definition_of_more() -> dict[str, Any]:
    strongest = max((op.declared.effect for op in BY_NAME.values()), key=list(Effect).index)
    return {
        "name": MORE,
        "description": description_of_more(BY_NAME),
        "inputSchema": {
            "type": "object",
            "properties": {
                "op": {
                    "type": "string",
                    "description": "A name, or a step as printed. Leave out to see what each does",
                },
                "fields": {"type": "object"},
                "help": {"type": "boolean", "description": "Only describe its fields"},
            },
        },
        "annotations": _ANNOTATIONS[strongest],
    }


def description_of_more(reached: dict[str, type[AnyOperation]]) -> str:
    return f"Run another memory operation: {', '.join(reached)}."


def listing(reached: dict[str, type[AnyOperation]]) -> Reply:
    return Reply("\n".join(f"{name}: {description_of(op)[0]}" for name, op in reached.items()))


def interpret(tool: str, arguments: dict[str, Any]) -> Order | Reply:
    """What to ask of the daemon, or a reply that needs none. An unknown tool raises InputError."""
    if tool == MORE:
        return _by_name(arguments)
    if tool not in TOOLS:
        raise InputError(suggesting(f"there is no tool {tool[:100]!r}", tool, [*TOOLS, MORE]))
    return _checked(TOOLS[tool], arguments)


def _by_name(arguments: dict[str, Any]) -> Order | Reply:
    try:
        asked = msgspec.convert(_without_nulls(arguments), _More)
    except msgspec.ValidationError as error:
        usage = 'Call it as {"op": "NAME", "fields": {...}}.'
        return Reply(f"{invalid_value(error)}. {usage}", is_error=True)
    if not asked.op:
        return listing(BY_NAME)
    try:
        op, arguments_in_line = _split(asked.op)
    except InputError as error:
        return Reply(str(error), is_error=True)
    if op.declared.mcp is Mcp.RELAYED:
        return Reply("call a gateway tool by its own name, SERVER__TOOL", is_error=True)
    if op.declared.mcp is Mcp.NO:
        return Order(op.declared.name, {})  # the daemon refuses it, and says what to do instead
    if asked.help or arguments_in_line == ["--help"]:
        return Reply(_help(op))
    if arguments_in_line:  # the daemon parses them, since the parser would double this process
        return Order(op.declared.name, _without_nulls(asked.fields) | {ARGV: arguments_in_line})
    return _checked(op, asked.fields)


def _split(line: str) -> tuple[type[AnyOperation], list[str]]:
    """Splits a command line into its operation and the words after it. No shell is involved."""
    try:
        words = shlex.split(_STEP_COST.sub("", line).strip("` "))
    except ValueError as error:
        raise InputError(f"`op` cannot be read as a command line: {str(error).lower()}") from None
    words = in_usual_spelling(words[1:] if words[:1] == ["margent"] else words)
    for length in (2, 1):
        if op := _NAMED.get(tool_name(" ".join(words[:length]))):
            return op, words[length:]
    name = " ".join(words[:2])[:100]
    problem, advice = f"there is no operation {name!r}", "Leave out `op` to list them."
    raise InputError(suggesting(problem, name, BY_NAME | TOOLS, advice))


def _checked(op: type[AnyOperation], given: dict[str, Any]) -> Order | Reply:
    fields = _without_nulls(given)
    try:
        catalogue.build(op, fields)
    except InputError as error:
        return Reply(f"{error}\n{_help(op)}", is_error=True)
    return Order(op.declared.name, fields)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Drops null arguments, which some models write for what they mean to leave out."""
    return {name: value for name, value in fields.items() if value is not None}


def _help(op: type[AnyOperation]) -> str:
    return f"{' '.join(description_of(op))}\nFields: {msgspec.json.encode(schema_of(op)).decode()}"
