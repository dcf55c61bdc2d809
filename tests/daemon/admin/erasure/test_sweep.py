"""After an erasure, no file in the data folder holds the text unless the answer names it."""

import contextlib

import apsw
import pytest

from margent_daemon.text.phrases import Phrases
from transcripts import Transcript

MARKER = "Quokkavault"


def unnamed(machine, answer):
    """The files that hold the marker, and that the answer does not name."""
    files = (f for f in machine.data.rglob("*") if f.is_file())
    holders = [f for f in files if MARKER.lower().encode() in f.read_bytes().lower()]
    stores = {f: str(f).removesuffix("-wal") for f in holders}
    ids = {f: f"{f.parent.name}/{f.stem}" if ".backups" in f.parts else f for f in holders}
    return [f for f in holders if stores[f] not in answer and str(ids[f]) not in answer]


def talk(lab):
    """Plants the marker by every way in which a session leaves text behind."""
    command = f"psql {MARKER} -c 'DROP TABLE t'"
    transcript = Transcript(lab, start="2027-01-15T07:00:00")
    for _ in range(4):
        transcript.user(f"The `{MARKER}` service needs the {MARKER} ledger.")
    transcript.tool("Bash", command=command).tool("mcp__margent__query", text=f"{MARKER} owner")
    transcript.record("ai-title", aiTitle=f"About {MARKER}").index()
    session = {"session": transcript.session, "transcript_path": str(transcript.path)}
    lab.prompt(f"What is {MARKER}?", **session)
    assert lab.bash(command, **session).decision == "ask"
    assert lab.edit(f"{MARKER}/uv.lock", **session).context
    given = {"command": f"{MARKER} run"}
    lab.hook("PostToolUse", tool_name="Bash", tool_input=given, tool_use_id="t", **session)
    lab.hook("PreCompact", custom_instructions=f"keep {MARKER}", **session)
    lab.text("query", f"who is the {MARKER} owner")
    lab.text("pulse", MARKER)
    lab.text("concepts", "confirm", f"{MARKER} ledger")
    lab.text("backup")
    return transcript


@pytest.mark.parametrize("way", ["--match", "--session", "prune"])
def test_an_erased_conversation_leaves_nothing(lab, clocked, way):
    lab.add("staging port", "5433")
    lab.bash("git reset --hard", session="another")
    session = talk(lab).session
    clocked.now += 60
    words = {
        "--match": ["forget", "--match", MARKER.upper()],
        "--session": ["forget", session],
        "prune": ["prune", "--before", "2030-01-01"],
    }[way]
    assert lab.json("chat", *words, "--yes")["remains"] == []
    assert unnamed(clocked, "") == []
    assert lab.json("guard", "log")["total"] == (0 if way == "prune" else 1)
    assert lab.answer("staging port") == "5433"


@pytest.mark.parametrize("options", [[], ["--global"]])
@pytest.mark.parametrize("learns_of_forgetting", [False, True])
def test_a_purged_memory_leaves_nothing(lab, clocked, options, learns_of_forgetting):
    lab.text("query", f"what is {MARKER} for")
    lab.text("query", "which queue do we use")
    id_ = lab.rule(f"{MARKER} vendor", "Plugh Corp", "--path", f"{MARKER}/**", *options)
    assert "Plugh" in lab.edit(f"{MARKER}/a.py").context
    lab.bash(f"margent edit {id_} --term '{MARKER} vendor'")
    lab.text("pulse", MARKER)
    lab.run("concepts", "confirm", f"{MARKER} vendor")
    lab.text("edit", id_, "--term", "supplier", "--path", "src/**")
    lab.text("forget", id_)
    if learns_of_forgetting:
        lab.text("concepts", "list")
    assert lab.json("purge", "--yes")["remains"] == []
    assert unnamed(clocked, "") == []
    assert "which queue" in lab.text("gaps")


def test_what_is_not_erased_is_named_and_not_quoted(lab, clocked):
    other = clocked.repository("other")
    Transcript(other).user(f"{MARKER} is theirs too").index()
    talk(lab)
    memory = lab.add("vault", f"It is called {MARKER}")
    lab.text("gates", "off", f"a demo of {MARKER}")
    lab.text("backup")
    answer = lab.text("chat", "forget", "--match", MARKER, "--yes")
    assert unnamed(clocked, answer) == [] and MARKER not in answer
    assert f"memory {memory}" in answer and "--instance other" in answer
    assert "registry" not in answer


def test_a_purge_names_the_conversation_and_the_backup_that_keep_the_text(lab, clocked):
    talk(lab)
    id_ = lab.add("the vault's name", MARKER)
    lab.text("forget", id_)
    answer = lab.text("purge", "--yes")
    assert unnamed(clocked, answer) == [] and "chat forget --match" in answer


def test_erasing_a_conversation_names_the_memory_that_quotes_it(lab):
    transcript = Transcript(lab).user(f"We keep the ledger in {MARKER}, always.")
    transcript.index()
    id_ = lab.add("ledger", f"We keep the ledger in {MARKER}")
    assert id_ in lab.text("chat", "forget", transcript.session, "--yes")


def test_a_once_shared_memory_leaves_no_mirror(lab, clocked):
    id_ = lab.add("vault", f"It is called {MARKER}")
    for words in (["share", id_], ["trust"], ["list"], ["unshare", id_], ["forget", id_]):
        lab.text(*words)
    answer = lab.text("purge", "--yes")
    assert unnamed(clocked, "") == [] and "It was shared as" in answer


@pytest.mark.parametrize("verb", ["projects forget", "instances remove"])
def test_a_forgotten_project_stays_only_in_the_backups_that_are_named(lab, clocked, verb):
    lab.write("guide.md", f"# {MARKER}\n\nAll about {MARKER}.\n")
    lab.write("vault.py", f"def {MARKER}(): pass\n")
    for words in (["scan", "."], ["index-docs", "."], ["todo", MARKER]):
        lab.text(*words)
    talk(lab)
    answer = clocked.repository("other").text(*verb.split(), "lab", "--yes")
    assert unnamed(clocked, answer) == []


def test_an_earlier_backup_of_the_registry_loses_the_guards_log(lab, clocked):
    session = talk(lab).session
    (backup, *_) = clocked.core.stores.backups.sound("registry.db")
    with contextlib.closing(apsw.Connection(str(backup.path))) as db:
        db.execute("INSERT INTO verdicts VALUES (1,'','','','', ?, '','','','','')", [MARKER])
    lab.text("chat", "forget", session, "--yes")
    assert unnamed(clocked, "") == []


@pytest.mark.parametrize("others", [0, 100])
def test_phrases_match_in_any_case_and_inside_json(others):
    phrases = Phrases(['the "Ärger" file', "--==", *(f"filler {n}" for n in range(others))])
    assert phrases.are_in(1, None, 'See THE \\"äRGER\\" FILE.'.encode())
    assert phrases.are_in("a --== b") and not phrases.are_in("the Ärger file")
