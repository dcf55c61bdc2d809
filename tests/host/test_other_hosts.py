"""One session in each real CLI, after `margent install`."""

import json
import os
import shutil

import pytest

from harness import REPOSITORY, eventually
from host.other_hosts import REPLY, URL, run_host

PROMPT = "Which port does the staging database use?"
COMMANDS = ("git status --nope", "git status --short")
CODEX_SETTINGS = f"""\
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
"""
PLACE = "saved before compaction"
GEMINI_VARIABLES = {
    "GEMINI_API_KEY": "dummy",
    "GOOGLE_GEMINI_BASE_URL": URL,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
}
GEMINI_SETTINGS = """\
{
  // No login is needed.
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}
"""


def program(machine, name):
    """Skips where it cannot run, and says why."""
    if not (found := shutil.which(name, path=REPOSITORY / ".hosts/node_modules/.bin")):
        pytest.skip(f"{name} is not installed in .hosts; docs/hosts.md says how it gets there")
    if not (node := shutil.which("node")):
        pytest.skip(f"{name} needs Node.js")
    machine.env["PATH"] += os.pathsep + os.path.dirname(node)
    try:
        run_host(["true"], machine.home, machine.env)
    except (OSError, RuntimeError) as error:
        pytest.skip(f"{name} cannot be kept off the network here: {str(error).splitlines()[-1]}")
    return found


@pytest.fixture
def project(shop):
    shop.write("billing/tax.md", "The rate is a fifth.\n")
    shop.add("staging database port", "5433")
    shop.add("release train", "Leaves on Thursdays")
    shop.rule("money", "Amounts are whole cents", "--path", "billing/**")
    shop.rule("logging", "Use the logger", "--path", "src/**", "--forbid", r"print\(")
    shop.rule("prose", "Write short sentences", "--path", "docs/**")
    return shop


def check_session(project, run):
    """All make the same five calls: look up, read, break a ban, write, and do something rash."""
    status, output, requests = run
    assert (status, len(requests)) == (0, 6), output
    for turn, news in enumerate(
        ["5433", "Leaves on Thursdays", "whole cents", "is forbidden", "short sentences", "guard"]
    ):
        before = requests[turn - 1].count(news) if turn else 0
        assert requests[turn].count(news) > before, (news, requests[turn][-1500:])
    assert requests[-1].count("whole cents") == 1
    assert not (project.path / "src/app.py").exists()
    assert (project.path / "docs/a.md").read_text() == "Hello\n"
    assert (project.path / "billing/tax.md").exists()


def check_outcomes(project, run):
    """All run the same two commands, of which the first fails."""
    assert run[0] == 0, run[1]

    def known():
        found = project.json("patterns", "--min-count", "1")["commands"]
        return [(p["text"], p["count"], p["works"]) for p in found if p["text"] in COMMANDS]

    eventually(lambda: known() == [(COMMANDS[0], 1, False), (COMMANDS[1], 1, True)])


def check_transcript(project):
    def kept():
        rows = project.json("chat", "list", "--full")["rows"]
        return any(row["text"] == REPLY for row in rows) and rows

    rows = eventually(kept)
    assert [row["text"] for row in rows if row["kind"] == "human"] == [PROMPT]
    assert any(row["kind"] == "tool_call" and "docs/a.md" in row["text"] for row in rows)
    said = json.dumps([row["text"] for row in rows])
    assert '"exec"' not in said and project.json("recall", "staging", "--file", "docs/a.md")["hits"]
    assert "5433" not in said and "whole cents" not in said


def check_timeline(project):
    """The host gives its hooks the ids that it writes in its transcript."""
    turns = project.json("chat", "turns", project.json("why")["session"])["turns"]
    beside = {note["title"]: (note, turn) for turn in turns for note in turn["injections"]}
    for title, file in (("money", "billing/tax.md"), ("prose", "docs/a.md")):
        note, turn = beside[title]
        assert file in turn["text"] and note["tool_use_id"] == turn["call"] is not None


def script(tool, given):
    """A call in Codex's code mode, which its default model uses."""
    return "exec", f"text(await tools.{tool}({json.dumps(given)}))"


