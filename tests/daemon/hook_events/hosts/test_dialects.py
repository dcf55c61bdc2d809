"""Payloads as each host's documentation gives them. tests/host has the real CLIs."""

import json

import pytest

from harness import ClockedMachine
from margent_daemon.hook_events.hosts import translator

BANNED = "print(1)\n"
PATCH = "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+b\n*** Update File: src/app.py\n@@\n"


@pytest.fixture
def project(tmp_path):
    machine = ClockedMachine(tmp_path)
    project = machine.repository("shop")
    project.write("src/app.py", "x = 1\n")
    project.rule("logging", "Use the logger", "--path", "src/**", "--forbid", r"print\(")
    yield project
    machine.shut_down()


def answer(project, host, event, tool="", given=None, **fields):
    payload = {"hook_event_name": event, "session_id": "1", "cwd": str(project.path)}
    payload |= {"tool_name": tool, "tool_input": given or {}, **fields}
    sent = json.dumps({name: value for name, value in payload.items() if value}).encode()
    done = project.machine.margent_hook(sent, env={"MARGENT_HOST": host} if host else {})
    return json.loads(done.stdout or "{}")


def decision(output):
    specific = output.get("hookSpecificOutput", {})
    return output.get("decision") or output.get("permission") or specific.get("permissionDecision")


@pytest.mark.parametrize(
    ("host", "event", "tool", "given"),
    [
        ("codex", "PreToolUse", "apply_patch", {"command": f"{PATCH} x = 1\n+{BANNED}"}),
        ("codex", "PreToolUse", "Bash", {"command": f"apply_patch <<E\n{PATCH}+{BANNED}E"}),
        ("gemini", "BeforeTool", "replace", {"file_path": "src/app.py", "new_string": BANNED}),
        ("cursor", "preToolUse", "Write", {"path": "src/app.py", "contents": BANNED}),
        ("vscode", "PreToolUse", "create_file", {"filePath": "src/b.py", "content": BANNED}),
        (
            "vscode",
            "PreToolUse",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a"}, {"filePath": "src/b.py", "newString": BANNED}]},
        ),
        ("copilot", "PreToolUse", "Write", {"path": "src/b.py", "file_text": BANNED}),
        (
            "copilot",
            "PreToolUse",
            "Edit",
            {"path": "src/app.py", "old_str": "x", "new_str": BANNED},
        ),
        ("copilot", "PreToolUse", "Edit", f"{PATCH} x = 1\n+{BANNED}"),
        ("opencode", "PreToolUse", "edit", {"filePath": "src/app.py", "newString": BANNED}),
    ],
)
def test_a_ban_holds_for_each_hosts_editing_tools(project, host, event, tool, given):
    output = answer(project, host, event, tool, given)
    assert decision(output) == "deny" and "Use the logger" in json.dumps(output)


def test_a_patch_that_only_keeps_banned_text_passes(project):
    project.write("src/app.py", BANNED)
    patch = {"command": f"{PATCH} {BANNED}+y = 2\n"}
    assert not decision(answer(project, "codex", "PreToolUse", "apply_patch", patch))


@pytest.mark.parametrize(
    ("host", "event", "tool", "expected"),
    [
        ("vscode", "PreToolUse", "run_in_terminal", "ask"),
        ("codex", "PreToolUse", "Bash", "deny"),
        ("gemini", "BeforeTool", "run_shell_command", "deny"),
        ("cursor", "preToolUse", "Shell", "deny"),
    ],
)
def test_a_question_is_a_denial_where_it_cannot_be_asked(project, host, event, tool, expected):
    output = answer(project, host, event, tool, {"command": "git clean -fdx"})
    assert decision(output) == expected
    assert ("Tell the user" in json.dumps(output)) == (expected == "deny")


def test_cursor_is_told_after_the_call_and_once(project):
    cursor = {"cwd": None, "session_id": None, "conversation_id": "c"}
    cursor["workspace_roots"] = [str(project.path)]
    edit = ("Write", {"file_path": "src/app.py", "content": "y = 2"})
    assert answer(project, "cursor", "preToolUse", *edit, **cursor) == {}
    told = answer(project, "cursor", "postToolUse", *edit, **cursor)
    assert told["additional_context"].count("Use the logger") == 1
    assert answer(project, "cursor", "postToolUse", *edit, **cursor) == {}


