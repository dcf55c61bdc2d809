import hashlib
import json
import shutil

import apsw
import pytest

from harness import SILENCE
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.conversations import capture, transcript, writer
from margent_protocol.errors import StoreError
from transcripts import Transcript

AT = "2026-03-02T09:00:00.000Z"


def rows(folder, query="SELECT kind, text FROM chat_messages ORDER BY n", instance="lab"):
    path = folder.machine.data / instance / "margent.db"
    return list(apsw.Connection(str(path)).execute(query)) if path.exists() else []


def texts(folder, instance="lab"):
    return [text for _, text in rows(folder, instance=instance)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_only_what_a_person_typed_is_human(lab):
    chat = Transcript(lab).user(
        "<ide_selection>x = 1</ide_selection>Explain <system-reminder> tags"
    )
    chat.user('<pasted_content id="1">log</pasted_content id="1"> why?').command("/ship", "v2")
    chat.record("attachment", attachment={"type": "queued_command", "prompt": "Keep it small"})
    chat.record("attachment", attachment={"type": "hook_additional_context", "content": ["note"]})
    chat.record("api-request-blob", message={"content": "a repeat"})
    chat.user("An expansion", isMeta=True).user("<local-command-stdout>ok</local-command-stdout>")
    chat.user("Finished", origin={"kind": "task-notification"})
    chat.user("So far", isCompactSummary=True).user("Review it", isSidechain=True).index()
    assert rows(lab) == [
        ("human", "Explain <system-reminder> tags"),
        ("human", "why?"),
        ("human", "/ship v2"),
        ("human", "Keep it small"),
        ("system", "Finished"),
        ("compaction", "So far"),
        ("sidechain", "Review it"),
    ]


def test_code_and_margents_answers_are_left_out_and_untracked_documents_kept(lab):
    tracked = str(lab.write("README.md", "tracked"))
    lab.commit()
    code, notes = str(lab.path / "a.py"), str(lab.write("notes.md"))
    chat = Transcript(lab).tool("Write", file_path=code, content="BODY")
    chat.tool("Read", "1\tBODY", file_path=code).tool("Read", "1\ttracked", file_path=tracked)
    chat.tool("Read", "     1→Ship on Friday", file_path=notes)
    chat.tool("Bash", "BODY", command="cat > a.py <<'EOF'\nBODY\nEOF\nmake")
    chat.tool("mcp__margent__recall", "BODY", query="auth").index()
    assert texts(lab) == [code, code, tracked, notes, "Ship on Friday", "cat > a.py <<'EOF' make"]
    assert rows(lab, "SELECT file FROM chat_files WHERE is_change") == [("a.py",)]


def test_secrets_are_redacted(lab):
    Transcript(lab).user("Use postgres://app:hunter2secret@db/shop").index()
    assert "hunter2secret" not in texts(lab)[0]
    assert "postgres://app" in texts(lab)[0]


def test_appending_forking_and_rewriting_add_only_what_is_new(lab):
    chat = Transcript(lab).user("one")
    assert [chat.index()["messages"], chat.index()["messages"]] == [1, 0]
    assert chat.assistant("two").index()["messages"] == 1
    fork = Transcript(lab)
    fork.records = [record | {"sessionId": fork.session} for record in chat.records]
    fork.user("three").index()
    chat.records = []
    chat.user("four " * 200 + "end").index()
    assert [text[:5] for text in texts(lab)] == ["one", "two", "three", "four "]
    assert rows(lab, "SELECT messages FROM chat_sessions") == [(3,), (1,)]


def test_damage_loses_nothing_else(lab):
    chat = (
        Transcript(lab).user("cut \ud83d").user(7).user("resumed").user("x " * 60_000).user("last")
    )
    first, odd, resumed, huge, last = (lines(record).encode() for record in chat.records)
    whole = b"\xef\xbb\xbf" + first + b"[1]\n\xff\n" + odd + first[:30] + resumed + huge + last
    chat.write().write_bytes(whole[:-20])
    assert lab.json("index-chat")["damaged"] == 2
    chat.path.write_bytes(whole)
    lab.json("index-chat")
    assert [text[:7] for text in texts(lab)] == ["cut ?", "resumed", "x x x x", "last"]


def test_a_failed_run_is_noted_and_the_next_resumes(lab, monkeypatch):
    Transcript(lab).user("one").user("two").user("three").write()
    store = writer.store

    def failing(db, session, messages):
        if texts(lab):
            raise StoreError("the disk is full")
        return store(db, session, messages)

    monkeypatch.setattr(transcript, "_PIECE_CHARS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(writer, "store", failing)
        lab.error("index-chat", status=3)
    assert lab.json("index-chat")["messages"] == 2
    assert texts(lab) == ["one", "two", "three"]
    with Call(lab.machine.core, Caller("", {})).transaction() as call:
        assert all(capture.health(call))


def test_each_conversation_is_filed_under_its_project(lab, clocked):
    gone, hidden, skipped = (clocked.repository(name) for name in ("gone", "hidden", "skipped"))
    for folder in (lab.at("src"), gone, hidden, skipped):
        Transcript(folder).user(f"in {folder.path.name}").write()
    shutil.rmtree(gone.path)
    lab.text("projects", "ignore", hidden.path)
    assert lab.json("index-chat", "--project", "lab")["sessions"] == 1
    result = lab.json("index-chat", env={"MARGENT_SKIP_PROJECTS": "other,skipped"})
    assert (result["sessions"], result["skipped"]) == (1, 2)
    kept = [texts(lab, name) for name in ("lab", "gone", "hidden", "skipped")]
    assert kept == [["in src"], ["in gone"], [], []]


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionEnd", "SessionStart"])
def test_hooks_hand_over_unless_capture_is_off(lab, event):
    chat = Transcript(lab).user("one")
    lab.hook(event, transcript_path=str(chat.write()))
    lab.text("config", "set", "capture", "false")
    assert lab.hook("Stop", transcript_path=str(chat.user("two").write())) == SILENCE
    assert texts(lab) == ["one"]


def test_codex_keeps_each_message_once_also_in_a_fork(lab):
    def record(layer, **payload):
        return {"timestamp": AT, "type": layer, "payload": payload}

    def said(role, text):
        return record("response_item", type="message", role=role, content=[{"text": text}])

    patch = "*** Begin Patch\n*** Add File: a.py\n+BODY\n*** End Patch"
    history = lines(
        record("session_meta", id="parent", cwd=str(lab.path)),
        said("user", "<environment_context>bash</environment_context>"),
        said("user", "Go"),
        record("event_msg", type="user_message", message="Go"),
        record("response_item", type="custom_tool_call", name="apply_patch", input=patch),
        said("assistant", "Done"),
    )
    header = record("session_meta", id="fork", forked_from_id="parent", cwd=str(lab.path))
    lab.write("../.codex/sessions/rollout-1.jsonl", history)
    lab.write(
        "../.codex/sessions/rollout-2.jsonl", lines(header) + history + lines(said("user", "Go"))
    )
    lab.json("index-chat")
    assert texts(lab) == ["Go", "a.py", "Done", "Go"]


@pytest.mark.parametrize("ending", ["json", "jsonl"])
def test_gemini_in_both_its_formats(lab, ending):
    digest = hashlib.sha256(bytes(lab.path)).hexdigest()
    header = {"sessionId": "g", "projectHash": digest, "startTime": AT}
    asked = {"id": "1", "timestamp": AT, "type": "user", "content": [{"text": "Test it"}]}
    reply = {"id": "2", "timestamp": AT, "type": "gemini", "content": "Running"}
    grown = reply | {"toolCalls": [{"name": "run_shell_command", "args": {"command": "make"}}]}
    content = {
        "json": json.dumps(header | {"messages": [asked, grown]}, indent=2),
        "jsonl": lines(header, asked, reply, {"$set": {"lastUpdated": AT}}, grown),
    }
    lab.write(f"../.gemini/tmp/{digest}/chats/session-1.{ending}", content[ending])
    lab.json("index-chat")
    assert rows(lab) == [("human", "Test it"), ("assistant", "Running"), ("tool_call", "make")]


def test_gemini_keeps_what_was_said_once_through_a_rewind_and_a_compression(lab):
    def said(id_, speaker, text):
        return {"id": id_, "timestamp": AT, "type": speaker, "content": [{"text": text}]}

    summary = "<state_snapshot>Tests pass</state_snapshot>"
    history = lines(
        {"sessionId": "g", "projectHash": "h"},
        *(said("1", "user", "Use tabs"), {"$rewindTo": "1"}),
        *(said("2", "user", "Test it"), said("3", "gemini", "Done")),
        *(said("4", "user", summary), said("5", "gemini", "Got it."), said("6", "gemini", "Done")),
        {"$patch": {"removeIds": ["2", "3"], "updates": [said("6", "gemini", "Masked")]}},
        said("7", "user", "Ship it"),
    )
    lab.json("index-chat", "--from", lab.write("session-1.jsonl", history))
    assert rows(lab) == [
        *(("human", "Use tabs"), ("human", "Test it"), ("assistant", "Done")),
        *(("compaction", summary), ("human", "Ship it")),
    ]


def test_a_gemini_document_longer_than_a_piece_is_read_to_its_end(lab, monkeypatch):
    monkeypatch.setattr(transcript, "_PIECE_CHARS", 100)
    said = [{"id": f"m{n}", "type": "user", "content": "Test it"} for n in range(3)]
    whole = {"sessionId": "g", "projectHash": "h", "messages": said}
    path = str(lab.write("session-1.json", json.dumps(whole)))
    piece = transcript.read_on(transcript.Cursor(path, transcript.opening_of(path), 0, 0))
    assert (len(piece.messages), piece.cursor.is_at_end) == (3, True)


def test_broken_arguments_of_a_codex_call_do_not_stop_the_ingest(lab):
    def called(arguments):
        payload = {"type": "function_call", "name": "shell", "arguments": arguments}
        return {"type": "response_item", "timestamp": AT, "payload": payload}

    header = {"type": "session_meta", "payload": {"id": "c", "cwd": str(lab.path)}}
    history = lines(header, called('{"command": "echo \\ud83d"}'), called("[" * 5_000))
    lab.json("index-chat", "--from", lab.write("rollout.jsonl", history))
    assert texts(lab) == ["echo ?", "shell"]


def test_every_read_finds_a_project_in_another_instance(lab, clocked):
    Transcript(lab).user("Round the tax down").index()
    other = clocked.repository("other")
    assert other.json("chat", "list", "--project", "lab")["total"] == 1
    assert other.json("chat", "sessions", "--project", "lab")["total"] == 1
    assert len(other.json("recall", "tax", "--project", "lab")["hits"]) == 1


def test_a_kind_from_a_later_version_is_recalled(lab):
    Transcript(lab).user("Round the tax down").index()
    with lab.machine.core.stores.open("lab").writing() as db:
        db.execute("UPDATE chat_messages SET kind = 'dictation'")  # as an import may bring
    assert "dictation: Round the tax down" in lab.text("recall", "tax")


def test_a_terminals_colours_hide_neither_a_word_nor_a_secret(lab):
    key = "ghp_" + "a1" * 18
    Transcript(lab).user(f"\x1b[1;31mFAILED\x1b[0m with \x1b[32m{key}\x1b[m").index()
    assert texts(lab) == ["FAILED with [REDACTED]"]
    assert key not in lab.text("todo", f"Rotate \x1b[32m{key}", "--json") + lab.text("todos")
