import pytest

from margent_daemon.sources.conversations import prose
from transcripts import Transcript

REPORT = (
    "All 12 tests pass. Here's a summary:\n\n"
    "- ✅ **Refunds** now keep the tax of the original order, whatever today's rate is.\n\n"
    "Shall I commit?"
)
TOLD = "Refunds now keep the tax of the original order, whatever today's rate is."
COMPACTED = (
    "This session is being continued from a previous conversation.\n"
    "1. Primary Request and Intent:\n   The user wants partial refunds."
)


def titles(lab):
    return [session["title"] for session in lab.json("recent")["sessions"]]


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("Implement the following plan:\n\n# Plan: Split the cart\n\nText", "Split the cart"),
        ("[Image #1] Why is **this** red?", "Why is this red?"),
        (COMPACTED, "The user wants partial refunds."),
        ("修复退款", "修复退款"),
    ],
)
def test_the_title_is_the_first_real_request(lab, opening, title):
    talk = Transcript(lab).command("/clear").command("/model", "opus")
    talk.user("Hi there!").assistant("Hello.").user(opening).assistant(REPORT).index()
    assert titles(lab) == [title]
    assert lab.json("digest", talk.session)["title"] == title
    assert lab.json("chat", "sessions")["sessions"][0]["opening"] == title


def test_a_command_that_the_agent_answers_is_a_request(lab):
    Transcript(lab).command("/clear").command("/review").assistant(REPORT).index()
    assert titles(lab) == ["/review"]


def test_warm_ups_and_empty_sessions_are_not_listed(lab):
    Transcript(lab).user("Add refunds").assistant(REPORT).index()
    later = "2026-03-03T09:00:00"
    Transcript(lab, start=later).command("/clear").index()
    Transcript(lab, start=later).user("Warmup").assistant("I am ready to help.").index()
    assert [each["title"] for each in lab.json("recent", 1)["sessions"]] == ["Add refunds"]
    assert lab.json("chat", "sessions")["total"] == 1
    assert "Left out 2 sessions" in lab.text("chat", "sessions")


def test_the_outcome_is_the_report_on_the_work_and_then_its_commit(lab):
    talk = Transcript(lab).user("Add refunds").assistant("Now let me fix the first test:")
    talk.tool("Bash", command="pytest").assistant(REPORT).user("commit")
    talk.tool("Bash", command="git commit").assistant("Committed as `1a2b3c4`. Hooks passed.")
    talk.command("/exit").index()
    assert lab.json("reorient")["outcome"] == f"{TOLD} Committed as `1a2b3c4`."
    assert TOLD in lab.text("reorient")
    quoted = [each["text"] for each in lab.json("digest", talk.session)["sentences"]]
    assert quoted == ["Add refunds", TOLD, "Committed as `1a2b3c4`."]


@pytest.mark.parametrize(
    "report",
    [
        "The refund tests do not pass on Windows.",
        "Two tests still fail, and the other ten pass.",
        "Nothing was committed, because the hook refused.",
        "The migration is not done.",
    ],
)
def test_bad_news_is_the_outcome(lab, report):
    talk = Transcript(lab).user("Add refunds").assistant(REPORT)
    talk.user("Check it again").assistant(report).index()
    assert lab.json("reorient")["outcome"] == report


def test_an_interruption_is_told(lab):
    talk = Transcript(lab).user("Add refunds").assistant("Let me read the cart first.")
    talk.user("[Request interrupted by user]").index()
    assert lab.json("reorient")["outcome"] == "Interrupted before any report."
    talk.user("Add them to the cart").assistant(REPORT).user("Now the invoices").index()
    assert lab.json("reorient")["outcome"] == f"Interrupted. Before that: {TOLD}"
    assert "interrupted" in lab.text("digest", talk.session)


@pytest.mark.parametrize(
    ("text", "is_narration"),
    [
        ("Now let me fix the first test:", True),
        ("Perfect! I'll run the linter next.", True),
        ("Now update the docs:", True),
        ("The cache was stale. Let me clear it.", False),
        ("Now refunds keep their tax.", False),
        ("I have added the index.", False),
    ],
)
def test_narration_only_announces(text, is_narration):
    assert prose.is_narration(text) == is_narration


def test_a_hit_names_its_conversation(lab):
    talk = Transcript(lab).user("Add refunds").assistant("Added.")
    talk.user("What about vouchers?").assistant("Vouchers are never paid out.").index()
    assert lab.text("recall", "vouchers").splitlines()[0].endswith(": Add refunds")


def test_a_summary_titles_the_session_that_it_is_of(lab):
    first = Transcript(lab).user("It is red again").assistant(REPORT)
    first.index()
    later = Transcript(lab, start="2026-03-03T09:00:00")
    leaf = first.records[-1]["uuid"]
    later.records.append({"type": "summary", "summary": "Refund tax fix", "leafUuid": leaf})
    later.user("Add vouchers").assistant("Added.").index()
    assert titles(lab) == ["Add vouchers", "Refund tax fix"]


@pytest.mark.parametrize("prompt", ["[Image #1]", "```\nKeyError: tax\n```"])
def test_a_prompt_without_prose_still_makes_a_conversation(lab, prompt):
    Transcript(lab).user(prompt).assistant("The order has no tax field.").index()
    assert "tax" in titles(lab)[0]
