import json
import os
import pty
import shlex
import subprocess

import pytest

from harness import BIN, PATIENCE_SECONDS
from margent_client.hosts.claude_code import ALLOW_ALL, ALLOW_RULES, HOOKS

SETTINGS, STATE = ".claude/settings.json", ".claude.json"
THEIR_HOOK = {"type": "command", "command": "echo margent-hook"}
THEIR_SETTINGS = {
    "théme": "暗い",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIR_HOOK]}], "SessionStart": []},
    "permissions": {"allow": ["Bash(ls)"]},
}


@pytest.fixture
def home(machine):
    return machine.folder(machine.home)


def load(home, name):
    return json.loads((home.path / name).read_bytes())


def commands(settings, event):
    return [handler["command"] for group in settings["hooks"][event] for handler in group["hooks"]]


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def on_terminal(machine, typed, *words):
    """What the command asks."""
    keyboard, terminal = pty.openpty()
    with open(keyboard, "r+b", buffering=0) as user, open(terminal, "rb") as tty:
        user.write(typed.encode())
        streams = {"stdin": tty, "stdout": tty, "stderr": tty}
        command = [BIN / "margent", *words]
        subprocess.run(command, env=machine.env, check=True, timeout=PATIENCE_SECONDS, **streams)
        return user.read(4096).decode()


def test_an_empty_home_is_connected_once_and_left_as_it_was(machine, home):
    assert "would add the hooks" in home.text("install", "--dry-run")
    assert files(home.path) == {}

    assert "--allow-tools" in home.text("install")
    settings = load(home, SETTINGS)
    assert list(settings) == ["hooks"]
    assert {event: commands(settings, event) for event in settings["hooks"]} == {
        event: [shlex.quote(str(BIN / "margent-hook"))] for event in HOOKS
    }
    assert load(home, STATE)["mcpServers"]["margent"]["command"] == str(BIN / "margent-mcp")
    assert machine.data.stat().st_mode & 0o777 == 0o700

    launcher = home.json("gui", "--shortcut")["shortcut"]
    counts = home.write(".cache/margent/trouble.d/daemon").parent
    installed = files(home.path)
    assert home.json("install")["changes"] == []
    assert "would remove" in home.text("uninstall", "--dry-run", "--purge-data")
    assert "Add --yes" in home.text("uninstall", "--purge-data")
    assert files(home.path) == installed

    for name in (".DS_Store", "config.toml"):
        home.write(machine.data / name)
    assert home.json("uninstall", "--yes", "--purge-data")["deleted"] == [launcher, str(counts)]
    shared = {".cache", ".local", ".local/share", ".local/share/applications"}
    assert files(home.path) == {home.path / folder: False for folder in shared}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{ }",
        json.dumps(THEIR_SETTINGS, separators=(",", ":")),
        "\ufeff" + json.dumps(THEIR_SETTINGS, indent=4, ensure_ascii=False).replace("\n", "\r\n"),
    ],
    ids=["empty", "no keys", "one line", "windows"],
)
def test_uninstall_restores_the_bytes_of_a_linked_file(machine, home, text):
    real = home.write("dotfiles/claude.json", text)
    real.chmod(0o640)
    link = home.at(".claude").path / "settings.json"
    link.symlink_to(real)

    home.text("install", "--allow-tools")
    assert load(home, SETTINGS)["permissions"]["allow"][-len(ALLOW_RULES) :] == ALLOW_RULES
    assert text.encode() in files(machine.data / "backups").values()
    home.text("uninstall")

    assert (real.read_bytes().decode(), real.stat().st_mode & 0o777) == (text, 0o640)
    assert link.is_symlink()


def test_uninstall_keeps_what_others_changed_meanwhile(home):
    home.write(SETTINGS, json.dumps({"permissions": {"allow": [ALLOW_ALL]}}))
    home.text("install", "--allow-tools")
    settings = load(home, SETTINGS)
    settings["hooks"]["PostToolUse"][0]["hooks"].append(THEIR_HOOK)
    home.write(SETTINGS, json.dumps(settings))
    home.write(STATE, json.dumps(load(home, STATE) | {"numStartups": 3}))

    theirs = home.write(".local/share/applications/margent.desktop", "Exec=margent-reader\n")
    home.text("uninstall", "--yes")
    home.text("uninstall", "--yes")
    assert theirs.exists()

    assert load(home, STATE) == {"numStartups": 3}
    assert load(home, SETTINGS) == {
        "permissions": {"allow": [ALLOW_ALL]},
        "hooks": {"PostToolUse": [{"matcher": HOOKS["PostToolUse"], "hooks": [THEIR_HOOK]}]},
    }


