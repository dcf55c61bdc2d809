"""One operation for the page, as JSON lines: any progress, then the answer."""

import asyncio
import contextlib
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from margent_client.connection import Connection
from margent_client.diagnosis import status as diagnosis_status
from margent_client.gui import offered
from margent_client.requests import request_for, send
from margent_protocol import frames
from margent_protocol.declaration import Effect
from margent_protocol.errors import InputError, MargentError
from margent_protocol.messages import last_line
from margent_protocol.operations.health import Status

Answer = frames.Result | frames.Failure
_STREAMS: set[asyncio.Queue[bytes | None]] = set()
_THREADS = ThreadPoolExecutor(32)  # they only wait, so the number of cores is no guide


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    op: str
    fields: dict[str, Any] = {}
    instance: str | None = None  # as --instance
    folder: str | None = None  # stands for the project, as a terminal's folder does


async def lines(asked: Asked) -> AsyncIterator[bytes]:
    """Streams a request's frames to the page, and cancels it if the page stops listening."""
    loop, connection, request_id = asyncio.get_running_loop(), Connection(), os.urandom(16)
    news: asyncio.Queue[bytes | None] = asyncio.Queue()

    def on_progress(message: str, done: int, total: int) -> None:
        line = _line({"progress": {"message": message, "done": done, "total": total}})
        with contextlib.suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(news.put_nowait, line)

    work = loop.run_in_executor(_THREADS, _answer, asked, connection, request_id, on_progress)
    work.add_done_callback(lambda _: news.put_nowait(None))
    _STREAMS.add(news)
    try:
        while line := await news.get():
            yield line
        if work.done():
            yield final_line(work.result())
    finally:
        _STREAMS.discard(news)
        if work.cancel():
            connection.cancel(request_id)


def end_all() -> None:
    """Ends each stream without an answer, which cancels its request."""
    for news in _STREAMS:
        news.put_nowait(None)


def final_line(answer: Answer) -> bytes:
    if isinstance(answer, frames.Failure):
        return _line({"error": {"code": answer.code, "message": answer.message}})
    return _line({**msgspec.structs.asdict(answer), "data": msgspec.Raw(answer.data)})


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def _answer(
    asked: Asked,
    connection: Connection,
    request_id: bytes,
    on_progress: Callable[[str, int, int], None],
) -> Answer:
    try:
        op = offered.find(asked.op)
        if op is Status:  # asked every few seconds, and the same in every folder
            overview, text, status = diagnosis_status.status(Status())
            return frames.Result(msgspec.json.encode(overview), text, status)
        if op.declared.local:
            return _run_locally(asked, op.declared.effect)
        request = request_for(op.declared.name, asked.fields, asked.instance)
    except MargentError as error:
        return frames.failure_of(error)
    folder = os.fsencode(asked.folder) if asked.folder else request.folder
    request = msgspec.structs.replace(request, id=request_id, folder=folder)
    with contextlib.closing(connection):
        return send(connection, request, on_progress)


def _run_locally(asked: Asked, effect: Effect) -> Answer:
    folder = asked.folder if asked.folder and os.path.isdir(asked.folder) else None
    if asked.folder and not folder and effect is not Effect.READS:
        raise InputError("this project's folder is gone; choose another project")
    done = subprocess.run(
        [sys.executable, "-P", "-m", "margent_client.gui.local_verb"],
        input=msgspec.json.encode([sys.argv[0], asked.op, asked.fields]),
        cwd=folder,
        capture_output=True,
    )
    if done.returncode:
        raise MargentError(f"{asked.op} failed: {last_line(done.stderr)}")
    answer = frames.decode_to_caller(done.stdout)
    assert isinstance(answer, Answer)
    return answer
