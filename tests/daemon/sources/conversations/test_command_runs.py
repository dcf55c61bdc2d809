"""How commands ended: from transcripts and hooks, and through a conversation's life."""

import json

import pytest

from margent_daemon.sources.conversations import command_runs
from margent_daemon.sources.conversations.readers import commands
from margent_daemon.sources.conversations.readers.outcomes import Ending
from margent_daemon.sources.conversations.use_counts import JOB
from margent_daemon.text.clock import timestamp
from margent_protocol.wire import HOST_VARIABLE
from released import downgrade
from transcripts import Transcript

AT = "2026-03-02T09:00:00.000Z"
ERROR = "ls: unrecognized option '--walrus'"
FAILED, WORKED = ("ls -w", True, ERROR), ("ls", False, None)
FROM_GEMINI = "<untrusted_context>\nOutput: {}\nProcess Group PGID: 9\n</untrusted_context>"


def stored(folder, columns="command, has_failed, error"):
    core = folder.machine.core
    core.jobs.wait_for(JOB, 30)
    if not core.stores.find(instance := folder.path.name):
        return []
    with core.stores.open(instance).reading() as db:
        return list(db.execute(f"SELECT {columns} FROM chat_commands ORDER BY at, n"))


def fail(chat, command="ls -w", output=ERROR):
    chat.tool("Bash", f"Exit code 2\n{output}", command=command)
    chat.records[-1]["message"]["content"][0]["is_error"] = True
    return chat


def bash(command, id_, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id_, **fields}


def index(folder, *records):
    text = "".join(json.dumps(record) + "\n" for record in records)
    folder.json("index-chat", "--from", folder.write("../chats/one.jsonl", text))


def is_on_disk(folder, text):
    files = (file for file in folder.machine.data.rglob("*") if file.is_file())
    return any(text.encode() in file.read_bytes() for file in files)


def test_a_transcript_gives_each_finished_command(lab):
    chat = fail(Transcript(lab).user("List it")).reject("No", command="rm -r x")
    fail(chat, "sleep 9", "").records[-1]["toolUseResult"] = {"interrupted": True}
    fail(chat, "ls /etc").records[-1]["message"]["content"][0]["content"] = "ls was blocked."
    chat.records[-1]["version"] = "2.1.358"
    chat.tool("Edit", file_path="a.py").tool("Bash", ERROR, command="ls --walrus | head")
    chat.fields |= {"cwd": str(lab.write("web/a").parent), "isSidechain": True, "agentId": "a1"}
    chat.tool("Bash", "Exit code 1", command="cat <<EOF\nBody\nEOF").index()
    assert stored(lab, "command, has_failed, error, is_after_edit, folder, agent") == [
        (*FAILED, False, "", None),
        ("ls --walrus | head", False, ERROR, True, "", None),
        ("cat <<EOF", False, None, False, "web", "a1"),
    ]


def test_a_read_between_a_command_and_its_result_loses_nothing(lab):
    chat = fail(Transcript(lab).user("List it"))
    result = chat.records.pop()
    chat.index()
    chat.records.append(result)
    chat.index()
    assert stored(lab) == [FAILED]


def test_a_forks_copies_are_not_run_again(lab):
    (chat := fail(Transcript(lab, "a").user("List it"))).index()
    fork = Transcript(lab, "b", "2026-03-03T09:00:00")
    fork.records = [record | {"sessionId": "b"} for record in chat.records]
    fork.tool("Bash", command="ls").index()
    assert stored(lab, "session_id, command") == [("a", "ls -w"), ("b", "ls")]


@pytest.mark.parametrize(
    "output",
    [
        f"Chunk ID: a\nWall time: 0 seconds\nProcess exited with code 2\nOutput:\n{ERROR}\n",
        f"Exit code: 2\nWall time: 0 seconds\nOutput:\n{ERROR}\n",
        json.dumps({"output": ERROR, "metadata": {"exit_code": 2}}),
    ],
)
def test_codex_rollouts(lab, output):
    def call(id_, command, result):
        given = json.dumps({"cmd": command})
        yield {"type": "function_call", "name": "exec_command", "call_id": id_, "arguments": given}
        yield {"type": "function_call_output", "call_id": id_, "output": result}

    items = [*call("1", "ls -w", output), *call("2", "top", "Process running with session ID 4")]
    ran = {"type": "CommandExecution", "id": "3", "command": ["sh", "-lc", "ls"], "exit_code": 0}
    records = [
        ("session_meta", {"id": "s", "cwd": str(lab.path)}),
        *(("response_item", item) for item in items),
        ("event_msg", {"type": "item_completed", "item": ran}),
    ]
    index(lab, *({"timestamp": AT, "type": kind, "payload": item} for kind, item in records))
    assert stored(lab) == [FAILED, WORKED]


