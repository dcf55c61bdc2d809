import json
import os
import pty
import select
import shutil
import signal
import subprocess

import pytest

from harness import BIN, PATIENCE_SECONDS
from margent_client.init import data_folder
from margent_client.init.offers import STARTER_LESSONS
from margent_protocol.errors import MargentError
from transcripts import Transcript

RULE = "---\ndescription: Money handling\nglobs: pay/**\n---\nKeep amounts in integer cents.\n"
END_OF_INPUT, INTERRUPT = "\x04", None


def converse(folder, exchanges, *flags):
    """Answers each question once it is on the screen. Gives the exit status and the screen."""
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    command = [BIN / "margent", "init", *flags]
    # A suite that a script started in the background ignores Ctrl-C, and would pass that on.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, cwd=folder.path, env=folder.machine.env, **streams)
    signal.signal(signal.SIGINT, inherited)
    os.close(terminal)

    def shown():
        assert select.select([keyboard], [], [], PATIENCE_SECONDS)[0], screen
        try:
            return os.read(keyboard, 4096).decode()
        except OSError:  # how Linux says that the command has ended
            return ""

    screen, seen = "", 0
    try:
        for question, answer in exchanges:
            while question not in screen[seen:]:
                more = shown()
                assert more, screen
                screen += more
            seen = screen.index(question, seen) + len(question)
            if answer is INTERRUPT:
                process.send_signal(signal.SIGINT)
            else:
                os.write(keyboard, answer.encode())
        while more := shown():
            screen += more
        return process.wait(PATIENCE_SECONDS), screen
    finally:
        process.kill()
        os.close(keyboard)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_the_guided_start_on_a_terminal(machine, shop):
    machine.folder(".claude")
    shop.write(".cursor/rules/money.mdc", RULE)
    api = machine.folder("my api")
    status, screen = converse(
        shop,
        [
            ("keep its data?", f"{shop.path}\n"),
            ("is not empty", "~/vault\n"),
            (f"project in {shop.path}?", "\n"),
            ("Another project", "~/nowhere\n"),
            ("is not a folder", f"'{api.path}' \n"),
            ("Another project", "\n"),
            ("rule files", "\n"),
            ("past conversations", "\n"),
            ("Scan their code", "\n"),
            ("Index their documents", "\n"),
            ("every session?", "\n"),
            ("Connect Claude Code?", "\n"),
            ("without asking", "n\n"),
        ],
    )
    assert status == 0, screen
    assert "Claude Code is connected" in screen
    assert "5433" in screen.partition("$ margent query")[2]
    assert os.listdir(machine.data) == ["moved-to"]
    assert "permissions" not in json.loads((machine.home / ".claude/settings.json").read_text())
    assert {p["name"] for p in shop.json("projects", "--all")["projects"]} == {"shop", "my api"}
    assert [memory["kind"] for memory in shop.json("list")["memories"]] == ["rule"]

    status, screen = converse(shop, [], "--yes")
    assert (status, "1 unchanged" in screen) == (0, True)


@pytest.mark.parametrize("leaving", [END_OF_INPUT, INTERRUPT])
def test_leaving_at_the_last_question_changes_nothing(machine, shop, leaving):
    before = contents(machine.home)
    flags = ["--data", "~/vault", "--project", ".", "--import", "rules"]
    status, screen = converse(shop, [("every session? [y/N]:", leaving)], *flags)
    assert (status, "Nothing was changed" in screen) == (3, True)
    assert contents(machine.home) == before


def test_an_empty_start_proves_an_answer_and_leaves_no_memory_or_gap(machine, shop):
    machine.folder(".claude")
    result = shop.json("init")
    assert (result["proof"]["answer"]["value"], result["proof"]["scratch"]) == ("5433", True)
    assert result["hosts"] == {"Claude Code": "unconnected"}
    assert shop.json("list")["total"] == 0
    assert shop.json("gaps")["gaps"] == []
    assert not os.listdir(machine.home / ".claude")


def test_it_ends_with_what_the_history_taught(shop):
    for day in ("2026-03-02", "2026-03-03"):
        past = Transcript(shop, start=day).user("Always use pnpm, not npm.")
        past.tool("Bash", "Exit code 1\nunknown flag: --stat", command="gh pr diff 7 --stat")
        past.records[-1]["message"]["content"][0]["is_error"] = True
        past.tool("Bash", "a.py", command="gh pr diff 7 --name-only")
        past.assistant("The review found one unused import.").write()

    text = shop.text("init")

    for part in ("--name-only", "suggestions accept", "Always use pnpm", "one unused import"):
        assert part in text
    assert shop.json("init")["learnt"][0]["brief"] == shop.hook("SessionStart").context


