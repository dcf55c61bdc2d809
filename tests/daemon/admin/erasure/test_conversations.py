import pytest

from margent_daemon.admin.erasure import sweep
from transcripts import Transcript

KEY = "ghp_" + "zq7" * 12


def files_holding(machine, text):
    files = [path for path in machine.data.rglob("*") if path.is_file()]
    return [path.name for path in files if text.encode() in path.read_bytes().lower()]


def texts(folder, *options):
    return [row["text"] for row in folder.json("chat", "list", "--full", *options)["rows"]]


def test_no_store_keeps_a_secret_and_the_user_is_told(lab):
    lab.write(".cursor/rules/ci.mdc", f"---\nalwaysApply: true\n---\nPush with {KEY}\n")
    fields = [
        word for f in ("term", "value", "cue", "category", "source") for word in (f"--{f}", KEY)
    ]
    lab.text("query", f"who owns zebra {KEY}")
    assert "zebra [REDACTED]" in lab.text("gaps")
    memory = lab.add("deploy", "by hand")
    for command in (
        ["add", *fields],
        ["edit", memory, "--value", f"with {KEY}"],
        ["lesson", f"Never paste {KEY}"],
        ["todo", f"rotate {KEY}"],
        ["finding", "leak", "--source", KEY],
        ["alias", "the key", KEY],
        ["rules", "import", "."],
        ["gates", "off", KEY],
    ):
        assert "looked like a secret" in lab.text(*command), command
    assert files_holding(lab.machine, "zq7") == []


def test_a_ban_may_describe_a_secret_but_not_quote_one(lab):
    ban = 'password = "[^"]+"'
    assert (
        lab.json("add", "--term", "a", "--value", "b", "--forbid", ban)["memory"]["forbid"] == ban
    )
    assert "secret" in lab.error("add", "--term", "a", "--value", "b", "--forbid", KEY)


def test_a_forgotten_conversation_leaves_no_bytes_and_stays_out(lab):
    Transcript(lab).user("Which port?").index()
    talk = Transcript(lab).user("zygotic xylophones").record("ai-title", aiTitle="Xylophones")
    for turn in range(150):
        talk.assistant(f"xylophones {turn} " * 20)
    talk.index()
    assert "would erase 151 messages" in lab.text("chat", "forget", talk.session[:8])
    assert files_holding(lab.machine, "xylophon")
    lab.text("chat", "forget", talk.session[:8], "--yes")
    assert files_holding(lab.machine, "ylophon") == files_holding(lab.machine, "ygot") == []
    fork = Transcript(lab)
    fork.records = [record | {"sessionId": fork.session} for record in talk.records[:1]]
    fork.user("Something new").index()
    talk.user("More xylophones").index()
    assert sorted(texts(lab)) == ["Something new", "Which port?"]


def test_messages_go_by_uuid_or_by_text(lab):
    talk = Transcript(lab).user("one").assistant("ÉCLAIR [x]*").user("éclair x").user("four")
    talk.index()
    lab.text("chat", "forget", "--match", "éclair [X]*", "--yes")
    lab.text("chat", "forget", "--message", talk.records[0]["uuid"], "--yes")
    talk.user("five").index()
    assert texts(lab) == ["éclair x", "four", "five"]


def test_pruning_keeps_out_the_old_but_not_what_is_yet_to_be_said(lab):
    Transcript(lab, start="2025-01-01").user("zygotic").index()
    Transcript(lab, start="2026-01-01").user("newer").index()
    assert lab.json("chat", "prune", "--before", "2025-06-01", "--yes")["messages"] == 1
    Transcript(lab, start="2025-02-01").user("zygotic too").index()
    assert (texts(lab), files_holding(lab.machine, "ygot")) == (["newer"], [])
    lab.text("chat", "prune", "--before", "2999-01-01", "--yes")
    Transcript(lab, start="2030-01-01").user("later").index()
    assert texts(lab) == ["later"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["forget"], "say what to forget"),
        (["forget", "--match", " "], "empty"),
        (["forget", "nope"], "no conversation or message"),
        (["prune", "--before", "soon"], "--before takes a time"),
    ],
)
def test_bad_input_erases_nothing(lab, words, cause):
    assert cause in lab.error("chat", *words, "--yes")


def test_import_fills_gaps_in_order_and_erasing_reaches_its_backup(lab, tmp_path):
    talk = Transcript(lab).user("one").assistant("two").user("zygotic").assistant("four")
    lab.json("index-chat", "--from", talk.write(), "--instance", "old")
    lab.machine.core.stores.close("old")
    old = (lab.machine.data / "old/margent.db").rename(tmp_path / "old #1.db")
    before = old.read_bytes()
    del talk.records[1]
    talk.index()
    lab.text("chat", "forget", "--match", "four", "--yes")
    assert lab.run("chat", "parity", "--old", old).status == 1
    found = lab.json("chat", "parity", "--old", old)
    assert [found[name] for name in ("old", "shared", "missing", "erased")] == [4, 2, 1, 1]
    assert lab.json("chat", "import-missing", "--old", old)["imported"] == 1
    assert texts(lab) == ["one", "two", "zygotic"]
    assert lab.run("chat", "parity", "--old", old).status == 0
    assert (old.read_bytes(), [*tmp_path.glob("old*")]) == (before, [old])
    assert lab.json("chat", "forget", "--match", "zygotic", "--yes")["backups"] == 1
    assert files_holding(lab.machine, "ygot") == []


@pytest.mark.parametrize("content", ["", "not a database " * 20])
def test_another_file_is_no_store(lab, content):
    lab.write("notes.db", content)
    assert "Margent store" in lab.error("chat", "import-missing", "--old", "notes.db")


def test_conversations_move_and_go_with_their_project(lab):
    home = lab.json("instances")["current"]
    Transcript(lab).user("Which port?").index()
    lab.text("projects", "add", ".", "--instance", "work")
    assert (texts(lab), texts(lab, "--instance", home)) == (["Which port?"], [])
    lab.text("projects", "forget", "--yes")
    assert texts(lab, "--instance", "work") == []


def test_an_erasure_that_ended_before_its_sweep_is_finished_by_the_next(lab, monkeypatch):
    Transcript(lab).user("Which port?").user("zygotic xylophones").index()
    with monkeypatch.context() as patch:
        patch.setattr(sweep, "clear", lambda *_: [])
        lab.text("chat", "forget", "--match", "xylophones", "--yes")
    assert files_holding(lab.machine, "xylophon")
    lab.text("chat", "forget", "--match", "xylophones", "--yes")
    assert files_holding(lab.machine, "xylophon") == []