def test_geminis_transcript_takes_the_place_of_its_hooks_which_have_no_ids(clocked, lab):
    output, given = FROM_GEMINI.format(f"{ERROR}\nExit Code: 2"), {"command": "ls -w"}
    told = {"tool_input": given, "tool_response": {"llmContent": output}}
    lab.hook("AfterTool", "s", {HOST_VARIABLE: "gemini"}, tool_name="run_shell_command", **told)
    assert stored(lab) == [FAILED]
    result = [{"functionResponse": {"response": {"output": output}}}]
    made = {"id": "c1", "name": "run_shell_command", "args": given, "result": result}
    said = {
        "id": "m1",
        "timestamp": timestamp(clocked.now - 1),
        "type": "gemini",
        "toolCalls": [made],
    }
    index(lab, {"sessionId": "s", "projectHash": "h"}, said, said)
    lab.hook("AfterTool", "s", {HOST_VARIABLE: "gemini"}, tool_name="run_shell_command", **told)
    assert stored(lab, "call, command, has_failed, error") == [("c1", *FAILED)]


def test_hooks_and_the_transcript_meet_in_one_row(lab):
    chat = fail(Transcript(lab, "s").user("List it"))
    id_ = chat.records[-1]["message"]["content"][0]["tool_use_id"]
    lab.hook("PostToolUseFailure", "s", **bash("ls -w", id_, error=f"Exit code 2\n{ERROR}"))
    lab.hook("PostToolUseFailure", "s", **bash("top", "2", error="Stopped", is_interrupt=True))
    batch = [
        bash("ls -w", id_, tool_response=f"Exit code 2\n{ERROR}"),
        bash("rm -r x", "3", tool_response="A refusal, in any words"),
        {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "tool_use_id": "4"},
        bash("ls", "5", tool_response="a.py"),
    ]
    lab.hook("PostToolUse", "s", **bash("ls", "5", tool_response={"stdout": "a.py\n" * 500_000}))
    lab.hook("PostToolBatch", "s", tool_calls=batch)
    expected = [(*FAILED, False), (*WORKED, True)]
    assert stored(lab, "command, has_failed, error, is_after_edit") == expected
    chat.index()
    assert stored(lab, "command, has_failed, error, is_after_edit") == expected


def test_a_command_is_filed_under_the_folder_that_it_began_in(lab):
    lab.bash("cd web", tool_use_id="1")
    web = lab.write("web/a").parent
    lab.hook("PostToolUse", cwd=str(web), **bash("cd web", "1", tool_response={"stdout": ""}))
    assert stored(lab, "folder") == [("",)]


@pytest.mark.parametrize(
    ("host", "event", "tool", "told"),
    [
        ("codex", "PostToolUse", "Bash", {"tool_response": ERROR}),
        ("vscode", "PostToolUse", "run_in_terminal", {"tool_response": ERROR}),
        ("opencode", "PostToolUse", "bash", {"tool_response": {"output": ERROR, "exit_code": 2}}),
        (
            "cursor",
            "postToolUse",
            "Shell",
            {"tool_output": json.dumps({"exitCode": 2, "stderr": ERROR})},
        ),
        (
            "cursor",
            "postToolUseFailure",
            "Shell",
            {"failure_type": "error", "error_message": ERROR},
        ),
    ],
)
def test_other_hosts_hooks(lab, host, event, tool, told):
    given = {"command": "ls -w"}
    lab.hook(event, env={HOST_VARIABLE: host}, tool_name=tool, tool_input=given, **told)
    assert stored(lab) == [FAILED]


