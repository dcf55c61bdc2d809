"""Each link is broken in turn: `doctor` names it, and the command that it gives mends it."""

import json
import os
import shutil
import sys
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from harness import BIN, REPOSITORY
from margent_client.diagnosis import local_checks
from margent_protocol import VERSION, arrivals, unguarded


def faults(folder):
    done = folder.run("doctor", "--json")
    found = {c["name"]: c for c in json.loads(done.stdout)["checks"] if c["state"] == "fault"}
    assert done.status == bool(found)
    return found


def mend(machine, *checks):
    for fix in {check["fix"] for check in checks}:
        done = machine.execute(["sh", "-c", fix])
        assert done.status == 0, done


def test_a_new_install_is_healthy_on_every_host_and_the_probes_leave_nothing(shop, machine):
    hosts = "claude-code,codex,gemini,cursor,claude-desktop,vscode,continue,opencode"
    shop.text("install", "--host", hosts)
    checks = shop.json("doctor")["checks"]
    assert [check for check in checks if check["state"] != "ok" and check["name"] != "disk"] == []
    assert sum("reached the daemon" in check["summary"] for check in checks) == 14
    assert not list(machine.data.glob("*/margent.db")) and not (machine.data / "trouble.d").exists()
    assert shop.json("projects", "--all")["projects"][0]["name"] == "shop"
    assert len(shop.json("projects", "--all")["projects"]) == 1
    assert len(shop.json("status")["hosts"]) == 8


def test_a_host_that_is_used_while_no_hook_arrives_is_a_fault(shop, machine):
    def converse(name, folder):
        began = datetime.now(UTC).isoformat()
        header = {"id": name, "cwd": str(folder.path)}
        record = {"timestamp": began, "type": "session_meta", "payload": header}
        machine.folder(".codex/sessions").write(f"{name}.jsonl", json.dumps(record) + "\n")

    def codex():
        checks = json.loads(shop.run("doctor", "--json").stdout)["checks"]
        return next((c["state"], c["summary"]) for c in checks if c["name"] == "Codex CLI")

    program = machine.folder("bin").write("codex", "#!/bin/sh\necho codex-cli 0.177.3\n")
    program.chmod(0o755)
    machine.env["PATH"] = f"{program.parent}{os.pathsep}{machine.env['PATH']}"
    converse("before", shop)
    shop.text("install", "--host", "codex")
    private = machine.folder("private")
    private.text("projects", "ignore", ".")
    converse("ignored", private)
    assert codex() == ("ok", "version 0.177.3; no hook has arrived yet")
    converse("untrusted", shop)
    assert codex()[0] == "fault"
    shop.hook("Stop", env={"MARGENT_HOST": "codex"})
    state, summary = codex()
    assert state == "ok" and "last hook 20" in summary
    arrivals.note(machine.data, "codex", time.time() - 3_600)
    assert codex()[0] == "fault"


def test_in_codexs_sandbox_the_command_starts_no_daemon_and_names_the_tools(shop, machine):
    machine.shut_down()
    done = shop.run("list", env={"CODEX_SANDBOX_NETWORK_DISABLED": "1"})
    assert done.status and "MCP tools" in done.stderr and not machine.daemons()


def test_a_registration_of_the_last_release_gains_the_failure_event(shop, machine):
    shop.text("install", "--host", "claude-code,cursor")
    events = {
        ".claude/settings.json": "PostToolUseFailure",
        ".cursor/hooks.json": "postToolUseFailure",
    }
    current = {name: json.loads((machine.home / name).read_text()) for name in events}
    for name, event in events.items():
        hooks = {key: value for key, value in current[name]["hooks"].items() if key != event}
        (machine.home / name).write_text(json.dumps(current[name] | {"hooks": hooks}))
    assert [check["summary"] for check in faults(shop).values()] == [
        f"not registered for {event}" for event in events.values()
    ]
    shop.text("repair", "--hosts-only")  # as `upgrade` does
    assert {name: json.loads((machine.home / name).read_text()) for name in events} == current


def test_a_registration_without_powershell_is_named_and_gains_it(shop, machine):
    shop.text("install", "--host", "claude-code")
    current = (file := machine.home / ".claude/settings.json").read_text()
    file.write_text(current.replace("|PowerShell", ""))
    assert [each["summary"] for each in faults(shop).values()] == ["not registered for PowerShell"]
    shop.text("repair", "--hosts-only")
    assert json.loads(file.read_text()) == json.loads(current)


