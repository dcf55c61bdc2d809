"""Sessions in the real Copilot CLI, after `margent install`."""

import json

import pytest

from harness import BIN, eventually
from host.other_hosts import URL, run_host
from host.test_other_hosts import (
    COMMANDS,
    PROMPT,
    check_outcomes,
    check_session,
    check_transcript,
    program,
    project,  # noqa: F401 - a fixture
)

OFFLINE = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1"}
GPT = {"COPILOT_MODEL": "gpt-5.5", "COPILOT_PROVIDER_WIRE_API": "responses"}


@pytest.fixture
def copilot(machine, project):  # noqa: F811
    """Returns a function that runs one session. VS Code is connected too."""
    found = program(machine, "copilot")
    project.text("install", "--host", "copilot,vscode")

    def run_session(calls, *flags, prompt=PROMPT, model=None):
        env = machine.env | OFFLINE | (model or {"COPILOT_MODEL": "claude-sonnet-4.6"})
        return run_host([found, *flags, "--allow-all", "-p", prompt], project.path, env, calls)

    run_session.project = project
    return run_session


def bash(command):
    return "bash", {"command": command, "description": "Run it"}


def test_a_session_its_conversation_and_its_place_after_a_compaction(copilot):
    shop = copilot.project
    shop.rule("deploys", "Never deploy on Fridays")
    shop.write("CLAUDE.md", "Always squash commits.\n")
    shop.text("rules", "import", ".")
    shop.at("docs")
    calls = [
        ("margent-query", {"text": "release train"}),
        ("view", {"path": f"{shop.path}/billing/tax.md"}),
        ("create", {"path": f"{shop.path}/src/app.py", "file_text": "print(1)\n"}),
        ("create", {"path": f"{shop.path}/docs/a.md", "file_text": "Hello\n"}),
        bash("git clean -fdx"),
    ]
    check_session(shop, run := copilot(calls))
    assert run[2][0].count("Fridays") == run[2][0].count("Always squash") == 1
    check_transcript(shop)
    assert PROMPT in shop.text("recall", "staging", "--file", "docs/a.md")

    copilot([], "--continue", prompt="/compact")
    check_outcomes(shop, run := copilot([*map(bash, COMMANDS)], "--continue", prompt="Go on"))
    assert run[2][-1].count("saved before compaction") == run[2][-1].count("Fridays") == 1


def test_a_patch_is_judged_and_kept_and_tools_still_run_without_the_hook(machine, copilot):
    def patch(name, line):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\n"

    shop = copilot.project
    run = copilot([patch("src/app.py", "print(1)"), patch("docs/a.md", "Hello")], model=GPT)
    assert "is forbidden" in run[2][1] and not (shop.path / "src/app.py").exists()
    assert (shop.path / "docs/a.md").read_text() == "Hello\n"
    eventually(lambda: PROMPT in shop.run("recall", "staging", "--file", "docs/a.md").stdout)

    hooks = machine.home / ".copilot/hooks/margent.json"
    assert str(BIN) in json.loads(hooks.read_text())["hooks"]["PreToolUse"][0]["command"]
    hooks.write_text(hooks.read_text().replace(str(BIN), str(machine.home / "gone")))
    copilot([bash("touch ran")])
    assert (shop.path / "ran").exists()
