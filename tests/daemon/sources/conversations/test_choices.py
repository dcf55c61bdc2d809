import pytest

from margent_daemon.sources.conversations import choices
from margent_daemon.sources.conversations.outline import Said


def found(*messages):
    return [said.text for said in choices.among(Said("u", "t", *each) for each in messages)]


@pytest.mark.parametrize(
    "text",
    [
        "I changed my mind, take the least nested path first",
        "ok, let's drop the legacy endpoint",
        "No, put the cache in Redis instead.",
        "we don't want retries on payments",
    ],
)
def test_a_plain_statement_of_the_person_is_a_decision(text):
    assert found(("human", text)) == [text]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("human", "Should we go with Redis?"),
        ("human", "We haven't decided on a queue."),
        ("human", "Maybe we go with Redis."),
        ("human", "let's remove this too"),
        ("human", "```\n# we decided to retry\nx = 'we decided to retry'\n```"),
        ("assistant", "- ✅ Uses a set instead of a list"),
        ("assistant", "Now let me fix cart.go with the new name."),
        ("assistant", 'A note might read "we chose Redis for sessions".'),
    ],
)
def test_what_is_open_or_only_reported_is_no_decision(kind, text):
    assert found((kind, text)) == []


def test_answers_rejections_and_plans_are_decisions():
    answers = "> Which runner? Both work.\nVitest (Recommended)\n\n> All right?\nLooks good"
    assert found(
        ("human", answers, "answer"),
        ("human", "Why that? The log level stays at WARN.", "rejection"),
        ("human", "# Plan: Split the cart\n\nWe decided to keep it small.", "plan"),
    ) == [
        "Which runner? → Vitest",
        "The log level stays at WARN.",
        "Approved the plan: Split the cart",
    ]


@pytest.mark.parametrize(
    ("offer", "decided"),
    [
        ("## Option 1: Poll\n## Option 2: Use a webhook", ["let's do 2 → Use a webhook"]),
        ("1. Poll\n2. **Use a webhook**\n\nWhich?", ["let's do 2 → Use a webhook"]),
        ("1. Slow\n2. Costly\n\nFixes:\n1. Poll\n2. Use a webhook", []),
    ],
)
def test_a_number_is_given_with_the_option_that_it_picks(offer, decided):
    assert found(("assistant", offer), ("human", "let's do 2")) == decided


def test_a_long_question_is_cut_before_its_answer():
    short = choices.shortened("Which of these " + "many " * 30 + "runners? → Vitest", 60)
    assert short.endswith("… → Vitest")
    assert len(short) <= 60
