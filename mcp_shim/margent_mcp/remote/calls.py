"""One request to the daemon from asynchronous code, with its progress and its cancellation."""

import contextlib
import threading
from collections.abc import Callable, Coroutine
from typing import Any

import anyio.from_thread
import anyio.to_thread

from margent_client.connection import Connection
from margent_client.requests import request_for, send
from margent_mcp.tools import Order
from margent_protocol import frames

OnProgress = Callable[[str, int, int], Coroutine[Any, Any, None]]


async def ask(
    order: Order, instance: str | None, on_progress: OnProgress | None = None
) -> frames.Result | frames.Failure:
    connection, is_cancelled = Connection(), threading.Event()
    request = request_for(order.op, order.fields, instance, channel="mcp")

    def report(text: str, done: int, total: int) -> None:
        if is_cancelled.is_set():
            connection.cancel(request.id)  # the first may have come before there was a connection
        elif on_progress:
            anyio.from_thread.run(on_progress, text, done, total)

    def exchange() -> frames.Result | frames.Failure:
        with contextlib.closing(connection):
            return send(connection, request, report)

    try:
        return await anyio.to_thread.run_sync(exchange, abandon_on_cancel=True)
    except anyio.get_cancelled_exc_class():
        is_cancelled.set()
        connection.cancel(request.id)
        raise
