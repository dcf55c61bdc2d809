"""What the gateway adds to a call of `mcp-server-time`, beside a direct call in the same run."""

import contextlib
import functools
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.run import Figures, Run, figure, shown
from scratch import scratch, seconds

SERVER = str(Path(sys.executable).with_name("mcp-server-time"))
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def ask(server: "subprocess.Popen[bytes]", method: str, params: dict[str, Any]) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    result = json.loads(server.stdout.readline())["result"]
    assert not result.get("isError"), result
    return result


def open_session(server: "subprocess.Popen[bytes]") -> None:
    ask(server, "initialize", HELLO)
    server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
    assert "get_current_time" in str(ask(server, "tools/list", {}))


def measure(run: Run) -> Figures:
    with scratch(run.bin) as machine, contextlib.ExitStack() as stack:
        machine.run("margent", "gateway", "add", "time", SERVER)
        starts, calls = [], []
        for program, prefix in (("margent-mcp", "time__"), (SERVER, "")):
            server = stack.enter_context(machine.start(program))
            starts.append(seconds(functools.partial(open_session, server)))
            params = {"name": f"{prefix}get_current_time", "arguments": {"timezone": "UTC"}}
            calls.append(functools.partial(ask, server, "tools/call", params))
        rounds = [[seconds(call) for call in calls] for _ in range(run.sized(500))]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, (through, direct) in {"a call": medians, "start to tool list": starts}.items():
        beside = f"Direct: {shown(1_000 * direct, 'ms')}"
        yield figure(f"Gateway: {name}", 1_000 * through, "ms", beside)
