"""Which of the documents that an agent read are kept, and which stored ones are withheld."""

import shlex

import pytest

from margent_daemon.runtime.call import Call, Caller
from margent_daemon.sources.conversations import documents, router
from transcripts import Transcript

PRIVATE = [
    "secrets.txt",
    "hr/pay.md",
    "secrets/keys.md",
    "local/notes.md",
    "local/scan.pdf",
    "../.ssh/recovery.txt",
    "../Documents/diary.md",
    "../other/notes.md",
]
PLAN = "../.claude/plans/calm-otter.md"


@pytest.fixture
def project(lab, clocked):
    lab.write(".gitignore", "local/\n")
    lab.write(".margentignore", "hr/\n")
    clocked.repository("other")
    return lab


def reading(folder, *files):
    chat = Transcript(folder).user("Look")
    for file in files:
        text = "walrus" if file in PRIVATE else f"otter of {file}"
        chat.tool("Read", text, file_path=str(folder.write(file, text).resolve()))
    return chat


def kept(folder):
    return [row["text"] for row in folder.json("chat", "list", "--kind", "tool_result_doc")["rows"]]


def stored(folder):
    with folder.machine.core.stores.open("lab").reading() as db:
        return db.execute("SELECT count(*) FROM chat_messages WHERE text = 'walrus'").get


def test_only_the_projects_own_documents_and_the_hosts_plans_are_kept(project):
    reading(project, "notes.md", *PRIVATE, PLAN).write()
    (project.path / "notes.md").unlink()
    project.json("index-chat")
    assert kept(project) == ["otter of notes.md", f"otter of {PLAN}"]
    assert stored(project) == 0


def test_a_home_folder_keeps_only_plans(clocked):
    home = clocked.folder(".")
    reading(home, "Documents/diary.md", ".claude/plans/p.md").write()
    home.json("index-chat")
    assert kept(home) == ["otter of .claude/plans/p.md"]


def test_a_document_is_withheld_from_when_its_file_is_ignored(project):
    reading(project, "notes.md").index()
    assert project.json("pulse", "otter")["chats"]
    project.write(".margentignore", "notes.md\n")
    assert kept(project) == project.json("pulse", "otter")["chats"] == []


@pytest.fixture
def chat(project, monkeypatch):
    """A conversation as the last release stored it."""
    chat = reading(project, "notes.md", *PRIVATE).assistant("Now the plan")
    chat.tool("Read", "otter plan", file_path=str(project.write(PLAN).resolve()))
    with monkeypatch.context() as old:
        old.setattr(router.Router, "_judge", lambda *_: "document")
        chat.index()
    assert stored(project) == len(PRIVATE)
    return chat


def test_no_read_returns_a_private_copy(project, chat):
    for words in (
        ["recall", "walrus"],
        ["recall", "walrus", "--all-instances"],
        ["recall", "look notes", "--limit", "99"],
        ["recall", "2 March 2026", "--limit", "99"],
        ["chat", "list", "--full", "--limit", "99"],
        ["chat", "first", "--kind", "tool_result_doc"],
        ["chat", "turns", chat.session],
        ["full", chat.session],
    ):
        assert "walrus" not in project.text(*words, "--json"), words
    assert project.json("recall", "walrus")["hits"] == []
    assert project.json("pulse", "walrus")["chats"] == []
    assert project.json("chat", "count", "--match", "walrus")["total"] == 0
    assert project.json("chat", "sessions", "--match", "walrus")["total"] == 0
    assert "is withheld" in project.error("focus", chat.records[4]["uuid"])
    assert kept(project) == ["otter of notes.md", "otter plan"]


def test_an_export_leaves_private_copies_out(project, chat, tmp_path):
    project.json("export", tmp_path / "all.jsonl", "--conversations")
    exported = (tmp_path / "all.jsonl").read_text()
    assert ("walrus" in exported, "otter plan" in exported) == (False, True)


def test_private_copies_are_listed_with_the_command_that_erases_them(project, chat):
    caller = Caller(str(project.path), project.machine.env)
    with Call(project.machine.core, caller).transaction() as call:
        files = list(documents.private_files(call))
    names = {file.file.rpartition("/")[2] for file in files}
    assert names == {"other:notes.md", *(path.rpartition("/")[2] for path in PRIVATE)}
    for file in files:
        project.text(*shlex.split(file.command)[1:])
    assert stored(project) == 0
    assert kept(project) == ["otter of notes.md", "otter plan"]
