import json
from typing import Annotated, Literal

import jsonschema
import msgspec
import pytest

from margent_mcp import tools
from margent_mcp.schemas import schema_of
from margent_protocol.catalogue import ARGV, OPERATIONS, build
from margent_protocol.command_line import fields_from
from margent_protocol.declaration import Effect, Line, Mcp, Operation, fields_of, option
from margent_protocol.errors import InputError

DEFINED = {tool["name"]: tool for tool in tools.definitions()}


def fields_in(order):
    return fields_from(OPERATIONS[order.op], order.fields.get(ARGV, []))


def test_the_set_is_within_its_budget():
    sent = json.dumps(tools.definitions(), separators=(",", ":")) + tools.INSTRUCTIONS
    assert len(DEFINED) <= 16
    assert len(sent) / 3.5 <= 3_000


def test_names_are_distinct():
    names = [tools.MORE, *map(tools.tool_name, OPERATIONS)]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("op", OPERATIONS.values(), ids=list(OPERATIONS))
def test_an_operation_is_offered_as_it_is_declared(op):
    name, reach = tools.tool_name(op.declared.verb), op.declared.mcp
    overview = tools.interpret(tools.MORE, {}).text
    assert (name in DEFINED) == (reach in (Mcp.TOOL, Mcp.ALWAYS_LOADED))
    assert (f"\n{name}: " in f"\n{overview}") == (reach is Mcp.BY_NAME)
    if tool := DEFINED.get(name):
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert ("_meta" in tool) == (reach is Mcp.ALWAYS_LOADED)
        reads = op.declared.effect is Effect.READS
        assert tool["annotations"].get("readOnlyHint", False) == reads
    if reach not in (Mcp.NO, Mcp.RELAYED):
        described = tools.interpret(tools.MORE, {"op": name, "help": True})
        assert not described.is_error
        assert all(f'"{field.name}":' in described.text for field in fields_of(op))


def test_a_schema_has_no_references_titles_nulls_or_limits():
    class Span(msgspec.Struct):
        file: Line

    class Sample(Operation):
        spans: Annotated[list[Span], option("Where")]
        title: Annotated[Literal["a", "b"] | None, option("Which")] = None
        limit: Annotated[Annotated[int, msgspec.Meta(ge=0)], option("How many")] = 5

    span = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string"}}}
    assert schema_of(Sample) == {
        "type": "object",
        "properties": {
            "spans": {"type": "array", "items": span, "description": "Where"},
            "title": {"type": "string", "enum": ["a", "b"], "description": "Which"},
            "limit": {"type": "integer", "description": "How many", "default": 5},
        },
        "required": ["spans"],
    }


@pytest.mark.parametrize("name", ["todo_done", "todo done", "todo.done"])
def test_an_operation_may_be_spelt_as_a_tool_a_verb_or_a_batch_op(name):
    asked = {"op": name, "fields": {"id": "k3"}, "help": None}
    assert tools.interpret(tools.MORE, asked) == tools.Order("todo.done", {"id": "k3"})


@pytest.mark.parametrize(
    ("line", "op", "fields"),
    [
        ("focus 9caaa981", "focus", {"id": "9caaa981"}),
        ("`margent full 3f2a --page 2`", "full", {"session": "3f2a", "page": 2}),
        ("margent digest 3f2a (~1,200 tokens)", "digest", {"session": "3f2a"}),
        ("docs_show k3j9", "docs.show", {"node": "k3j9"}),
        ("margent todo done k3", "todo.done", {"id": "k3"}),
        ("margent todo list", "todos", {}),
        ("query 'a b' $(c) ; d", "query", {"text": "a b $(c) ; d"}),
    ],
)
def test_a_command_line_is_read_as_the_command_reads_it(line, op, fields):
    order = tools.interpret(tools.MORE, {"op": line})
    assert order.op == op
    assert fields.items() <= fields_in(order).items()


@pytest.mark.parametrize("op", [*tools.BY_NAME.values(), *tools.TOOLS.values()])
def test_every_example_runs_through_more(op):
    order = tools.interpret(tools.MORE, {"op": op.declared.example})
    assert type(build(OPERATIONS[order.op], fields_in(order))) is op


@pytest.mark.parametrize(
    "line", ["full a -h", "full --pge 2", "list --instance a", "gaps --json dismiss a"]
)
def test_bad_usage_is_an_error_and_prints_nothing(line, capfd):
    with pytest.raises(InputError):
        fields_in(tools.interpret(tools.MORE, {"op": line}))
    assert capfd.readouterr() == ("", "")


def test_null_means_left_out():
    order = tools.interpret("add", {"term": "a", "value": "b", "paths": None})
    assert order.fields == {"term": "a", "value": "b"}


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"op": "histroy"}, "Did you mean 'history'?"),
        ({"op": "full 'a"}, "no closing quotation"),
        ({"op": "margent"}, "there is no operation"),
        ({"op": "history"}, '"required":["id"]'),
        ({"op": "list", "fields": {"limit": "many"}}, '"limit":{"type":"integer"'),
        ({"op": "list", "fields": {"knd": "rule"}}, "there is no field 'knd'"),
        ({"op": "list", "kind": "rule"}, '"fields": {...}'),
    ],
)
def test_a_mistake_is_answered_with_the_way_out(arguments, told):
    reply = tools.interpret(tools.MORE, arguments)
    assert reply.is_error
    assert told in reply.text
