"""Running a hook or an MCP server as its host would, with a request that the daemon echoes."""

import contextlib
import json
import os
import secrets
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from margent_client.launch import environment_with
from margent_protocol import VERSION
from margent_protocol.messages import last_line
from margent_protocol.operations.health import PROBE, Check
from margent_protocol.system import processes

_PATIENCE_SECONDS = 15.0
_HOOK_ATTEMPTS = 3  # a hook keeps silent rather than wait for a busy machine
_MCP_REVISION = "2025-06-18"
# A host that starts from the desktop has little else, and nothing of this shell's.
_INHERITED = ("HOME", "PATH", "LANG", "USER", "TMPDIR", "CLAUDE_CONFIG_DIR", "MARGENT_IDLE_MINUTES")


class Program(NamedTuple):
    words: tuple[str, ...]
    env: Mapping[str, str]


class Outcome(NamedTuple):
    problem: str = ""  # in Margent's own words; empty if the daemon answered
    cause: str = ""
    milliseconds: float = 0


class _Echo(msgspec.Struct):
    probe: str
    data: str


class _Content(msgspec.Struct):
    text: str = ""


class _Result(msgspec.Struct):
    tools: list[object] = []
    content: list[_Content] = []


class _Reply(msgspec.Struct):
    result: _Result = msgspec.field(default_factory=_Result)


def hook(program: Program, event: str, data: str) -> Outcome:
    mark = PROBE + secrets.token_hex(8)
    payload = {
        "hook_event_name": event,
        "session_id": mark,
        "cwd": os.path.expanduser("~"),
        "tool_name": "Bash",
        "tool_input": {"command": "true"},
    }
    for _ in range(_HOOK_ATTEMPTS):
        output, outcome = _run(program, [payload])
        if output or outcome.problem:
            break
    return outcome if outcome.problem else _judged(output, mark, data, outcome)


def server(program: Program, data: str) -> Outcome:
    mark = PROBE + secrets.token_hex(8)
    client = {"name": "margent-doctor", "version": VERSION}
    greeting = {"protocolVersion": _MCP_REVISION, "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "query", "arguments": {"text": mark}}},
    ]
    output, outcome = _run(program, [{"jsonrpc": "2.0", **message} for message in messages])
    if outcome.problem:
        return outcome
    try:
        results = [reply.result for reply in msgspec.json.Decoder(_Reply).decode_lines(output)]
    except msgspec.DecodeError:
        return Outcome("prints something that is not MCP", output[:200])
    if not any(result.tools for result in results):
        return Outcome("offers no tools", outcome.cause)
    text = "".join(part.text for result in results for part in result.content)
    return _judged(text, mark, data, outcome)


def as_check(name: str, outcome: Outcome, fix: str) -> Check:
    if outcome.problem:
        return Check(name, "fault", outcome.problem, outcome.cause, fix)
    return Check(name, "ok", f"reached the daemon in {outcome.milliseconds:.0f} ms")


def _judged(output: str, mark: str, data: str, outcome: Outcome) -> Outcome:
    with contextlib.suppress(msgspec.DecodeError):
        if (echo := msgspec.json.decode(output, type=_Echo)).probe == mark:
            return outcome if echo.data == data else Outcome("uses another data folder", echo.data)
    return Outcome("runs, but brings no answer from the daemon", output[:200] or outcome.cause)


def _run(program: Program, messages: Sequence[Mapping[str, object]]) -> tuple[str, Outcome]:
    inherited = environment_with(_INHERITED)
    began, pipe = time.monotonic(), subprocess.PIPE
    try:
        process = subprocess.Popen(
            program.words,
            env={**inherited, **program.env},
            cwd="/",
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        return "", Outcome("cannot be started", f"{program.words[0]}: {error.strerror}")
    with process:
        try:
            lines = "".join(f"{json.dumps(message)}\n" for message in messages)
            output, errors = process.communicate(lines, _PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            processes.kill_group(process)
            return "", Outcome("hangs")
    problem = f"ends with status {process.returncode}" if process.returncode else ""
    cause = last_line(errors)[:200]
    return output, Outcome(problem, cause, (time.monotonic() - began) * 1_000)