def test_nothing_is_kept_without_capture(lab):
    lab.text("config", "set", "capture", "false")
    lab.hook("PostToolUseFailure", **bash("ls -w", "1", error=ERROR))
    assert stored(lab) == []


def test_what_is_kept_has_no_secret_and_is_capped():
    address = "postgres://app:hunter2secret@db/shop"
    ending = Ending(f"error: cannot reach {address} {'at all ' * 50}", True)
    line, error = commands.kept_of(f"psql {address} {'x ' * 900}", ending)
    assert "hunter2" not in line + error and (len(line), len(error)) == (1_001, 301)


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("margent query port", False),
        ("cd a && A=1 ~/bin/margent list | head", False),
        ("uv run margent list", False),
        ("cd ~/margent && make", True),
    ],
)
def test_margents_own_output_is_not_kept(line, is_kept):
    assert (commands.kept_of(line, Ending("error: no", True))[1] is not None) == is_kept


@pytest.mark.parametrize(
    "words",
    [
        ("forget", "s"),
        ("forget", "--match", "WALRUS"),
        ("forget", "--match", "List it"),
        ("prune", "--before", "2026-03-03"),
    ],
)
def test_an_error_line_is_erased_for_good(lab, words):
    (chat := fail(Transcript(lab, "s").user("List it").assistant("Yes"))).index()
    lab.text("backup")
    assert "No stored" not in lab.text("chat", *words)
    assert "Erased" in lab.text("chat", *words, "--yes")
    copy = lab.write("../copy/s.jsonl", chat.path.read_text())
    lab.json("index-chat", "--from", copy)
    assert stored(lab) == [] and not is_on_disk(lab, "walrus")


def test_runs_travel_in_an_export_and_so_does_their_erasure(clocked, lab):
    fail(Transcript(lab, "s").user("List it")).index()
    other, before, after = clocked.repository("other"), lab.path / "1.jsonl", lab.path / "2.jsonl"
    lab.text("export", before, "--conversations")
    other.text("import", before)
    assert stored(other) == [FAILED]
    lab.text("chat", "forget", "--match", "walrus", "--yes")
    lab.text("export", after, "--conversations")
    for file in (after, before):
        other.text("import", file)
        assert stored(other) == []


def test_runs_move_with_their_project(clocked, lab):
    fail(Transcript(lab).user("List it")).index()
    (other := clocked.repository("other")).add("port", "80")
    fail(Transcript(other).user("List it")).index()
    lab.text("instances", "merge", "lab", "other", "--yes")
    assert stored(other) == [FAILED, FAILED]


def test_a_released_store_gains_the_runs_of_conversations_that_lost_nothing(lab):
    fail(Transcript(lab, "a").user("List it")).index()
    fail(Transcript(lab, "b").user("Acme merger"), output="error: no Acme merger").index()
    lab.text("chat", "forget", "--match", "Acme", "--yes")
    downgrade(lab, "DELETE FROM chat_erased WHERE uuid LIKE '%/%'")
    lab.text("index-chat")
    assert stored(lab, "session_id, error") == [("a", ERROR)]


def test_only_a_projects_latest_runs_are_kept(lab, monkeypatch):
    monkeypatch.setattr(command_runs, "MOST_KEPT", 2)
    chat = Transcript(lab)
    for name in "abc":
        chat.tool("Bash", command=name)
    chat.index()
    assert stored(lab, "command") == [("b",), ("c",)]


def test_patterns_count_history_once_and_offer_only_what_works(lab):
    for session in "abc":
        chat = fail(Transcript(lab, session), "wrap make check", "error: unknown command 'make'")
        chat.tool("Read", file_path="a.py").tool("Grep", pattern="RETRY")
        chat.tool("Bash", command="make check").index()
    id_ = chat.records[-1]["message"]["content"][0]["tool_use_id"]
    lab.hook("PostToolUse", "c", **bash("make check", id_, tool_response={"stdout": ""}))
    found = lab.json("patterns")
    assert [(p["text"], p["count"], p["works"]) for p in found["commands"]] == [
        ("make check", 3, True),
        ("wrap make check", 3, False),
    ]
    offered = {each["pattern"]["text"] for each in found["suggestions"]}
    assert offered == {"make check", "a.py", "RETRY"}
