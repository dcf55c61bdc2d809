import pytest

from margent_daemon.text.layout import tokens_in
from transcripts import Transcript

YESTERDAY = "2027-01-14T09:00:00"


def refunds(folder, session="refunds", start=YESTERDAY, **fields):
    return (
        Transcript(folder, session, start, **fields)
        .user("Make refunds idempotent.")
        .tool("Edit", file_path=str(folder.path / "pay/refund.py"))
        .tool("Read", file_path=str(folder.path / "pay/tax.py"))
        .tool("TodoWrite", todos=[{"content": "Backfill the keys", "status": "pending"}])
        .assistant("Refunds are now keyed by sequence number.")
    )


def start(folder, session="new", **fields):
    return folder.hook("SessionStart", session, **{"source": "startup", **fields}).context


def test_a_new_session_is_told_the_request_the_end_the_changes_and_what_is_open(lab):
    refunds(lab).index()
    Transcript(lab, "warm", "2027-01-14T10:00:00").user("Warmup").assistant("I am ready.").index()
    Transcript(lab, "script", "2027-01-14T11:00:00", entrypoint="sdk-cli").user("Lint it.").index()

    told = start(lab)

    heading, *lines = told.splitlines()
    assert "the last conversation" in heading
    assert "2027-01-14" in heading
    assert lines == [
        '- Asked: "Make refunds idempotent."',
        '- Ended: "Refunds are now keyed by sequence number."',
        "- Changed: pay/refund.py",
        "- Open todos: Backfill the keys",
    ]
    assert tokens_in(told) < 100
    assert "the last conversation here, refunds" in lab.text("why")
    assert lab.json("why", "--start")["text"] == told


@pytest.mark.parametrize(
    "fields",
    [
        {"source": "resume"},
        {"source": "compact"},
        {"source": "clear"},
        {"agent_id": "helper"},
        {"env": {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}},
    ],
)
def test_only_a_fresh_start_by_a_person_gets_it(lab, fields):
    refunds(lab).index()
    assert start(lab, **fields) == ""


@pytest.mark.parametrize(
    "words",
    [
        ("config", "set", "learning", "false"),
        ("config", "set", "capture", "false"),
        ("gates", "off", "a demonstration"),
        ("projects", "ignore", "."),
        ("chat", "forget", "--session", "refunds", "--yes"),
    ],
)
def test_each_switch_ends_it_and_pointers_too(lab, words):
    refunds(lab).index()
    lab.text(*words)
    assert start(lab) == lab.prompt("Continue where we left off") == ""


def test_each_checkout_and_branch_has_its_own(lab):
    lab.git("worktree", "add", "-q", "-b", "keys", "trees/keys")
    inner = lab.at("trees/keys")
    refunds(lab).index()
    Transcript(inner, "inner", "2027-01-14T10:00:00", gitBranch=None).user("Rotate keys.").index()
    Transcript(lab, "side", "2027-01-14T11:00:00", gitBranch="side").user("Try Redis.").index()

    assert "refunds idempotent" in start(lab, "a")
    assert "Rotate keys" in start(inner, "b")
    lab.git("checkout", "-q", "-b", "side")
    assert "Try Redis" in start(lab, "c")
    lab.git("checkout", "-q", "-b", "fresh")
    assert start(lab, "d") == ""
    assert "Try Redis" in lab.prompt("Where were we?", session="d")


def test_a_session_that_runs_beside_this_one_has_not_ended(lab):
    refunds(lab).index()
    lab.prompt("Make refunds idempotent.", session="refunds")
    told = start(lab, "a")
    assert "may still be running" in told
    assert "Ended" not in told

    lab.hook("SessionEnd", "refunds")
    assert "Ended" in start(lab, "b")


def test_after_an_absence_the_longer_account_takes_its_place(lab):
    refunds(lab, start="2026-03-02").index()
    told = start(lab)
    assert "Recent work" in told
    assert "Ended" not in told
    assert told.count("Backfill the keys") == 1
