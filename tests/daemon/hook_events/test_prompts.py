import pytest

PROMPT = "connect the report to the staging Postgres port"


@pytest.fixture(autouse=True)
def port(lab):
    return lab.add("staging Postgres port", "5433")


def test_a_hint_is_labelled_and_not_repeated(lab):
    context = lab.prompt(PROMPT)
    assert context.startswith("Margent stored notes") and "5433" in context
    assert lab.prompt(PROMPT) == ""
    assert [memory["value"] for memory in lab.json("hint", PROMPT)["hints"]] == ["5433"]


@pytest.mark.parametrize(
    "prompt",
    [
        "port?",
        f"/review {PROMPT}",
        f"<task-notification>{PROMPT}</task-notification>",
        "write a haiku about the autumn wind",
        "\ud83d half a character",
    ],
    ids=ascii,
)
def test_these_prompts_get_nothing(lab, prompt):
    assert lab.prompt(prompt) == ""


def test_hints_are_whole_entries_within_the_budget(lab):
    for name in ("report", "replica", "pooler", "proxy"):
        lab.add(f"staging Postgres {name} port", f"{'word ' * 30}end")
    context = lab.prompt(PROMPT)
    assert len(context) <= 600
    assert all(line.endswith(", from the user)") for line in context.splitlines()[1:])


def test_a_question_after_a_long_paste_is_heard(lab):
    assert "5433" in lab.prompt(f"<pasted_content id=1>{'0 ' * 50_000}</pasted_content>{PROMPT}")


def test_hints_can_be_switched_off(lab):
    lab.text("config", "set", "hints", "false")
    assert lab.prompt(PROMPT) == ""
