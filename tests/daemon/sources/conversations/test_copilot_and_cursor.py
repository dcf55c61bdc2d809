"""Transcripts as Copilot CLI and VS Code write them, and as others describe Cursor's."""

import json
import re

import pytest

from harness import ClockedMachine, eventually

NOTES = '\n\nTool "view" succeeded. Additional guidance from postToolUse hooks:\nWhole cents'
PATCH = "*** Begin Patch\n*** Add File: src/tax.py\n+RATE = 20\n*** End Patch\n"


@pytest.fixture
def project(tmp_path):
    machine = ClockedMachine(tmp_path)
    yield machine.repository("my-shop.v2")
    machine.shut_down()


def write(project, name, records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return project.machine.folder(project.machine.home).write(name, lines)


def events(*told):
    return [
        {"type": kind, "data": data, "id": f"e{n}", "timestamp": f"2026-03-02T09:00:{n:02}Z"}
        for n, (kind, data) in enumerate(told)
    ]


def tool(name, arguments, **result):
    request = {"toolCallId": name, "name": name, "arguments": arguments}
    return [
        ("assistant.message", {"content": "", "toolRequests": [request]}),
        ("tool.execution_complete", {"toolCallId": name, **result}),
    ]


def said(project):
    rows = project.json("chat", "list", "--full")["rows"]
    return sorted((row["kind"], row["text"]) for row in rows)


def test_copilots_conversation_is_kept_without_what_was_injected(project):
    readme = str(project.write("notes.md", "A fifth.\n"))
    refusal = "Denied by user: rash. The user provided the following feedback: No"
    records = events(
        ("session.start", {"sessionId": "s1", "context": {"cwd": str(project.path)}}),
        ("user.message", {"content": "Add the tax", "transformedContent": "Whole cents"}),
        ("user.message", {"content": "A skill's text", "source": "skill-tax"}),
        *tool("margent-query", {"text": "tax"}),
        *tool("view", {"path": readme}, success=True, result={"content": "A fifth.\n" + NOTES}),
        *tool("apply_patch", PATCH),
        *tool("bash", {"command": "git clean -fdx"}, error={"message": refusal}),
        ("session.compaction_complete", {"summaryContent": "Tax was added"}),
    )
    write(project, ".copilot/session-state/s1/events.jsonl", records)
    project.text("index-chat")
    kept = said(project)
    assert [text for kind, text in kept if kind == "human"] == ["Add the tax", "No"]
    assert ("compaction", "Tax was added") in kept
    assert "Whole cents" not in str(kept) and "margent-query" not in str(kept)
    assert "Add the tax" in project.text("recall", "tax", "--file", "src/tax.py")


def test_vscode_keeps_its_conversation_and_gets_its_place_back_once(project):
    edits = json.dumps({"replacements": [{"filePath": str(project.path / "src/tax.py")}]})
    records = events(
        ("session.start", {"sessionId": "s1", "vscodeVersion": "1.130"}),
        ("user.message", {"content": "Add the tax to every invoice"}),
        *tool("multi_replace_string_in_file", edits),
    )
    transcript = write(project, "storage/transcripts/s1.jsonl", records)

    def hook(event, **fields):
        fields |= {"hook_event_name": event, "session_id": "s1", "cwd": str(project.path)}
        payload = json.dumps(fields | {"transcript_path": str(transcript)}).encode()
        return project.machine.margent_hook(payload, env={"MARGENT_HOST": "copilot"}).stdout

    hook("PreCompact")
    told = hook("PostToolUse", tool_name="list_dir")
    assert "Add the tax to every invoice" in told and "src/tax.py" in told
    assert not hook("PostToolUse", tool_name="list_dir")
    eventually(lambda: ("human", "Add the tax to every invoice") in said(project))


def cursors(project, folder):
    prompt = (
        "<timestamp>Monday, Mar 2, 2026, 1:11 PM (UTC+5:30)</timestamp>\n"
        "<user_query>\nAdd the tax\n</user_query>"
    )
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": f"{folder}/src/tax.py"}}
    records = [
        {"role": "user", "message": {"content": [{"type": "text", "text": prompt}]}},
        {"role": "assistant", "message": {"content": ["Adding it.\n\n[REDACTED]", edit]}},
        {"type": "turn_ended", "status": "success"},
    ]
    slug = re.sub("[^A-Za-z0-9]+", "-", str(folder)).strip("-")
    return write(project, f".cursor/projects/{slug}/agent-transcripts/c1/c1.jsonl", records)


def test_cursors_conversation_goes_to_its_project_with_its_time(project):
    transcript = cursors(project, project.path)
    home = project.machine.folder(project.machine.home)
    assert home.json("index-chat")["messages"] == 3
    assert said(project)[:2] == [("assistant", "Adding it."), ("human", "Add the tax")]
    assert "2026-03-02T07:41" in project.text("chat", "list", "--json")
    assert "Add the tax" in project.text("recall", "tax", "--file", "src/tax.py")
    transcript.write_text(transcript.read_text().replace("success", "successful") * 2)
    assert home.json("index-chat")["messages"] == 3


def test_cursors_conversation_is_left_if_its_folder_is_in_doubt(project):
    project.machine.folder("my/shop/v2")
    cursors(project, project.path)
    assert project.machine.folder(project.machine.home).json("index-chat")["messages"] == 0
