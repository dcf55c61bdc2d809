"""The catalogue as the page reads it."""

from typing import Any

import msgspec

from margent_protocol import catalogue
from margent_protocol.declaration import AnyOperation, Field, description_of, fields_of
from margent_protocol.errors import InputError

# These need a terminal, never end, or take away what the page runs on.
_LEFT_OUT = {"batch", "gui", "help", "init", "serve-http", "uninstall", "upgrade", "data move"}


def find(name: str) -> type[AnyOperation]:
    op = catalogue.find(name)
    if op.declared.verb in _LEFT_OUT:
        raise InputError(f"run `margent {op.declared.verb}` in a terminal")
    return op


def described() -> list[dict[str, Any]]:
    return [
        {
            "name": op.declared.name,
            "verb": op.declared.verb,
            "topic": topic,
            "effect": op.declared.effect.value,
            "local": op.declared.local,
            "example": op.declared.example,
            "description": description_of(op),
            "fields": [_field(field) for field in fields_of(op)],
        }
        for topic, ops in catalogue.SECTIONS.items()
        for op in ops
        if op.declared.verb not in _LEFT_OUT
    ]


def _field(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "description": field.description,
        "flag": field.flag,
        "required": field.required,
        "default": field.default,
        "schema": msgspec.json.schema(field.type),
    }
