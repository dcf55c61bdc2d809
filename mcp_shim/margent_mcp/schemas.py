"""An operation's fields as JSON Schema, cut to what helps a model: every word is paid for."""

from typing import Any

import msgspec

from margent_protocol.declaration import AnyOperation, Field, fields_of

Schema = dict[str, Any]


def schema_of(op: type[AnyOperation]) -> Schema:
    fields = fields_of(op)
    schema = {"type": "object", "properties": {field.name: _described(field) for field in fields}}
    required = [field.name for field in fields if field.required]
    return {**schema, "required": required} if required else schema


def _described(field: Field) -> Schema:
    full = msgspec.json.schema(field.type)
    schema = _compact(full, full.get("$defs", {})) | {"description": field.description}
    return schema | {"default": field.default} if field.default else schema


def _compact(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """Strips a schema of references, titles, nulls and limits."""
    if "$ref" in schema:
        return _compact(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        given = [_compact(one, definitions) for one in schema["anyOf"] if one.get("type") != "null"]
        return given[0] if len(given) == 1 else {"anyOf": given}
    if "enum" in schema:  # some hosts refuse a schema without a type
        choices = [choice for choice in schema["enum"] if choice is not None]
        return {"type": "string" if isinstance(choices[0], str) else "integer", "enum": choices}
    kept = {key: schema[key] for key in ("type", "required") if schema.get(key)}
    if "items" in schema:
        kept["items"] = _compact(schema["items"], definitions)
    if inner := schema.get("properties"):
        kept["properties"] = {name: _compact(one, definitions) for name, one in inner.items()}
    return kept
