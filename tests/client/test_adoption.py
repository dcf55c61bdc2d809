"""`gateway adopt` and `gateway release`, on hosts' files in a scratch home."""

import json
import sys

import pytest

from harness import REPOSITORY
from margent_client.adoption import entries, rules
from margent_client.adoption.changes import Entry
from margent_protocol.errors import InputError
from margent_protocol.operations.adoption import GatewayAdopt
from margent_protocol.operations.gateway import republished_name

SERVER = {"command": sys.executable, "args": [str(REPOSITORY / "tests/sample_server.py")]}
OURS = {"margent": {"command": "margent-mcp"}}
NEW = "mcp__margent__notes__"
HOOK = [{"type": "command", "command": "audit"}]

# Dies, with no clean-up, just before it would replace its nth file.
CRASH = """
import os, sys
from margent_client.local import run_locally
left, replace = int(sys.argv[1]), os.replace
def dying(old, new):
    global left
    if "backups" not in str(new) and (left := left - 1) < 0:
        os._exit(9)
    replace(old, new)
os.replace = dying
sys.exit(run_locally(sys.argv[2:]).status)
"""


@pytest.fixture
def home(machine):
    machine.env["CLAUDE_CODE_MANAGED_SETTINGS_PATH"] = str(machine.home / "policy")
    return machine.folder(machine.home)


def save(folder, name, document):
    return folder.write(name, json.dumps(document, indent="\t"))


def read(file):
    return json.loads(file.read_bytes())


def contents(*files):
    return [file.read_bytes() for file in files]


def seen_by_server(folder):
    return folder.text("gateway", "call", "notes", "surroundings")


def gateway_names(folder):
    return [server["name"] for server in folder.json("gateway", "list")["servers"]]


def test_a_users_server_keeps_everything_and_goes_back_byte_for_byte(home, shop):
    entry = SERVER | {"env": {"KEY": "${SECRET}-${UNSET:-fallback}"}}
    state = save(home, ".claude.json", {"mcpServers": {"notes": entry, **OURS}})
    permissions = {"allow": ["mcp__margent", "Read"], "deny": ["mcp__notes__erase_all"]}
    hooks = {"PreToolUse": [{"matcher": "mcp__(notes|git)__change", "hooks": HOOK}]}
    settings = save(home, ".claude/settings.json", {"permissions": permissions, "hooks": hooks})
    local = save(shop, ".claude/settings.local.json", {"permissions": {"ask": ["mcp__notes"]}})
    before = contents(state, settings, local)

    assert not shop.json("gateway", "adopt", "notes", "--dry-run", env={"SECRET": "s"})["done"]
    assert contents(state, settings, local) == before
    assert "hunter2" not in shop.text("gateway", "adopt", "notes", env={"SECRET": "hunter2"})

    assert f"key=hunter2-fallback folder={shop.path}" in seen_by_server(shop)
    assert read(state)["mcpServers"] == OURS
    now = read(settings)["permissions"]
    assert "mcp__margent" not in now["allow"] and "mcp__margent__query" in now["allow"]
    assert f"mcp__margent__{republished_name('notes', 'erase.all')}" in now["deny"]
    assert read(settings)["hooks"]["PreToolUse"][0]["matcher"].endswith(f"|^{NEW}change$")
    assert read(local)["permissions"]["ask"] == ["mcp__notes", f"{NEW}*"]
    assert "in no host" in shop.error("uninstall", "--yes")
    assert "adopted already" in shop.error("gateway", "adopt", "notes")

    shop.text("gateway", "release", "notes")
    assert contents(state, settings, local) == before
    assert gateway_names(shop) == []


@pytest.mark.parametrize("scope", ["local", "project"])
def test_a_projects_server_stays_in_its_project(home, shop, scope):
    own = {"mcpServers": {"notes": SERVER}}
    project = own if scope == "local" else {"enabledMcpjsonServers": ["notes"]}
    state = save(home, ".claude.json", {"mcpServers": OURS, "projects": {str(shop.path): project}})
    shared = save(shop, ".mcp.json", own if scope == "project" else {})
    before = contents(state, shared)

    assert shop.at("src").json("gateway", "adopt", "notes")["scope"] == scope
    assert f"folder={shop.path} " in seen_by_server(shop)
    assert home.machine.repository("other").json("gateway", "tools")["tools"] == []
    shop.text("gateway", "release", "notes")
    assert contents(state, shared) == before


def test_later_edits_stay_and_the_broad_rule_returns_with_the_last_release(home, shop):
    state = save(home, ".claude.json", {"mcpServers": {"notes": SERVER, "two": SERVER, **OURS}})
    settings = save(home, ".claude/settings.json", {"permissions": {"allow": ["mcp__margent"]}})
    shop.text("gateway", "adopt", "notes")
    shop.text("gateway", "adopt", "two")
    save(home, settings, read(settings) | {"model": "opus"})
    shop.text("gateway", "release", "notes")
    assert "mcp__margent" not in read(settings)["permissions"]["allow"]
    shop.text("gateway", "release", "two")
    assert read(settings) == {"permissions": {"allow": ["mcp__margent"]}, "model": "opus"}
    assert read(state)["mcpServers"].keys() == {"notes", "two", "margent"}