def test_a_second_run_respects_what_the_user_did_and_logs_no_gap(machine, shop):
    assert shop.json("init", "--starter-lessons")["starter_lessons"] == len(STARTER_LESSONS)
    shop.text("forget", shop.json("list")["memories"][0]["id"])
    shop.add("deploy day", "Monday")
    shop.add("deploy day", "Friday", "--kind", "decision")  # so asking for it is refused
    secret = machine.folder("secret")
    shop.text("projects", "ignore", secret.path)

    done = shop.run(
        "init", "--starter-lessons", "--project", secret.path, "--project", ".", "--json"
    )
    result = json.loads(done.stdout)
    assert (done.status, result["starter_lessons"]) == (1, 0)
    assert "is ignored" in result["problems"][0]
    assert [project["dir"] for project in result["projects"]] == [str(shop.path)]
    assert result["proof"]["answer"]["kind"] == "lesson"
    assert shop.json("gaps")["total"] == 0


def test_moved_data_is_found_by_every_caller_and_can_move_back(machine, shop):
    vault = machine.home / "my vault"
    shop.rule("money", "Use integer cents", "--path", "pay/**")
    shop.text("config", "set", "hint_budget_chars", "400")
    shop.text("install")

    assert shop.json("init", "--data", vault)["hosts"] == {"Claude Code": "connected"}
    assert os.listdir(machine.data) == ["moved-to"]
    assert shop.json("service", "status")["data"] == str(vault)
    assert "integer cents" in shop.edit("pay/tax.py").context
    call = {"name": "query", "arguments": {"text": "money"}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    assert "integer cents" in machine.execute([BIN / "margent-mcp"], shop.path, line + "\n").stdout

    # As a hook's does, that looked for the folder just before the move.
    late = machine.execute([BIN / "python", "-m", "margent_daemon", machine.data])
    assert (late.status, len(machine.daemons())) == (0, 1)

    assert shop.json("init", "--data", machine.data)["proof"]["question"] == "money"
    assert os.listdir(vault) == ["moved-to"]
    assert shop.json("config", "get", "hint_budget_chars")["value"] == 400


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--data", "~/other"], "would hide"),
        (["--data", "~/.margent/inner"], "one inside the other"),
        (["--data", "~/other/registry.db/x"], "is not a folder"),
        (["--data", "~/vault", "--import", "ruls"], "takes rules, chats, code, docs or only none"),
        (["--data", "~/vault", "--project", "~"], "is no project"),
    ],
)
def test_a_bad_flag_changes_nothing(machine, flags, cause):
    home = machine.folder(machine.home)
    home.write(".margent/shop/margent.db")
    home.write("other/registry.db")
    before = contents(machine.home)
    assert cause in home.error("init", *flags)
    assert contents(machine.home) == before


@pytest.fixture
def old(machine, monkeypatch):
    monkeypatch.setenv("MARGENT_DATA_DIR", str(machine.data))
    data = machine.folder(machine.data)
    for name in ("daemon.lock", "registry.db", "registry.db-wal", "install.json"):
        data.write(name, "" if name == "daemon.lock" else "old")
    return data


@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_copy_that_is_cut_short_is_undone(machine, old, monkeypatch, mishap):
    old.write("shop/margent.db", "memories")
    before = contents(machine.home)

    def copy(file, to):
        shutil.copyfile(file, to)
        if file.name == "margent.db":
            raise mishap

    monkeypatch.setattr(shutil, "copy2", copy)
    with pytest.raises((KeyboardInterrupt, MargentError)):
        data_folder.move(old.path, machine.home / "vault")
    assert contents(machine.home) == before


def test_a_folder_in_use_keeps_its_own_registry(machine, old):
    new = machine.folder("restored").write("registry.db", "restored").parent
    data_folder.move(old.path, new)
    assert contents(new) == {"registry.db": b"restored", "install.json": b"old"}


def test_offline_it_goes_on_without_the_model(machine, shop):
    del machine.env["MARGENT_MODELS_DIR"]
    done = shop.run("init", "--yes")
    assert done.status == 0
    assert "words alone until you run `margent embed`" in done.stdout and "5433" in done.stdout
