import pytest

from margent_daemon.hook_events import compaction
from margent_daemon.sources.conversations.place import Place
from margent_daemon.text.layout import cost
from transcripts import Transcript


@pytest.fixture
def talk(lab):
    todos = [
        {"content": "Add the key", "status": "completed"},
        {"content": "Backfill; then verify", "status": "in_progress"},
    ]
    return (
        Transcript(lab, "session-1")
        .command("/model", "opus")
        .user("Make refunds idempotent.")
        .tool("Read", file_path=str(lab.path / "pay/ledger.py"))
        .tool("TodoWrite", todos=todos)
        .tool("TaskCreate", subject="Tell finance")
        .tool("TaskCreate", subject="Write the changelog")
        .tool("TaskUpdate", taskId="1", status="completed")
        .user("Use postgres://app:hunter2secret@db/shop")
        .user("Keep  amounts in cents.\nNever round.")
        .tool("Edit", file_path=str(lab.path / "pay/refund.py"))
    )


def compact(talk, **fields):
    said = talk.folder.hook("PreCompact", transcript_path=str(talk.write()), **fields)
    assert not any(said)
    return restored(talk.folder)


def restored(folder, session="session-1"):
    return folder.hook("SessionStart", session, source="compact").context


def test_the_place_is_restored_once_for_each_compaction(lab, talk):
    text = compact(talk, custom_instructions="mind the tests")

    assert "Goal:\n- Make refunds idempotent.\n" in text
    assert "- Keep  amounts in cents.\n  Never round.\n- /compact mind the tests\n" in text
    assert "Open todos:\n- Backfill; then verify\n- Write the changelog\nFiles" in text
    assert text.endswith("Files in hand:\n- pay/refund.py\n- pay/ledger.py")
    assert "hunter2secret" not in text and "opus" not in text
    assert restored(lab) == restored(lab, "another") == ""
    assert "Now the docs." in compact(talk.user("Now the docs."))


def test_a_large_transcript_gives_the_same_place(talk):
    assert compact(talk) == compact(talk.tool("Bash", "x" * 3_000_000, command="make")) != ""


def test_forgetting_covers_the_place_and_the_counts(lab, talk):
    lab.hook("PreCompact", transcript_path=str(talk.write()))
    lab.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make marzipan"})
    talk.index()
    lab.text("chat", "forget", "--match", "never round", "--yes")
    assert restored(lab) == ""
    assert "idempotent" in (text := compact(talk)) and "Never round" not in text

    lab.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make marzipan"})
    lab.text("chat", "forget", "session-1", "--yes")
    assert compact(talk) == ""
    stored = b"".join(file.read_bytes() for file in lab.machine.data.rglob("*.db*"))
    assert b"marzipan" not in stored and b"idempotent" not in stored


@pytest.mark.parametrize("filler", ["word ", "認証"])
@pytest.mark.parametrize("budget", [0, 200, 900, 1_800])
def test_the_budget_holds_and_a_long_instruction_keeps_its_ends(filler, budget):
    long = filler * 5_000
    text = compaction.written(
        Place(long, [long, f"Fix {long} now"], ["a.py"] * 12, [long] * 50), budget
    )
    assert cost(text) <= budget
    if budget >= 900:
        assert "- Fix " in text and " now\n" in text and "a.py" in text
