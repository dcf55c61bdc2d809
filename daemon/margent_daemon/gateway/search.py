"""Asking a worker's search tool about a topic, for `pulse`."""

from typing import Any

import msgspec

from margent_daemon.gateway import tools
from margent_daemon.gateway.errors import WorkerError
from margent_daemon.gateway.pool import pool_of
from margent_daemon.gateway.register import Registration
from margent_daemon.gateway.worker import Worker
from margent_daemon.runtime.call import Call
from margent_daemon.text.layout import gist
from margent_protocol.errors import InputError

_USUAL_ARGUMENTS = ("query", "q", "text", "search", "topic")
_COMPLAINT_CHARS = 200


def search_tool(worker: Worker) -> tuple[str, str]:
    """The tool of a worker that is ready, and the argument that takes the topic."""
    typed, _, chosen = (worker.server.pulse_tool or "").partition(":")
    tool = tools.tool_named(worker, typed)
    fields, needed = (tool["inputSchema"].get(key) or () for key in ("properties", "required"))
    usual = [name for name in _USUAL_ARGUMENTS if name in fields]
    argument = chosen or next(iter(needed or usual), "")
    if argument not in fields:
        has = ", ".join(fields) or "none"
        raise InputError(f"name the argument for the topic, as {typed}:ARGUMENT. It has: {has}.")
    if others := [name for name in needed if name != argument]:
        raise InputError(f"{typed} cannot be a pulse source: it also needs {', '.join(others)}")
    return tool["name"], argument


def search(call: Call, server: Registration, topic: str) -> list[str]:
    """One text for each thing found, in the tool's order."""
    pool, worker = pool_of(call), tools.worker_of(call, server)
    pool.await_ready(call, worker)
    tool, argument = search_tool(worker)
    called = pool.call(call, worker, {"name": tool, "arguments": {argument: topic}})
    if called.result is None or called.result.get("isError"):
        raise WorkerError(gist(tools.text_of(called), _COMPLAINT_CHARS))
    if structured := called.result.get("structuredContent"):
        return _findings(structured)
    return [found for text in tools.texts_of(called.result) for found in _findings_in(text)]


def _findings_in(text: str) -> list[str]:
    try:
        return _findings(msgspec.json.decode(text))
    except (ValueError, RecursionError):
        return [paragraph for paragraph in text.split("\n\n") if paragraph.strip()]


def _findings(value: Any) -> list[str]:
    """The entries of a list, or of an object's lists. Anything else is one finding."""
    fields = value.values() if isinstance(value, dict) else [value]
    lists = [field for field in fields if isinstance(field, list)]
    entries = [entry for each in lists for entry in each] if lists else [value]
    return [text for entry in entries if (text := _in_words(entry))]


def _in_words(value: Any) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "; ".join(filter(None, map(_in_words, parts)))
    return "" if value is None else str(value)
