"""The hook never harms."""

import json
import subprocess

import pytest

from harness import PATIENCE_SECONDS, SILENCE, Output, eventually
from margent_client import programs
from margent_client.hosts.entries import HOOK_SECONDS
from margent_hooks import hook
from margent_protocol import wire
from margent_protocol.system import locks

NOTHING = Output(0, "", "")
EDIT = {"hook_event_name": "PreToolUse", "tool_name": "Edit"}
JUNK = [
    b"",
    b"not json",
    b"\xff\xfe\x00",
    b"[]",
    b"null",
    b'{"a":' * 100_000,
    {"hook_event_name": "SomethingNew"},
    {"hook_event_name": "UserPromptSubmit", "prompt": 7},
    EDIT | {"tool_input": None},
    EDIT | {"tool_input": {"file_path": ["a.py"]}},
    EDIT | {"cwd": "\0", "tool_input": {"file_path": "a.py"}},
]


def test_junk_and_unknown_events_get_silence(shop, machine):
    shop.rule("money", "Use integer cents", "--path", "*.py")
    daemons = machine.daemons()
    for junk in [*JUNK, b" " * (wire.MAX_FRAME_BYTES + 1)]:
        payload = junk if isinstance(junk, bytes) else json.dumps(junk).encode()
        assert machine.margent_hook(payload, shop.path) == NOTHING, payload[:80]
    heard = shop.edit("pay.py", env={"MARGENT_IDLE_MINUTES": "soon"})
    assert "integer cents" in heard.context and heard.decision == ""
    assert machine.daemons() == daemons


def test_a_cold_hook_delivers_its_rule(shop, machine):
    shop.rule("money", "Use integer cents", "--path", "*.py")
    shop.text("service", "stop")
    assert "integer cents" in shop.edit("pay.py").context


def test_it_gives_up_on_a_hung_daemon_and_the_rule_is_not_lost(shop, machine):
    shop.rule("money", "Use integer cents", "--path", "*.py")
    (daemon,) = machine.daemons()
    daemon.suspend()
    assert shop.edit("pay.py") == SILENCE
    assert machine.daemons() == [daemon]
    daemon.resume()
    assert "integer cents" in eventually(lambda: shop.edit("pay.py").context)


def test_it_gives_up_on_a_host_that_never_ends_its_input(machine):
    with subprocess.Popen(
        programs.words_for(programs.HOOK), stdin=subprocess.PIPE, env=machine.env
    ) as waiting:
        assert waiting.wait(PATIENCE_SECONDS) == 0


def test_it_gives_up_on_a_start_that_never_ends(shop, machine):
    with open(machine.folder(".margent").write("daemon.lock")) as lock:
        assert locks.take(lock.fileno())
        assert shop.edit("pay.py") == SILENCE
        machine.shut_down()


def test_its_patience_is_within_the_promise():
    assert hook.PATIENCE_SECONDS < 1 and hook.PATIENCE_SECONDS + hook.COLD_START_EXTRA_SECONDS < 2
    assert 2 + hook.FALLBACK_SECONDS + hook.PARTING_SECONDS < HOOK_SECONDS


@pytest.mark.parametrize("spoiled", [".margent", ".margent/registry.db"])
def test_an_unusable_data_folder_gets_silence(shop, machine, spoiled):
    machine.folder(".").write(spoiled, "something else " * 100)
    assert shop.edit("pay.py") == SILENCE
