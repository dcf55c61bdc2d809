"""The guard when the daemon cannot answer. Commands are only ever text here."""

import json

import psutil
import pytest

from harness import SILENCE
from margent_hooks import unanswered
from margent_protocol import unguarded


@pytest.fixture
def no_daemon(machine):
    machine.folder(".").write(".margent/daemon.lock/x")


def test_a_hung_daemon_lets_nothing_dangerous_through(shop, machine):
    shop.text("list")
    (daemon,) = machine.daemons()
    daemon.suspend()
    assert shop.bash("rm -rf ~").decision == "deny"
    assert shop.bash("margent purge --yes").decision == "ask"
    assert shop.edit(".env").decision == "ask"
    assert shop.bash("git status") == SILENCE
    daemon.resume()
    assert shop.json("guard", "status")["unguarded"] == 0
    running = [p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])]
    assert not [w for w in running if unanswered._FALLBACK in w and str(machine.data) in w]


def test_the_settings_and_the_switch_count(shop, machine, no_daemon):
    config = machine.data / "config.toml"
    config.write_text('[guard_rules]\ngit-discard = "silent"\n[guard_commands]\n"make x" = "ask"\n')
    shop.write(".margent.toml", '[guard_paths]\n"gen/**" = "block"\n')
    assert shop.bash("git reset --hard") == SILENCE
    assert shop.bash("make x").decision == "ask"
    assert shop.at("src").edit("../gen/a.py").decision == "deny"
    assert "is a lock file" in shop.edit("uv.lock").context
    config.write_text("guard = false\n")
    assert shop.bash("rm -rf ~") == SILENCE
    assert not list(machine.data.rglob("*.db"))


@pytest.mark.parametrize(
    ("host", "event", "tool", "expected"),
    [
        ("codex", "PreToolUse", "Bash", '"permissionDecision": "deny"'),
        ("gemini", "BeforeTool", "run_shell_command", '"decision": "deny"'),
        ("cursor", "preToolUse", "Shell", '"permission": "deny"'),
        ("vscode", "PreToolUse", "run_in_terminal", '"permissionDecision": "ask"'),
        ("opencode", "PreToolUse", "bash", '"permissionDecision": "deny"'),
    ],
)
def test_each_host_hears_it_in_its_dialect(shop, machine, no_daemon, host, event, tool, expected):
    fields = {"hookEventName" if host == "vscode" else "hook_event_name": event, "tool_name": tool}
    payload = json.dumps(fields | {"tool_input": {"command": "git push --force"}}).encode()
    said = machine.margent_hook(payload, shop.path, {"MARGENT_HOST": host}).stdout
    assert expected in said and "git-force-push" in said


def test_a_call_that_the_fallback_misses_too_is_recorded(machine, monkeypatch):
    machine.data.mkdir()
    monkeypatch.setenv("MARGENT_DATA_DIR", str(machine.data))
    unanswered.answer(b'{"hook_event_name": "PreToolUse"}', seconds=0.001)
    assert len(unguarded.times(str(machine.data))) == 1