@pytest.mark.parametrize("marks", [1, 2])
def test_cursor_on_windows_is_heard_through_byte_order_marks_and_without_roots(project, marks):
    payload = {"hook_event_name": "preToolUse", "conversation_id": "c", "workspace_roots": []}
    given = {"path": str(project.path / "src/app.py"), "contents": BANNED}
    sent = "\ufeff" * marks + json.dumps(payload | {"tool_name": "Write", "tool_input": given})
    done = project.machine.margent_hook(sent.encode(), env={"MARGENT_HOST": "cursor"})
    assert decision(json.loads(done.stdout)) == "deny"


@pytest.mark.parametrize(
    ("roots", "folder"), [(["/c:/work/shop"], "c:/work/shop"), (["/w/c:/a"], "/w/c:/a"), ([], "/p")]
)
def test_cursors_root_is_a_path_of_its_system(roots, folder):
    payload = json.dumps({"hook_event_name": "stop", "cwd": "", "workspace_roots": roots})
    variables = {"MARGENT_HOST": "cursor", "CLAUDE_PROJECT_DIR": "/p"}
    assert translator.hear(payload.encode(), variables).event.cwd == folder


def test_editors_get_hints_where_each_reads_them(project):
    project.add("staging database port", "5433")
    prompt = "Which port does the staging database use?"
    cursor = answer(project, "cursor", "beforeSubmitPrompt", prompt=prompt)
    assert cursor["continue"] and "5433" in cursor["additional_context"]
    vscode = answer(project, "copilot", "UserPromptSubmit", prompt=prompt, session_id="2")
    assert "5433" in vscode["hookSpecificOutput"]["additionalContext"]


def test_copilots_subagent_is_briefed_and_its_task_is_no_prompt(project):
    project.rule("deploys", "Never deploy on Fridays")
    project.add("staging database port", "5433")
    child = {"agent_id": "2", "parent_agent_id": "1"}
    assert "Fridays" in answer(project, "copilot", "", agentName="x", **child)["additionalContext"]
    task = {"session_id": "2", "prompt": "Which port does the staging database use?"}
    assert answer(project, "copilot", "UserPromptSubmit", **task, **child) == {}


def test_a_borrowed_claude_code_hook_is_silent_once_the_host_has_its_own(project):
    write = ("PreToolUse", "create_file", {"filePath": "src/b.py", "content": BANNED})
    assert decision(answer(project, None, *write, timestamp="2026")) == "deny"
    project.machine.folder(".copilot/hooks").write("margent.json", '"MARGENT_HOST=vscode hook"')
    assert answer(project, None, *write, timestamp="2026") == {}
    assert decision(answer(project, "vscode", *write, timestamp="2026")) == "deny"


def test_a_host_gets_the_rule_files_that_it_does_not_load(project):
    project.write("CLAUDE.md", "Never deploy on Fridays.\n")
    project.write("AGENTS.md", "Always squash commits.\n")
    project.text("rules", "import", ".")
    brief = json.dumps(answer(project, "codex", "SessionStart", source="startup"))
    assert "Fridays" in brief and "squash" not in brief


@pytest.mark.parametrize("payload", [b"", b"[]", b"{}", b'{"hook_event_name": 1}'])
def test_what_is_no_payload_gets_silence(project, payload):
    assert project.machine.margent_hook(payload, env={"MARGENT_HOST": "cursor"}) == (0, "", "")


def test_a_pitfall_that_copilot_met_is_told_to_cursor_when_it_fails(project):
    wrong, error = {"command": "tool list --long"}, "unknown flag: --long"
    for session in ("1", "2"):
        for given, output, code in [(wrong, error, 2), ({"command": "tool list --wide"}, "ok", 0)]:
            project.machine.now += 5
            result = {
                "text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code {code}>"
            }
            answer(
                project,
                "copilot",
                "PostToolUse",
                "Bash",
                given,
                tool_result=result,
                session_id=session,
            )
    failure = {"failure_type": "error", "error_message": error, "session_id": "3"}
    answer(project, "cursor", "postToolUseFailure", "Shell", wrong, **failure)
    told = answer(project, "cursor", "postToolUse", "Read", {"path": "a"}, session_id="3")
    assert "`tool list --wide` worked" in told["additional_context"]
