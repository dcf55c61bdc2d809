import json
import signal
import socket
import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters

from harness import BIN, PATIENCE_SECONDS
from margent_mcp import tools
from margent_protocol import VERSION, frames, wire
from margent_protocol.address import at_socket
from shims import Shim


def sdk_client(folder):
    command = str(BIN / "margent-mcp")
    return Client(StdioServerParameters(command=command, env=folder.machine.env, cwd=folder.path))


@pytest.fixture
def shim(shop):
    with Shim(shop) as shim:
        yield shim
        shim.kill()


class HeldCall:
    """The daemon's end of one call, which lasts as long as a test wants."""

    def __init__(self, listener):
        self._socket, _ = listener.accept()
        self._socket.settimeout(PATIENCE_SECONDS)
        self._incoming = self._socket.makefile("rb")
        _hello, self.request = self.receive(), self.receive()
        self.send(frames.Welcome(VERSION.encode(), 1, 0))

    def receive(self):
        length = int.from_bytes(self._incoming.read(wire.HEADER_BYTES), "big")
        return frames.decode_to_daemon(self._incoming.read(length))

    def send(self, frame):
        self._socket.sendall(wire.with_length(frames.encode(frame)))


@pytest.fixture
def listener(machine):
    machine.data.mkdir()
    with socket.socket(socket.AF_UNIX) as listener:
        at_socket(str(machine.data), listener.bind)
        listener.settimeout(PATIENCE_SECONDS)
        listener.listen()
        yield listener


async def test_the_handshake_needs_no_daemon(shop):
    async with sdk_client(shop) as client:
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert client.instructions == tools.INSTRUCTIONS
    assert list(listed) == [tool["name"] for tool in tools.definitions()]
    assert listed["query"].meta == listed["add"].meta == {"anthropic/alwaysLoad": True}
    assert listed["query"].annotations.read_only_hint
    assert listed["add"].annotations.destructive_hint is False
    assert not shop.machine.data.exists()


async def test_an_agent_shares_the_projects_memory_across_a_daemon_crash(shop):
    async with sdk_client(shop) as client:
        await client.call_tool("add", {"term": "staging port", "value": "5433"})
        shop.machine.shut_down()
        found = await client.call_tool("query", {"text": "staging port"})
        refused = await client.call_tool("query", {"text": "zebra feeding times"})
        listed = await client.call_tool(tools.MORE, {"op": "list"})
        missing = await client.call_tool(tools.MORE, {"op": "history", "fields": {"id": "zzzz"}})
        barred = await client.call_tool(tools.MORE, {"op": "gates off", "fields": {"reason": "x"}})
    assert found.content[0].text == shop.text("query", "staging port").rstrip("\n")
    assert found.structured_content is None
    assert "5433" in listed.content[0].text
    assert [r.is_error for r in (found, refused, missing, barred)] == [False, False, True, True]
    assert "command line only" in barred.content[0].text
    assert shop.json("list")["memories"][0]["origin"] == "agent"


def test_junk_is_survived_and_calls_are_answered_after_stdin_ends(shim, shop):
    for number in range(40):
        shim.call(number, "add", term=f"term {number}", value="v")
    stdout, stderr = shim.communicate(b"junk", PATIENCE_SECONDS)
    assert (shim.returncode, stderr) == (0, b"")
    assert {json.loads(line)["id"] for line in stdout.splitlines()} == {None, *range(40)}
    assert shop.json("list")["total"] == 40


def test_a_slow_call_reports_progress_and_delays_no_other(listener, shim):
    shim.call(1, "query", {"progressToken": "t"}, text="slow")
    slow = HeldCall(listener)
    shim.call(2, "query", text="quick")
    quick = HeldCall(listener)
    quick.send(frames.Progress(b"unasked for", 1, 2))
    quick.send(frames.Result(b"{}", "quick"))
    assert shim.hear()["id"] == 2
    for done in (1, 1, 2):
        slow.send(frames.Progress(b"reading", done, 9))
    slow.send(frames.Result(b"{}", "slow"))
    report = {"progressToken": "t", "message": "reading", "total": 9}
    assert [shim.hear()["params"] for _ in range(2)] == [report | {"progress": n} for n in (1, 2)]
    assert shim.hear()["id"] == 1


def test_a_cancellation_reaches_the_daemon_and_the_call_is_not_answered(listener, shim):
    shim.call(1, "query", text="slow")
    slow = HeldCall(listener)
    shim.say(method="notifications/cancelled", params={"requestId": 1})
    assert slow.receive() == frames.Cancel(slow.request.id)
    slow.send(frames.Failure("cancelled", "cancelled", 3))
    assert shim.communicate(timeout=PATIENCE_SECONDS) == (b"", b"")


def test_an_interrupt_ends_it_quietly_even_during_a_call(listener, shim):
    shim.call(1, "query", text="slow")
    _held = HeldCall(listener)
    shim.ping()
    shim.send_signal(signal.SIGINT)
    assert (shim.wait(PATIENCE_SECONDS), shim.stderr.read()) == (0, b"")


def test_a_daemon_that_cannot_start_fails_the_call_and_not_the_shim(machine, shim):
    machine.data.write_text("a file")
    shim.call(1, "query", text="port")
    assert shim.hear()["result"]["isError"]
    shim.ping()


def test_it_stays_small(machine, shim):
    shim.say(id=0, method="tools/list")
    shim.call(1, "more", op="margent query port")
    assert shim.hear()["id"] == 0
    assert "No sure answer" in shim.hear()["result"]["content"][0]["text"]
    assert psutil.Process(shim.pid).memory_info().rss < 25 * 2**20
    probe = "import sys, margent_mcp.server; print({'typer', 'trio', 'mcp'} & set(sys.modules))"
    assert machine.execute([sys.executable, "-c", probe]).stdout == "set()\n"
