"""The gateway's tools, without I/O: what to ask the daemon, and what its answers mean."""

from typing import Any

import msgspec

from margent_mcp.tools import Order
from margent_protocol import frames
from margent_protocol.operations import gateway as ops

CALL = ops.GatewayCall.declared.name


def listing(*, new_session: bool) -> Order:
    return Order(ops.GatewayTools.declared.name, {"new_session": new_session})


def definitions(answer: frames.Result | frames.Failure) -> list[dict[str, Any]]:
    if isinstance(answer, frames.Failure):
        return []
    return [tool.definition for tool in msgspec.json.decode(answer.data, type=ops.Tools).tools]


def order_for(tool: str, arguments: dict[str, Any]) -> Order | None:
    """Returns the request for a republished tool, or None for any other name."""
    server, separator, _ = tool.partition(ops.SEPARATOR)
    if not separator:
        return None
    encoded = msgspec.json.encode(arguments).decode()
    return Order(CALL, {"name": server, "tool": tool, "arguments": encoded})


def outcome(answer: frames.Result) -> dict[str, Any]:
    """The `result` or the `error` of the reply, as the worker gave it."""
    called = msgspec.json.decode(answer.data, type=ops.Called)
    return {"error": called.error} if called.error else {"result": called.result}


def progress(text: str) -> dict[str, Any]:
    """A notification's parameters but for its token, from a progress frame's message."""
    return msgspec.json.decode(text, type=dict[str, Any])
