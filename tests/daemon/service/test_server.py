import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec

from harness import eventually
from margent_daemon.service.areas import AREAS
from margent_protocol import frames, wire
from margent_protocol.address import LOG, SOCKET
from margent_protocol.catalogue import OPERATIONS
from margent_protocol.declaration import Mcp


def outcome(line):
    while isinstance(frame := line.receive(), frames.Progress):
        pass
    return frame


def todos(folder):
    return [todo["text"] for todo in folder.json("todos")["todos"]]


def test_every_operation_that_is_not_local_has_one_handler():
    handled = [op.declared.name for area in AREAS for op in area.handlers()]
    assert sorted(handled) == sorted(n for n, op in OPERATIONS.items() if not op.declared.local)


def test_junk_costs_only_its_own_connection(shop, machine, connect):
    shop.text("stats")
    daemons, bystander = machine.daemons(), connect()
    bodies = [b"", b"\xc1", b"\x91\x63", b"\x92\x02\x01", b"\x93\x07\xc4\x00" + b"\x91" * 100_000]
    oversized = (wire.MAX_FRAME_BYTES + 1).to_bytes(wire.HEADER_BYTES)
    for junk in [oversized, b"GET / HTTP/1.1\r\n\r\n", *map(wire.with_length, bodies)]:
        for greet in (True, False):
            line = connect(greet)
            line.stream.send(junk)
            assert line.receive() is None
    assert connect(greet=False).ask(bystander.request("stats")) is None
    for fields in (b"[]", b"{", b"\xff", b'{"a":' * 100_000):
        request = msgspec.structs.replace(bystander.request("stats"), fields=fields)
        assert bystander.ask(request).code == "bad_input"
    assert isinstance(bystander.ask(bystander.request("stats")), frames.Result)
    assert machine.daemons() == daemons


def test_mcp_reaches_only_what_is_declared_for_it(shop, connect):
    shop.text("stats")
    line = connect()
    for name, op in OPERATIONS.items():
        if op.declared.mcp is Mcp.NO:
            assert line.ask(line.request(name, "mcp")).code == "forbidden", name
    assert isinstance(line.ask(line.request("stats", "mcp")), frames.Result)


def test_a_request_sent_twice_is_applied_once_even_across_a_restart(shop, connect):
    shop.text("stats")
    line = connect()
    request = line.request("todo", text="once")
    first = line.ask(request)
    assert line.ask(request) == first
    shop.text("service", "restart")
    assert connect().ask(request) == first
    assert todos(shop) == ["once"]


def test_copies_of_a_request_that_arrive_together_are_applied_once(lab, clocked):
    lab.text("todo", "first")
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            for n in range(100):
                request = frames.Argv(n.to_bytes(16), b"", b"", b"todo\0task %d" % n)
                answers = threads.map(clocked.ask, [request] * 4, [lab.path] * 4)
                assert {answer.status for answer in answers} == {0}
    finally:
        sys.setswitchinterval(usual)
    assert lab.json("todos")["total"] == 101


def test_a_retry_waits_for_the_attempt_whose_caller_hung_up(shop, slow_daemon, connect):
    first, second = connect(), connect()
    request = first.request("todo", text="once")
    assert first.ask(request) == frames.Progress(b"waiting", 1, 70_000)
    first.close()
    second.send(request)
    shop.write("go")
    assert isinstance(second.receive(), frames.Result)
    assert todos(shop) == ["once"]


def test_cancelling_undoes_the_write_and_keeps_the_connection(shop, slow_daemon, connect):
    line = connect()
    request = line.request("todo", text="never")
    assert isinstance(line.ask(request), frames.Progress)
    line.send(frames.Cancel(request.id))
    assert outcome(line).code == "cancelled"
    assert isinstance(line.ask(line.request("stats")), frames.Result)
    assert todos(shop) == []


def test_a_hook_does_not_wait_for_a_writer(shop, slow_daemon, connect):
    shop.rule("money", "Use integer cents", "--path", "*.py")
    line = connect()
    assert isinstance(line.ask(line.request("todo", text="slow")), frames.Progress)
    assert "Use integer cents" in shop.edit("pay.py").context


def test_a_running_request_is_answered_before_the_exit(shop, machine, slow_daemon, connect):
    line = connect()
    assert isinstance(line.ask(line.request("todo", text="last")), frames.Progress)
    connect().send(frames.Stop())
    eventually(lambda: not (machine.data / SOCKET).exists())
    shop.write("go")
    assert isinstance(outcome(line), frames.Result)
    assert todos(shop) == ["last"]


def test_a_fault_is_rolled_back_and_logged_without_any_text(shop, machine, slow_daemon):
    assert LOG in shop.error("finding", "zebra stripes", status=3)
    assert shop.json("findings")["findings"] == []
    shop.add("zebra", "zebra crossing")
    shop.run("add", "--term", "t", "--value", "v", "--kind", "rule", "--forbid", "zebra(")
    shop.run("query", "where does the zebra sleep")
    shop.prompt("tell me about the zebra crossing")
    log = shop.text("service", "logs")
    assert "finding failed: ValueError at slow_daemon.py" in log and "zebra" not in log


def test_it_starts_without_the_slow_libraries(machine):
    code = "import sys, margent_daemon.service.server; print(*sys.modules)"
    loaded = set(machine.execute([sys.executable, "-c", code]).stdout.split())
    assert "trio" in loaded
    assert not loaded & {"mcp", "pydantic", "numpy", "typer", "tree_sitter", "tokenizers", "bs4"}
