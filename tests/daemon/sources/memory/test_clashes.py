"""A change that names the revision it is based on never overwrites a later one."""

import pytest

from harness import eventually


def test_a_stale_revision_is_refused(lab):
    id_ = lab.add("port", "5432")
    first = lab.json("show", id_)["revision"]
    second = lab.json("edit", id_, "--value", "5433", "--revision", first)["revision"]
    for words in (
        ["edit", id_, "--value", "1"],
        *([v, id_] for v in ("forget", "undo", "confirm")),
    ):
        assert "changed since" in lab.error(*words, "--revision", first)
    assert lab.json("show", id_)["revision"] == second
    lab.text("forget", id_, "--revision", second)
    assert "changed since" in lab.error("unforget", id_, "--revision", second)


def test_add_replaces_only_the_revision_that_it_names(lab):
    def add(value, replaces):
        return lab.json("add", "--term", "port", "--value", value, "--replaces", replaces)

    held = add("5432", "")["memory"]
    assert add("5432", "")["change"] == "unchanged"
    refused = add("5433", "")
    assert (refused["change"], refused["memory"]) == ("refused", held)
    assert add("5433", held["revision"])["change"] == "superseded"
    assert add("5434", held["revision"])["memory"]["value"] == "5433"


def test_of_a_pair_one_stays(lab):
    older, newer = lab.add("SMS vendor", "Twilio"), lab.add("SMS provider", "Vonage")
    lab.text("forget", older, "--keeping", newer)
    assert "so this one stays" in lab.error("forget", newer, "--keeping", older)
    assert [memory["id"] for memory in lab.json("list")["memories"]] == [newer]


@pytest.mark.parametrize("where", [[], ["--global"]])
def test_taking_an_answer_back_reopens_its_gap(lab, where):
    def gaps():
        return [(gap["text"], gap["count"]) for gap in lab.json("gaps")["gaps"]]

    question = "Who feeds the tapir?"
    lab.run("query", question)
    eventually(lambda: gaps() == [(question, 1)])
    id_ = lab.add(question, "The night keeper", *where)
    assert gaps() == []
    lab.text("forget", id_)
    eventually(lambda: gaps() == [(question, 1)])
    lab.text("unforget", id_)
    assert gaps() == []
    lab.text("undo", id_)
    eventually(lambda: gaps() == [(question, 1)])