def test_a_crash_at_any_step_loses_neither_the_server_nor_a_rule(home, shop):
    state = save(home, ".claude.json", {"mcpServers": {"notes": SERVER, **OURS}})
    settings = save(home, ".claude/settings.json", {"permissions": {"deny": ["mcp__notes"]}})
    before = contents(state, settings)

    def crashes(step, verb):
        words = [sys.executable, "-c", CRASH, step, "gateway", verb, "notes"]
        status = home.machine.execute(words, shop.path).status
        is_offered = gateway_names(shop) == ["notes"]
        assert is_offered or "notes" in read(state)["mcpServers"]
        assert not is_offered or f"{NEW}*" in read(settings)["permissions"]["deny"]
        return status == 9

    for verb, step in [("adopt", 1), ("adopt", 2), ("release", 1), ("release", 2)]:
        if verb == "release":
            shop.text("gateway", "adopt", "notes")
        assert crashes(step, verb)
        shop.text("gateway", "release", "notes")
        assert contents(state, settings) == before
        assert gateway_names(shop) == []


def test_refusals_say_why_and_change_nothing(home, shop):
    servers = {"broken": {"command": "no-such-program"}, "twice": SERVER, "notes": SERVER, **OURS}
    state = save(home, ".claude.json", {"mcpServers": servers})
    settings = save(home, ".claude/settings.json", {"permissions": {"allow": ["mcp__margent"]}})
    shared = save(shop, ".mcp.json", {"mcpServers": {"twice": SERVER}})
    save(home, "policy/managed-settings.json", {"permissions": {"deny": ["mcp__notes"]}})
    before = contents(state, settings, shared)
    for words, why in [
        (["broken"], "no-such-program"),
        (["twice"], "--scope"),
        (["twice", "--scope", "project"], "not approved"),
        (["notes"], "managed policy"),
        (["absent"], "no host has"),
    ]:
        assert why in shop.run("gateway", "adopt", *words).stderr
    assert contents(state, settings, shared) == before
    assert gateway_names(shop) == []


def test_a_server_of_another_host(home, shop):
    config = home.write(
        ".codex/config.toml",
        f"# mine\n[mcp_servers.notes]\ncommand = {json.dumps(SERVER['command'])}  # python\n"
        f'args = {json.dumps(SERVER["args"])}\ncwd = "{home.path}"\nenv = {{KEY = "k"}}\n\n'
        '[mcp_servers.margent]\ncommand = "margent-mcp"\n',
    )
    save(home, ".claude.json", {"mcpServers": OURS})
    claudes = save(home, ".claude/settings.json", {"permissions": {"allow": ["mcp__margent"]}})
    before = contents(config, claudes)
    gemini = save(home, ".gemini/settings.json", {"mcpServers": {"margent": {"trust": True}}})
    assert "--host gemini --no-allow-tools" in shop.error("gateway", "adopt", "notes")
    gemini.unlink()
    assert shop.json("gateway", "adopt", "notes")["host"] == "Codex CLI"
    planned = shop.text("install", "--host", "codex", "--allow-tools", "--dry-run")
    assert "In Codex CLI, that also allows the adopted notes." in planned
    assert "notes" not in config.read_text()
    assert "mcp__margent" not in read(claudes)["permissions"]["allow"]
    assert f"key=k folder={home.path} " in seen_by_server(shop)
    shop.text("gateway", "release", "notes")
    assert contents(config, claudes) == before


@pytest.mark.parametrize(
    ("value", "why"),
    [
        ({"type": "http", "url": "https://example.com"}, "not a stdio server"),
        ({"command": "x", "excludeTools": ["erase"]}, "excludeTools"),
        ({"command": "x", "args": ["${TOKEN}"]}, "TOKEN, which is not set"),
        ({"command": "x", "args": ["${PWD}"]}, "differs between sessions"),
        ({"command": "x", "args": "y"}, "malformed"),
        ({"command": "x", "enabled": False}, "switched off"),
        ({"command": "/bin/margent-mcp"}, "own server"),
    ],
)
def test_an_entry_that_cannot_be_kept(value, why):
    entry = Entry("Claude Code", "user", None, "file", [], "notes", value)
    with pytest.raises(InputError, match=why):
        entries.fields_for(entry, GatewayAdopt("notes"), {"PWD": "/"})


def changed(settings):
    renaming = rules.Renaming("notes", ["read", "write"], ["mcp__margent"], [])
    for change in rules.changes_for("file", settings, renaming):
        change.make(settings)
    return settings


@pytest.mark.parametrize(
    ("kind", "rule", "added"),
    [
        ("allow", "mcp__notes", [f"{NEW}*"]),
        ("allow", "mcp__notes__read", [f"{NEW}read"]),
        ("allow", "mcp__notes2", []),
        ("allow", "mcp__*", []),
        ("ask", "mcp__notes__w*", [f"{NEW}w*"]),
        ("deny", "mcp__no*", [f"{NEW}*"]),
        ("deny", "mcp__n*__write", [f"{NEW}write"]),
    ],
)
def test_rules_are_carried_over(kind, rule, added):
    assert changed({"permissions": {kind: [rule]}})["permissions"][kind] == [rule, *added]


@pytest.mark.parametrize(
    ("matcher", "added"),
    [
        ("Bash|mcp__notes__read", f"|{NEW}read"),
        ("^mcp__notes__.*$", f"|^{NEW}.*$"),
        ("mcp__.*__write", ""),
        ("mcp__notes2__.*", ""),
    ],
)
def test_matchers_are_carried_over(matcher, added):
    settings = changed({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": HOOK}]}})
    assert settings["hooks"]["PreToolUse"][0]["matcher"] == matcher + added


def test_a_rule_that_would_gain_a_tool_and_a_hook_that_would_lose_one_are_refused():
    with pytest.raises(InputError, match="newly allow"):
        changed({"permissions": {"allow": ["mcp__margent__n*"]}})
    with pytest.raises(InputError, match="outside its matcher"):
        changed({"hooks": {"PreToolUse": [{"hooks": [HOOK[0] | {"if": "mcp__notes__read"}]}]}})
