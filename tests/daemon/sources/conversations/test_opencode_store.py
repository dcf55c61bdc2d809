import apsw
import pytest

from opencode_history import History

HOST = {"MARGENT_HOST": "opencode"}


@pytest.fixture(params=[1, 2])
def history(lab, request):
    return History(lab, request.param)


def rows(lab, query="SELECT kind, text FROM chat_messages ORDER BY n"):
    return list(apsw.Connection(str(lab.machine.data / "lab/margent.db")).execute(query))


def test_a_conversation_is_kept_without_code_thoughts_and_margents_notes(lab, history):
    lab.write("notes.md")
    tool, failure = history.tool, "ls: unrecognized option '--nope'"
    refusal = "The user rejected permission to use this call with the following feedback: Not there"
    read = "<content>\n1: Ship on Friday\n</content>"
    history.user("Fix the tax")
    history.assistant(
        "Looking.",
        tool("read", {"filePath": "notes.md"}, read),
        tool("write", {"filePath": "tax.py", "content": "BODY"}),
        tool("write", {"filePath": "other.py", "content": "BODY"}, error=refusal),
        tool("bash", {"command": "ls --nope"}, failure, exit=2),
        tool("margent_query", {"text": "tax"}, "ANSWER"),
        tool("execute", {"code": "BODY"}, toolCalls=[{"tool": "margent.query"}]),
        tool("question", {"questions": [{"question": "Which rate?"}]}, answers=[["A fifth"]]),
    )
    history.open("ses_2", parent="ses_1")
    history.user("Review it")
    assert "from 1 conversation" in lab.text("index-chat")
    assert sorted(rows(lab)) == [
        ("assistant", "Looking."),
        ("human", "> Which rate?\nA fifth"),
        ("human", "Fix the tax"),
        ("human", "Not there"),
        ("sidechain", "Review it"),
        ("tool_call", "ls --nope"),
        ("tool_call", "notes.md"),
        ("tool_call", "other.py"),
        ("tool_call", "question"),
        ("tool_call", "tax.py"),
        ("tool_result_doc", "Ship on Friday"),
    ]
    assert rows(lab, "SELECT id, host, title FROM chat_sessions") == [("ses_1", "opencode", "Tax")]
    assert rows(lab, "SELECT file FROM chat_files WHERE is_change") == [("tax.py",)]
    assert rows(lab, "SELECT command, error FROM chat_commands") == [("ls --nope", failure)]


def test_only_new_and_finished_messages_are_read(lab, history):
    first = history.user("Fix the tax")
    history.user("And the fee")
    at = history.assistant("Half a sent", is_finished=False)
    lab.text("index-chat")
    assert "Nothing new" in lab.text("index-chat")
    history.db.execute("UPDATE message SET data = '{' WHERE time_created = ?", (first,))
    history.db.execute("UPDATE session_message SET data = '{' WHERE time_created = ?", (first,))
    history.assistant("Half a sentence, and the rest.", at=at)
    assert lab.text("index-chat").strip() == "Kept 1 new message from 1 conversation."
    assert rows(lab)[2:] == [("assistant", "Half a sentence, and the rest.")]


def test_what_a_fork_copied_is_kept_once(lab, history):
    at = history.user("Fix the tax")
    history.open("ses_2", is_fork=True)
    history.user("Fix the tax", at=at)
    history.user("Another way")
    lab.text("index-chat", "--from", history.path)
    assert [text for _, text in rows(lab)] == ["Fix the tax", "Another way"]


def test_the_place_comes_back_after_a_compaction(lab, history):
    history.user("Make the tax a fifth in every invoice")
    history.assistant(history.tool("edit", {"filePath": "tax.py"}))
    lab.hook("PreCompact", "ses_1", HOST, transcript_path=str(history.path / "ses_1"))
    told = lab.hook("UserPromptSubmit", "ses_1", HOST, prompt="Go on").context
    assert "a fifth in every invoice" in told and "tax.py" in told


def test_no_table_but_the_conversations_is_read(lab):
    history = History(lab, 1)
    history.user("Fix the tax")
    history.db.execute(
        """INSERT INTO credential VALUES ('{"type": "text", "text": "hidden"}'); DROP TABLE part;
        CREATE VIEW part AS SELECT 1 id, m.id message_id, value data FROM credential, message m"""
    )
    done = lab.run("index-chat")
    assert done.status == 1 and "credential.value is prohibited" in done.stdout


def test_a_damaged_store_is_reported(lab):
    lab.machine.folder(".local/share/opencode").write("opencode.db", "Not a database. " * 20)
    done = lab.run("index-chat")
    assert done.status == 1 and "not a database" in done.stdout
