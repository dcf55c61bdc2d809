"""`margent batch`: JSON requests on stdin, JSON replies on stdout, over one connection."""

import codecs
import sys
from typing import Any

import msgspec

from margent_client.connection import Connection
from margent_client.requests import request_for, send
from margent_protocol import frames
from margent_protocol.errors import InputError
from margent_protocol.messages import invalid_value
from margent_protocol.operations.local import Batch


def run(_: Batch, instance: str | None) -> frames.Result:
    serve(instance)
    return frames.Result(b"", "")


def serve(instance: str | None) -> None:
    connection = Connection()
    try:
        for line in sys.stdin.buffer:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                reply = _reply(_answer(connection, line, instance))
                sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
                sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass  # nobody reads the replies any more


def _answer(
    connection: Connection, line: bytes, instance: str | None
) -> frames.Result | frames.Failure:
    try:
        return send(connection, _request(line, instance))
    except InputError as error:
        return frames.failure_of(error)
    except RecursionError:
        return frames.failure_of(InputError("the line is nested too deeply"))


def _request(line: bytes, instance: str | None) -> frames.Request:
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
    except ValueError as error:
        raise InputError(
            f"the line is not a JSON object in UTF-8: {invalid_value(error)}"
        ) from None
    op, instance = fields.pop("op", None), fields.pop("instance", instance)
    if not isinstance(op, str) or not isinstance(instance, str | None):
        raise InputError('"op" is needed, and it and "instance" are strings')
    return request_for(op, fields, instance)


def _reply(answer: frames.Result | frames.Failure) -> dict[str, Any]:
    if isinstance(answer, frames.Result):
        return {"ok": True, "result": msgspec.Raw(answer.data)}
    return {"ok": False, "error": {"code": answer.code, "message": answer.message}}