def test_entries_of_another_installation_are_replaced(home):
    old = {"type": "command", "command": "MARGENT_DATA_DIR=/old '/old place/margent-hook'"}
    hooks = {"Setup": [{"hooks": [old]}], "PreToolUse": [{"hooks": [old, THEIR_HOOK]}]}
    server = {"command": "/old/margent-mcp", "env": {"MARGENT_DATA_DIR": "/old", "MINE": "1"}}
    home.write(SETTINGS, json.dumps({"hooks": hooks}))
    home.write(STATE, json.dumps({"mcpServers": {"margent": server}}))

    home.text("install")
    settings = load(home, SETTINGS)
    assert settings["hooks"].keys() == HOOKS.keys()
    assert commands(settings, "PreToolUse")[0] == THEIR_HOOK["command"]
    assert "/old" not in json.dumps([settings, load(home, STATE)])
    assert load(home, STATE)["mcpServers"]["margent"]["env"] == {"MINE": "1"}

    home.text("uninstall")
    assert load(home, SETTINGS) == {"hooks": {"PreToolUse": [{"hooks": [THEIR_HOOK]}]}}
    assert load(home, STATE) == {}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (STATE, '{"a": 1,}', "not valid JSON"),
        (STATE, '{"mcpServers": {"margent": {"command": "x"}}}', "another MCP server"),
        (SETTINGS, "{}".encode("utf-16"), "not UTF-8"),
        (SETTINGS, "[]", "not a JSON object"),
        (SETTINGS, '{"hooks": []}', '"hooks" is not an object'),
    ],
)
def test_a_file_that_cannot_be_edited_is_refused_by_name(home, name, content, cause):
    file = home.write(name, content)
    before = files(home.path)
    error = home.error("install")
    assert str(file) in error and cause in error
    assert files(home.path) == before


def test_a_failed_write_undoes_the_earlier_ones(home):
    settings = home.write(SETTINGS, "{}")
    (home.path / STATE).symlink_to("x" * 250)  # too long a name for its temporary file
    assert STATE in home.error("install", status=3)
    assert settings.read_text() == "{}"


def test_chosen_folders_reach_the_hook_as_text(machine, home, shop):
    data = machine.home / "it's $HOME; `data`"
    env = {"MARGENT_DATA_DIR": str(data)}
    home.text("install", env=env | {"CLAUDE_CONFIG_DIR": str(home.path / "work")})
    assert load(home, "work/.claude.json")["mcpServers"]["margent"]["env"] == env
    shop.text("add", "--term", "staging database port", "--value", "5433", env=env)

    (command,) = commands(load(home, "work/settings.json"), "UserPromptSubmit")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(shop.path)}
    stdin = json.dumps(payload | {"prompt": "Which port does the staging database use?"})
    assert "5433" in machine.execute(["sh", "-c", command], stdin=stdin).stdout

    assert "Stopped the daemon" in home.text("uninstall", "--yes", env=env)
    assert not (home.path / "work").exists()
    assert (data / "shop/margent.db").exists()


def test_purging_leaves_other_files_in_the_data_folder(machine, home, shop):
    machine.env["MARGENT_DATA_DIR"] = str(home.path)  # so the instance's folder is the project's
    for name in ("config.toml", "backups/photos.tar", "shop/main.py", SETTINGS):
        home.write(name)
    before = files(home.path)
    home.text("install")
    shop.add("port", "5433")
    shop.text("gates", "off", "a test")
    assert "left the other files" in home.text("uninstall", "--yes", "--purge-data")
    assert files(home.path) == before


def test_a_terminal_is_asked_about_the_allow_rule_and_the_memories(machine, home, shop):
    assert "without asking" in on_terminal(machine, "\n", "install")
    assert load(home, SETTINGS)["permissions"] == {"allow": ALLOW_RULES}
    home.text("install", "--no-allow-tools")
    assert "permissions" not in load(home, SETTINGS)

    shop.add("port", "5433")
    assert "Delete all the memories" in on_terminal(machine, "\n", "uninstall")
    assert (machine.data / "shop/margent.db").exists()
    on_terminal(machine, "y\n", "uninstall")
    assert not machine.data.exists()


def test_a_terminal_is_asked_before_a_store_is_salvaged(machine, shop):
    shop.add("port", "5433")
    shop.text("backup")
    shop.text("service", "stop")
    (machine.data / "shop/margent.db").write_bytes(b"junk" * 999)
    assert "Done: salvage the damaged store shop" in on_terminal(machine, "y\n", "repair")
    assert shop.answer("port") == "5433"


def test_a_file_in_the_data_folders_place_is_named(home):
    home.write(SETTINGS, "{}")
    data = home.write("no folder")
    assert str(data) in home.error("install", env={"MARGENT_DATA_DIR": str(data)})


def test_an_absent_host_can_be_skipped(home):
    env = {"PATH": os.devnull}
    assert "Not found: Claude Code" in home.text("install", "--if-present", env=env)
    assert files(home.path) == {}
    home.at(".claude")
    assert home.json("install", "--if-present", env=env)["done"]
