"""Sessions in the real OpenCode 1 and 2, after `margent install`."""

import json
from typing import NamedTuple

import pytest

from harness import REPOSITORY, eventually
from host.other_hosts import FILLER, REPLY, URL, run_host
from host.real_host import Call
from host.test_other_hosts import COMMANDS, PROMPT, check_session, check_timeline, project

__all__ = ["project"]


class Version(NamedTuple):
    folder: str
    flags: tuple[str, ...]
    path: str  # the field of a file
    shell: str
    query: tuple[str, dict[str, str]]
    subagent: tuple[str, dict[str, str]]


HEADINGS = ("Objective", "Requirements", "Decisions", "Work State", "Next Move", "Relevant Files")
SUMMARY = "".join(f"## {heading}\n- None\n" for heading in HEADINGS)
TASK = {"description": "Look", "prompt": "Read about the tax"}
FIRST = Version(
    "opencode1",
    (),
    "filePath",
    "bash",
    ("margent_query", {"text": "release train"}),
    ("task", TASK | {"subagent_type": "general"}),
)
SECOND = Version(
    "opencode2",
    ("--standalone",),
    "path",
    "shell",
    ("execute", {"code": 'return await tools.margent.query({text: "release train"})'}),
    ("subagent", TASK | {"agent": "general"}),
)
both_versions = pytest.mark.parametrize("version", [FIRST, SECOND], ids=["1", "2"])


@pytest.fixture
def opencode(machine, project, version):
    """`opencode(calls, *flags)` runs one turn. Skips where it cannot run, and says why."""
    program = REPOSITORY / ".hosts" / version.folder / "node_modules/.bin/opencode"
    if not program.exists():
        pytest.skip(f"{version.folder} is not installed; scripts/test fetches it if npm is there")
    try:
        run_host(["true"], machine.home, machine.env)
    except (OSError, RuntimeError) as error:
        pytest.skip(f"OpenCode cannot be kept off the network here: {str(error).splitlines()[-1]}")
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}}
    provider["models"] = {"m": {"limit": {"context": 200_000, "output": 8_000}}}
    settings = {"model": "scripted/m", "provider": {"scripted": provider}}
    machine.folder(".config/opencode").write("opencode.json", json.dumps(settings))
    project.text("install", "--host", "opencode")
    env = machine.env | {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def run_turn(calls):
        command = [program, "run", *version.flags, *PROMPT.split()]
        return run_host(command, project.path, env, calls)

    return run_turn


@both_versions
def test_a_session_is_briefed_guarded_and_kept(opencode, project, version):
    calls = [
        version.query,
        ("read", {version.path: "billing/tax.md"}),
        ("write", {version.path: "src/app.py", "content": "print(1)\n"}),
        ("write", {version.path: "docs/a.md", "content": "Hello\n"}),
        (version.shell, {"command": "git clean -fdx"}),
    ]
    check_session(project, opencode(calls))

    def kept():
        rows = project.json("chat", "list", "--full")["rows"]
        return any(row["text"] == REPLY for row in rows) and rows

    rows = eventually(kept)
    assert [row["text"] for row in rows if row["kind"] == "human"] == [PROMPT]
    said = json.dumps([row["text"] for row in rows])
    assert "5433" not in said and "whole cents" not in said
    assert PROMPT in project.text("recall", "staging database", "--file", "docs/a.md")
    check_timeline(project)


@both_versions
def test_a_pitfall_of_claude_code_is_told_a_subagent_kept_and_the_place_restored(
    claude, opencode, project, version
):
    mended = [Call("Bash", {"command": line}) for line in ("ls --dotfiles", "ls --almost-all")]
    claude(project, "List the files.", mended, args=["--allowedTools", "Bash"])
    eventually(lambda: project.json("pitfalls")["total"])

    commands = [(version.shell, {"command": line}) for line in ("ls --dotfiles", *COMMANDS)]
    read = ("read", {version.path: "billing/tax.md"})
    summary = [SUMMARY] if version is SECOND else []  # version 1 asks for it without tools
    fill, look = ((version.shell, {"command": line}) for line in (FILLER, "ls"))
    compaction = [fill, *summary, look]
    project.rule("tone", "Never shout")
    status, output, requests = opencode([*commands, version.subagent, read, REPLY, *compaction])
    assert status == 0, output
    cure = "`ls --almost-all` worked"
    assert cure not in requests[0] and cure in requests[1]
    assert "Never shout" in requests[0]
    assert PROMPT not in requests[5] and "Never shout" in requests[5]  # the subagent's
    assert "whole cents" in requests[5]
    restored = requests[-1].partition("saved before compaction")[2]
    assert PROMPT in restored and "Never shout" in restored, output

    def of_subagent():
        rows = project.json("chat", "list", "--full")["rows"]
        return {row["text"] for row in rows if row["kind"] == "sidechain"}

    eventually(lambda: of_subagent() >= {"billing/tax.md", REPLY})
    found = project.json("patterns", "--min-count", "1")["commands"]
    known = [(p["text"], p["count"], p["works"]) for p in found if p["text"] in COMMANDS]
    assert known == [(COMMANDS[0], 1, False), (COMMANDS[1], 1, True)]