def test_broken_registrations_are_named_and_mended(shop, machine):
    shop.text("install", "--host", "claude-code,gemini,cursor")
    mute = shop.write("elsewhere/margent-hook", "#!/bin/sh\n")
    mute.chmod(0o755)
    for name, old, new in [
        (".claude/settings.json", BIN / "margent-hook", mute),
        (".claude.json", BIN, "/gone"),
        (".gemini/settings.json", "BeforeTool", "Notification"),
        (".cursor/hooks.json", BIN, "/gone"),
        (".cursor/mcp.json", '"env": {', '"env": {"MARGENT_DATA_DIR": "~/other",'),
    ]:
        file = machine.home / name
        file.write_text(file.read_text().replace(str(old), str(new)))
    found = faults(shop)
    assert {name: check["summary"] for name, check in found.items()} == {
        "Claude Code hooks": "runs, but brings no answer from the daemon",
        "Claude Code MCP server": "cannot be started",
        "Gemini CLI hooks": "not registered for BeforeTool",
        "Cursor hooks": "ends with status 127",
        "Cursor MCP server": "uses another data folder",
    }
    assert "Would: register with Cursor again" in shop.text("repair", "--dry-run")
    assert "/gone" in (machine.home / ".claude.json").read_text()
    mend(machine, *found.values())
    assert faults(shop) == {} and not (machine.home / ".codex").exists()


def test_repair_leaves_the_tools_off(shop, machine):
    shop.text("install")
    shop.text("mcp", "disable")
    assert shop.json("repair", "--hosts-only")["steps"] == []
    assert faults(shop) == {}


def test_it_explains_a_daemon_that_cannot_start(shop, machine):
    machine.data.write_text("in the way")
    found = faults(shop)
    assert list(found) == ["daemon"] and "a file" in found["daemon"]["summary"]
    assert shop.run("ping").status == 3
    mend(machine, found["daemon"])
    assert shop.json("ping")["started"]
    assert "started: version" in shop.text("logs")


def test_a_hung_daemon_and_the_call_that_it_missed(shop, machine):
    shop.text("ping")
    (daemon,) = machine.daemons()
    daemon.suspend()
    shop.edit("pay.py")
    unguarded.record(str(machine.data))  # as the hook does when its fallback fails too
    checks = {check["name"]: check for check in shop.json("doctor")["checks"]}
    assert checks["daemon"]["summary"] == "hangs" and checks["guard"]["state"] == "note"
    daemon.resume()
    mend(machine, checks["daemon"])
    assert faults(shop) == {}


def test_a_failing_gateway_server(shop, machine):
    shop.text("gateway", "add", "broken", "--unchecked", "--", "false")
    shop.run("gateway", "call", "broken", "anything")
    found = faults(shop)
    assert list(found) == ["gateway"]
    mend(machine, found["gateway"])
    assert faults(shop) == {}


def test_a_report_names_nothing(machine):
    secret = machine.repository("zanzibar")
    secret.add("zanzibar port", "zanzibar 5433")
    secret.text("install")
    (machine.data / "config.toml").write_text('zanzibar = "ghp_zanzibar"')
    (machine.home / ".claude.json").write_text("{zanzibar")
    with open(machine.data / "daemon.log", "a") as log:
        log.write("2026-01-02 03:04:05,678 ERROR zanzibar failed: KeyError at a.py:1 f zanzibar\n")
    assert set(faults(secret)) == {"settings", "Claude Code MCP server"}
    for flags in ([], ["--json"]):
        report = secret.text("doctor", "--report", *flags)
        assert "config.toml" in report and "KeyError at a.py:1 f" in report
        assert "zanzibar" not in report and str(machine.root) not in report


def test_it_runs_the_plugin(shop, machine):
    home = machine.folder(".claude")
    home.write("settings.json", '{"enabledPlugins": {"margent@margent": true}}')
    assert "files are missing" in faults(shop)["Claude Code plugin"]["summary"]
    copies = {"margent@margent": [{"installPath": str(REPOSITORY)}]}
    home.write("plugins/installed_plugins.json", json.dumps({"version": 2, "plugins": copies}))
    built = home.at(f"plugins/data/margent-margent/environments/{VERSION}")
    built.write("built")
    built.write("bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n').chmod(0o755)
    shutil.copy(BIN / "margent-mcp", built.path / "bin")
    (built.path.parent.parent / "current").symlink_to(built.path)
    checks = {check["name"]: check["state"] for check in shop.json("doctor")["checks"]}
    assert checks["Claude Code plugin hooks"] == checks["Claude Code plugin MCP server"] == "ok"
    (built.path / "bin/margent-mcp").unlink()
    assert list(faults(shop)) == ["Claude Code plugin MCP server"]


def test_only_abandoned_leftovers_go(shop, machine):
    shop.text("ping")  # a daemon that starts deletes all unfinished copies
    backups = machine.folder(".margent/.backups/shop")
    old, young, kept = map(backups.write, ["1Z-a.partial", "2Z-b.partial", "3Z-c.txt"])
    for file in (old, kept):
        os.utime(file, (0, 0))
    shop.text("repair")
    assert sorted(backups.path.iterdir()) == [young, kept]


@pytest.mark.parametrize(("free", "state"), [(5e7, "fault"), (5e8, "note"), (5e9, "ok")])
def test_disk(tmp_path, monkeypatch, free, state):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=int(free)))
    assert local_checks.check_disk(tmp_path / "not/yet").state == state
