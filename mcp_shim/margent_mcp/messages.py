"""MCP without I/O: what each line from the host calls for, and the messages that go back.

It keeps no state, so a host may send its requests in any order.
"""

import codecs
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from margent_mcp import gateway, tools
from margent_protocol import VERSION, frames
from margent_protocol.errors import InputError, NotFoundError

# Those that open with `initialize`, newest first. A host that tries `server/discover` is told
# that there is no such method, and falls back to one of these.
REVISIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")

_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_METHOD_NOT_FOUND = -32601
_INVALID_PARAMS = -32602

Id = int | str
Message = dict[str, Any]

LIST_CHANGED = {"method": "notifications/tools/list_changed"}


class Call(NamedTuple):
    id: Id
    order: tools.Order
    progress_token: Id | None


class Listing(NamedTuple):
    id: Id


class Cancellation(msgspec.Struct):
    id: Id = msgspec.field(name="requestId")


class _Envelope(msgspec.Struct):
    method: str
    id: Id | msgspec.UnsetType = msgspec.UNSET
    params: dict[str, Any] | None = None


class _CallMeta(msgspec.Struct, rename="camel"):
    progress_token: Id | None = None


class _CallParams(msgspec.Struct):
    name: str
    arguments: dict[str, Any] | None = None
    meta: _CallMeta | None = msgspec.field(default=None, name="_meta")


def _initialize(params: Message, with_gateway: bool = False) -> Message:
    wanted = params.get("protocolVersion")
    return {
        "protocolVersion": wanted if wanted in REVISIONS else REVISIONS[0],
        "capabilities": {"tools": {"listChanged": True} if with_gateway else {}},
        "serverInfo": {"name": "margent", "version": VERSION},
        "instructions": tools.INSTRUCTIONS,
    }


_WITHOUT_DAEMON: dict[str, Callable[[Message], Message]] = {
    "initialize": _initialize,
    "ping": lambda _: {},
    "tools/list": lambda _: {"tools": tools.definitions()},
}


def react(
    line: bytes, *, with_gateway: bool = False
) -> Message | Call | Listing | Cancellation | None:
    """A message to send back, work to start or stop, or nothing. Only a gateway needs a Listing."""
    if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
        return None
    try:
        decoded = msgspec.json.decode(line)
    except (ValueError, RecursionError) as error:
        return _error(None, _PARSE_ERROR, f"the line is not JSON in UTF-8: {error}")
    try:
        message = msgspec.convert(decoded, _Envelope)
    except msgspec.ValidationError as error:
        return _not_a_request(decoded if isinstance(decoded, dict) else {}, str(error))
    if message.id is msgspec.UNSET:
        return _notified(message)
    try:
        return _requested(message.id, message.method, message.params or {}, with_gateway)
    except (msgspec.ValidationError, InputError) as error:
        return _error(message.id, _INVALID_PARAMS, str(error))


def _not_a_request(message: Message, problem: str) -> Message | None:
    if "result" in message or "error" in message:
        return None  # answering an answer could go on for ever
    request_id = message["id"] if type(message.get("id")) in (int, str) else None
    return _error(request_id, _INVALID_REQUEST, f"the line is not one request: {problem}")


def _notified(message: _Envelope) -> Cancellation | None:
    if message.method != "notifications/cancelled":
        return None
    try:
        return msgspec.convert(message.params, Cancellation)
    except msgspec.ValidationError:
        return None  # a notification is never answered


def _requested(
    request_id: Id, method: str, params: Message, with_gateway: bool
) -> Message | Call | Listing:
    if with_gateway and method == "initialize":
        return _result(request_id, _initialize(params, with_gateway))
    if with_gateway and method == "tools/list":
        return Listing(request_id)
    if method in _WITHOUT_DAEMON:
        return _result(request_id, _WITHOUT_DAEMON[method](params))
    if method != "tools/call":
        return _error(request_id, _METHOD_NOT_FOUND, f"there is no method {method[:100]!r}")
    call = msgspec.convert(params, _CallParams)
    relayed = gateway.order_for(call.name, call.arguments or {}) if with_gateway else None
    wanted = relayed or tools.interpret(call.name, call.arguments or {})
    if isinstance(wanted, tools.Reply):
        return tool_result(request_id, wanted)
    return Call(request_id, wanted, call.meta.progress_token if call.meta else None)


def answered(request_id: Id, answer: frames.Result | frames.Failure) -> Message:
    """Replies with text only, as hosts show structured content at several times the tokens."""
    if isinstance(answer, frames.Failure):
        return tool_result(request_id, tools.Reply(answer.message, is_error=True))
    text = f"{answer.text}\nWarning: {answer.warning}" if answer.warning else answer.text
    return tool_result(request_id, tools.Reply(text))


def relayed(request_id: Id, answer: frames.Result | frames.Failure) -> Message:
    """The answer to a gateway tool's call."""
    if isinstance(answer, frames.Result):
        return {"id": request_id, **gateway.outcome(answer)}
    if answer.code == NotFoundError.code:
        return _error(request_id, _INVALID_PARAMS, answer.message)
    return answered(request_id, answer)


def relayed_progress(token: Id, text: str) -> Message:
    params = gateway.progress(text) | {"progressToken": token}
    return {"method": "notifications/progress", "params": params}


def listed(request_id: Id, republished: list[Message]) -> Message:
    return _result(request_id, {"tools": [*tools.definitions(), *republished]})


def progress(token: Id, text: str, done: int, total: int) -> Message:
    params = {"progressToken": token, "progress": done, "message": text}
    known_total = {"total": total} if total else {}
    return {"method": "notifications/progress", "params": params | known_total}


def encode(message: Message) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n"


def tool_result(request_id: Id, reply: tools.Reply) -> Message:
    content = [{"type": "text", "text": reply.text}]
    return _result(request_id, {"content": content, "isError": reply.is_error})


def _result(request_id: Id, result: Message) -> Message:
    return {"id": request_id, "result": result}


def _error(request_id: Id | None, code: int, text: str) -> Message:
    return {"id": request_id, "error": {"code": code, "message": text}}