def test_codex_briefs_a_subagent_and_restores_the_place(machine, project):
    codex = program(machine, "codex")
    machine.folder(".codex").write("config.toml", CODEX_SETTINGS)
    project.rule("tone", "Never shout")
    project.text("install", "--host", "codex")
    command = [codex, "exec", "--dangerously-bypass-hook-trust"]
    spawn = {"task_name": "look", "message": "Look around", "fork_turns": "none"}
    # Whichever agent gets the second call, the parent is still there when the child starts.
    calls = [("collaboration.spawn_agent", spawn), *[("clock.sleep", {"duration_ms": 2000})] * 2]
    _, output, requests = run_host([*command, PROMPT], project.path, machine.env, calls)
    assert "Never shout" in requests[0], output
    childs = [request for request in requests if PROMPT not in request]
    assert childs and "Never shout" in childs[0], output
    command += ["-c", "model_auto_compact_token_limit=10", PROMPT]
    calls = [script("exec_command", {"cmd": "ls"})]
    _, output, requests = run_host(command, project.path, machine.env, calls)
    assert PLACE in requests[-1] and "Never shout" in requests[-1], output


def test_gemini_in_a_moved_home_restores_the_place_and_tells_a_pitfall(machine, project):
    gemini, home = program(machine, "gemini"), machine.folder("elsewhere")
    machine.env |= {"GEMINI_CLI_HOME": str(home.path)}
    home.write(".gemini/settings.json", GEMINI_SETTINGS)
    project.rule("tone", "Never shout")
    project.text("install", "--host", "gemini")
    command, env = [gemini, "--yolo", "--prompt", PROMPT], machine.env | GEMINI_VARIABLES

    def session(*lines):
        calls = [("run_shell_command", {"command": line}) for line in lines]
        status, output, requests = run_host(command, project.path, env, calls)
        assert status == 0, output
        return requests

    assert "Never shout" in session("ls --dotfiles", "ls --almost-all")[0]
    eventually(lambda: project.json("pitfalls")["total"])
    project.write(".gemini/settings.json", '{"model": {"compressionThreshold": 0.00001}}')
    command += ["--resume", "latest"]  # it compresses only what precedes a prompt
    requests = session("ls --dotfiles")
    assert "`ls --almost-all` worked" in requests[1]
    assert "Some work was done" in requests[0] and PLACE not in requests[0]
    assert "Never shout" in requests[1].partition(PLACE)[2]
    assert project.json("index-chat")["transcripts"]


def test_codex(machine, project):
    codex = program(machine, "codex")
    machine.folder(".codex").write("config.toml", CODEX_SETTINGS)
    project.text("install", "--host", "codex", "--allow-tools")

    def patch(*files):
        added = "".join(f"*** Add File: {name}\n+{line}\n" for name, line in files)
        return script("apply_patch", f"*** Begin Patch\n{added}*** End Patch\n")

    calls = [
        script("mcp__margent__query", {"text": "release train"}),
        script("exec_command", {"cmd": "cat billing/tax.md"}),
        patch(("notes.txt", "Hello"), ("src/app.py", "print(1)")),
        patch(("docs/a.md", "Hello")),
        script("exec_command", {"cmd": "git clean -fdx"}),
    ]
    # The first flag stands for the user's review in /hooks, which needs a terminal.
    flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    flags += ["-c", "mcp_servers.margent.required=true"]  # or the first call may outrun it
    run = run_host([codex, "exec", *flags, PROMPT], project.path, machine.env, calls)
    check_session(project, run)
    check_transcript(project)
    check_timeline(project)
    assert "clamping" not in run[1]
    calls = [script("exec_command", {"cmd": command}) for command in COMMANDS]
    check_outcomes(
        project, run_host([codex, "exec", *flags, PROMPT], project.path, machine.env, calls)
    )


def test_gemini(machine, project):
    gemini = program(machine, "gemini")
    machine.folder(".gemini").write("settings.json", GEMINI_SETTINGS)
    project.text("install", "--host", "gemini", "--allow-tools")
    calls = [
        ("mcp_margent_query", {"text": "release train"}),
        ("read_file", {"file_path": "billing/tax.md"}),
        ("write_file", {"file_path": "src/app.py", "content": "print(1)\n"}),
        ("write_file", {"file_path": "docs/a.md", "content": "Hello\n"}),
        ("run_shell_command", {"command": "git clean -fdx"}),
    ]
    env = machine.env | GEMINI_VARIABLES
    command = [gemini, "--yolo", "--prompt", PROMPT]
    check_session(project, run_host(command, project.path, env, calls))
    check_transcript(project)
    calls = [("run_shell_command", {"command": line}) for line in COMMANDS]
    check_outcomes(project, run_host(command, project.path, env, calls))
