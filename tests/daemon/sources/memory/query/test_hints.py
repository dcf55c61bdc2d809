import pytest

BEFORE = "I merged the billing branch this morning and rebased on top of it."
AFTER = "Please find out why before we cut the release, and keep the change small."


@pytest.fixture(params=["with the model", "without it"])
def taught(request, clocked, lab, tmp_path):
    if request.param == "without it":
        clocked.env["MARGENT_MODELS_DIR"] = str(tmp_path / "none")
    lab.add("stale bundle", "Rebuild the assets first", "--cue", "browser tests failing")
    lab.add("test output format", "JUnit XML, written to the reports folder")
    lab.text("hint", "load the word vectors")
    return lab


@pytest.mark.parametrize("repeats", [0, 1, 20])
def test_a_sentence_gets_its_hint_whatever_surrounds_it(taught, repeats):
    asked = "A lot of the browser tests are failing."
    prompt = " ".join([*[BEFORE] * repeats, asked, *[AFTER] * repeats])
    given = taught.prompt(prompt)
    assert "Rebuild the assets" in given
    assert given.splitlines()[1:] == taught.text("hint", prompt).splitlines()


@pytest.mark.parametrize(
    "prompt",
    [
        f"Open the docs in a browser. {BEFORE} Add tests for the parser. The upload is failing.",
        "write the output of that script to a file",
    ],
)
def test_scattered_or_everyday_words_get_no_hint(taught, prompt):
    assert taught.json("hint", prompt)["hints"] == []


def test_a_fact_about_a_sibling_does_not_take_the_place_of_a_hint(lab):
    lab.add("staging Postgres port", "5433")
    lab.rule("Postgres ports", "Read them from the environment")
    hints = lab.json("hint", "connect the report to the production Postgres port")["hints"]
    assert [hint["term"] for hint in hints] == ["Postgres ports"]
