"""Command lines that are parsed in the caller: help, usage errors and the local verbs."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

import msgspec
import typer

from margent_client import usage
from margent_client.connection import Connection
from margent_client.requests import request_for, send
from margent_client.terminal import show_progress
from margent_protocol import catalogue, frames
from margent_protocol.command_line import Invocation, parse
from margent_protocol.declaration import AnyOperation
from margent_protocol.errors import InputError, MargentError
from margent_protocol.operations import adoption, backups, gui, health, local, mcp_mode, remote


def _handler(name: str) -> Callable[..., Any]:
    """Imports a local verb's handler, which gets --instance and --json if it takes them."""

    def handle(op: AnyOperation, instance: str | None = None, as_json: bool = False) -> Any:
        function = pkgutil.resolve_name(f"margent_client.{name}")
        common = {"instance": instance, "as_json": as_json}
        wanted = common.keys() & inspect.signature(function).parameters.keys()
        return function(op, **{key: common[key] for key in wanted})

    return handle


# Each returns a Result frame, or its result, the text for a reader and any exit status.
HANDLERS: dict[type[AnyOperation], Callable[..., Any]] = {
    local.Init: _handler("init.verb:run"),
    local.Install: _handler("hosts.verbs:install"),
    local.Uninstall: _handler("hosts.verbs:uninstall"),
    local.Demo: _handler("demo:show"),
    local.ServiceStatus: _handler("service:status"),
    local.ServiceStart: _handler("service:start"),
    local.ServiceStop: _handler("service:stop"),
    local.ServiceRestart: _handler("service:restart"),
    local.ServiceLogs: _handler("service:logs"),
    local.Batch: _handler("batch:run"),
    local.Help: _handler("help_page:explain"),
    adoption.GatewayAdopt: _handler("adoption.verbs:adopt"),
    adoption.GatewayRelease: _handler("adoption.verbs:release"),
    backups.DataMove: _handler("data_move:move"),
    gui.Gui: _handler("gui.verb:run"),
    mcp_mode.McpDisable: _handler("mcp_mode:disable"),
    mcp_mode.McpEnable: _handler("mcp_mode:enable"),
    mcp_mode.McpStatus: _handler("mcp_mode:status"),
    health.Doctor: _handler("diagnosis.doctor:diagnose"),
    health.Status: _handler("diagnosis.status:status"),
    health.Ping: _handler("diagnosis.status:ping"),
    health.Logs: _handler("service:logs"),
    health.Repair: _handler("diagnosis.repair:repair"),
    health.Upgrade: _handler("diagnosis.upgrade:upgrade"),
    remote.ServeHttp: _handler("serve_http:become_server"),
}


def run_locally(words: list[str]) -> frames.Printed:
    try:
        parsed = parse(["help"] if words in ([], ["--help"], ["-h"]) else words)
    except typer.TyperException as error:
        problem = InputError(usage.explain(error, words))
        return frames.failure_of(problem).printed("--json" in words)
    if isinstance(parsed, int):
        return frames.Printed(status=parsed)
    try:
        return carry_out(parsed).printed(parsed.as_json)
    except MargentError as error:
        return frames.failure_of(error).printed(parsed.as_json)


def carry_out(invocation: Invocation) -> frames.Result | frames.Failure:
    op, fields, instance, as_json = invocation
    if not op.declared.local:
        return send(Connection(), request_for(op.declared.name, fields, instance), show_progress)
    try:
        answer = HANDLERS[op](catalogue.build(op, fields), instance, as_json)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise MargentError(f"{op.declared.verb} failed: {where}{error.strerror or error}") from None
    if isinstance(answer, frames.Result):
        return answer
    result, *text_and_status = answer
    return frames.Result(msgspec.json.encode(result), *text_and_status)
