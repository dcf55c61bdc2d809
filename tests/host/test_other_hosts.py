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
model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
"""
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
    assert "5433" not in said and "whole cents" not in said


def test_codex(machine, project):
    codex = program(machine, "codex")
    machine.folder(".codex").write("config.toml", CODEX_SETTINGS)
    project.text("install", "--host", "codex", "--allow-tools")

    def patch(*files):
        added = "".join(f"*** Add File: {name}\n+{line}\n" for name, line in files)
        return "apply_patch", f"*** Begin Patch\n{added}*** End Patch\n"

    calls = [
        ("mcp__margent.query", {"text": "release train"}),
        ("exec_command", {"cmd": "cat billing/tax.md"}),
        patch(("notes.txt", "Hello"), ("src/app.py", "print(1)")),
        patch(("docs/a.md", "Hello")),
        ("exec_command", {"cmd": "git clean -fdx"}),
    ]
    # The first flag stands for the user's review in /hooks, which needs a terminal.
    flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    run = run_host([codex, "exec", *flags, PROMPT], project.path, machine.env, calls)
    check_session(project, run)
    check_transcript(project)
    calls = [("exec_command", {"cmd": command}) for command in COMMANDS]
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
    env = machine.env | {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    command = [gemini, "--model", "gemini-2.5-pro", "--yolo", "--prompt", PROMPT]
    check_session(project, run_host(command, project.path, env, calls))
    check_transcript(project)
    calls = [("run_shell_command", {"command": line}) for line in COMMANDS]
    check_outcomes(project, run_host(command, project.path, env, calls))


def test_opencode(machine, project):
    opencode = program(machine, "opencode")
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}}
    settings = {"model": "scripted/m", "provider": {"scripted": provider | {"models": {"m": {}}}}}
    machine.folder(".config/opencode").write("opencode.json", json.dumps(settings))
    project.text("install", "--host", "opencode")
    calls = [
        ("margent_query", {"text": "release train"}),
        ("read", {"filePath": "billing/tax.md"}),
        ("write", {"filePath": "src/app.py", "content": "print(1)\n"}),
        ("write", {"filePath": "docs/a.md", "content": "Hello\n"}),
        ("bash", {"command": "git clean -fdx", "description": "Clean"}),
    ]
    env = machine.env | {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    check_session(project, run_host([opencode, "run", PROMPT], project.path, env, calls))
    calls = [("bash", {"command": command, "description": "Look"}) for command in COMMANDS]
    check_outcomes(project, run_host([opencode, "run", PROMPT], project.path, env, calls))
