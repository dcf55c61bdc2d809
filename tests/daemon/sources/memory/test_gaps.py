import pytest


def gaps(folder):
    return {gap["text"]: gap["count"] for gap in folder.json("gaps")["gaps"]}


def test_misses_in_other_words_count_as_one(lab):
    for question in ("prod db port", "What is the production database port?", "prod db port"):
        lab.answer(question)
    lab.answer("staging db port")
    assert gaps(lab) == {"prod db port": 3, "staging db port": 1}


def test_different_questions_about_one_thing_stay_apart(lab):
    lab.answer("where are backups kept")
    lab.answer("how long are backups kept")
    assert len(gaps(lab)) == 2


@pytest.mark.parametrize("options", [[], ["--global"]])
def test_an_answer_closes_its_gap_and_no_neighbour(lab, options):
    lab.answer("prod db port")
    lab.answer("staging db port")
    added = lab.json("add", "--term", "production database port", "--value", "6432", *options)
    assert added["closed_gaps"] == ["prod db port"]
    assert gaps(lab) == {"staging db port": 1}


def test_an_edit_closes_a_gap(lab):
    id_ = lab.add("texting", "Twilio")
    lab.answer("reminder vendor")
    assert '"reminder vendor"' in lab.text("edit", id_, "--cue", "reminder vendor")
    assert gaps(lab) == {}


def test_a_gap_that_an_alias_answers_is_not_listed(lab):
    lab.add("back office port", "8080")
    lab.answer("bo port")
    assert gaps(lab) == {"bo port": 1}
    lab.text("alias", "bo", "back office")
    assert gaps(lab) == {}


def test_a_question_without_words_is_logged_and_breaks_nothing(lab):
    lab.answer("???")
    lab.add("port", "1")
    assert gaps(lab) == {"???": 1}
