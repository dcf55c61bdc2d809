"""What the gateway offers where a caller is: `gateway tools` and `gateway call`."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import msgspec

from margent_daemon.gateway.errors import WorkerError
from margent_daemon.gateway.pool import Progress, pool_of
from margent_daemon.gateway.register import Definition, Registration
from margent_daemon.gateway.worker import Worker
from margent_daemon.projects.registry import Checkout
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.text.layout import columns, gist
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.messages import invalid_value, suggesting
from margent_protocol.operations import gateway as ops

_SUMMARY_CHARS = 80


def _checkout(call: Call) -> Checkout | None:
    """Returns the caller's checkout, or None in an ignored folder."""
    try:
        return call.checkout
    except Ignored:
        return None


def offered(call: Call, project: str | None = None) -> dict[str, Registration]:
    """Returns the caller's servers by name. A project's own hides a global namesake."""
    servers = pool_of(call).register.servers()
    if project is None and any(server.project for server in servers):
        checkout = _checkout(call)
        project = checkout.project.id if checkout else None
    scopes = (None, project)
    return {each.name: each for scope in scopes for each in servers if each.project == scope}


def named(call: Call, name: str, project: str | None = None) -> Registration:
    servers = offered(call, project)
    if name in servers:
        return servers[name]
    advice = "`margent gateway list` shows them all."
    problem = f"the gateway has no server {name!r} here"
    raise NotFoundError(suggesting(problem, name, servers, advice))


def worker_of(call: Call, server: Registration) -> Worker:
    folder = server.folder or call.home
    if server.per_worktree:
        root = checkout.root if (checkout := _checkout(call)) else call.path(".")
        folder = os.path.normpath(os.path.join(root, server.folder or ""))
    return pool_of(call).worker(server, folder)


def known_tools(call: Call, worker: Worker) -> list[Definition] | None:
    return pool_of(call).register.tools(worker.server) if worker.tools is None else worker.tools


def tools(op: ops.GatewayTools, call: Call) -> Reply[ops.Tools]:
    found = []
    for server in offered(call).values():
        worker = worker_of(call, server)
        known, is_failing = known_tools(call, worker), worker.state == "failing"
        is_unknown = known is None and worker.state == "asleep"
        if is_unknown or (op.new_session and (call.settings.prewarm or is_failing)):
            pool_of(call).wake(worker)
        if not is_failing:
            found += [_republished(server, tool) for tool in known or []]
    rows = [
        (tool.definition["name"], gist(tool.definition.get("description") or "", _SUMMARY_CHARS))
        for tool in found
    ]
    return Reply(ops.Tools(found), columns(rows) if rows else "The gateway offers no tools here.")


def _republished(server: Registration, tool: Definition) -> ops.Tool:
    # Tasks are not relayed, so a host must not be invited to start one.
    kept = {key: value for key, value in tool.items() if key != "execution" and value is not None}
    name = ops.republished_name(server.name, tool["name"])
    return ops.Tool(server.name, tool["name"], kept | {"name": name})


def tool_named(worker: Worker, typed: str) -> Definition:
    server, known = worker.server.name, worker.tools or []
    by_name = {tool["name"]: tool for tool in known}
    by_name |= {ops.republished_name(server, tool["name"]): tool for tool in known}
    if typed in by_name:
        return by_name[typed]
    names = [tool["name"] for tool in known]
    advice = f"It has: {', '.join(names) or 'none'}."
    raise NotFoundError(suggesting(f"{server} has no tool {typed!r}", typed, names, advice))


def call_(op: ops.GatewayCall, call: Call) -> Reply[ops.Called]:
    try:
        arguments = msgspec.json.decode(op.arguments, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise InputError(f"the arguments are not a JSON object: {invalid_value(error)}") from None
    pool, worker = pool_of(call), worker_of(call, named(call, op.name))
    if worker.state != "ready":
        pool.await_ready(call, worker)
    params = {"name": tool_named(worker, op.tool)["name"], "arguments": arguments}
    is_relayed = call.caller.channel == "mcp"

    def report(progress: Progress) -> None:
        """Passes progress on as JSON, since a frame counts only in whole numbers."""
        text = msgspec.json.encode(progress).decode() if is_relayed else progress.get("message")
        call.progress(text or "working", 0, 0)

    with _at_most_once(call, op.name):
        called = pool.call(call, worker, params, report)
    worker.relayed += 1
    has_failed = called.result is None or called.result.get("isError") is True
    return Reply(called, "" if is_relayed else text_of(called), status=int(has_failed))


@contextlib.contextmanager
def _at_most_once(call: Call, name: str) -> Iterator[None]:
    """Refuses a request sent again after a daemon died, since the tool may have run."""
    mark = pool_of(call).register.folder / f"calling-{call.caller.request_id.hex()}"
    try:
        if mark.exists():
            raise WorkerError(f"the daemon stopped during the call; {name} may have carried it out")
        mark.touch()
        yield
    finally:
        if not call.core.jobs.stopping.is_set():
            mark.unlink(missing_ok=True)


class _Block(msgspec.Struct, rename="camel"):
    type: str
    text: str | None = None
    mime_type: str | None = None


def texts_of(result: dict[str, Any]) -> list[str]:
    try:
        blocks = msgspec.convert(result.get("content", []), list[_Block])
    except msgspec.ValidationError as error:
        raise WorkerError(f"the tool's result is malformed: {error}") from None
    return [
        f"[{block.mime_type or block.type}; --json gives it]" if block.text is None else block.text
        for block in blocks
    ]


def text_of(called: ops.Called) -> str:
    if called.error:
        return f"Error {called.error['code']}: {called.error['message']}"
    result = called.result or {}
    return "\n".join(texts_of(result)) or msgspec.json.encode(result).decode()
