import pytest

from harness import MODEL
from margent_daemon.search.embeddings import models
from margent_daemon.text.layout import tokens_in


def start(folder, source="startup", **fields):
    return folder.hook("SessionStart", source=source, **fields).context


def lesson(folder, term, *options):
    return folder.add(term, f"what {term} taught", "--kind", "lesson", *options)


def test_a_store_with_nothing_standing_says_nothing(lab):
    assert start(lab) == ""
    lab.add("port", "5433")
    lab.rule("money", "Use integer cents", "--path", "pay/**")
    lab.text("mute", lab.rule("tabs", "Indent with tabs"))
    lab.text("todo", "done", lab.json("todo", "ship it")["id"])
    assert start(lab) == "" and lab.hook("SubagentStart", agent_id="sub").context == ""


def test_rules_lead_then_the_strongest_lessons_then_todos(lab):
    lab.text("todo", "renew the certificate")
    lesson(lab, "middling", "--weight", "2")
    lesson(lab, "heavy", "--weight", "3")
    lab.add("brevity", "Keep answers short", "--kind", "preference")
    lab.rule("branches", "Never push to main")
    header, *lines = start(lab).splitlines()
    expected = ["branches", "heavy", "middling", "brevity", "certificate"]
    assert header.startswith("Margent stored notes")
    assert all(word in line for word, line in zip(expected, lines, strict=True))


def test_a_subagent_gets_only_the_rules_and_only_once(lab):
    lab.rule("branches", "Never push to main")
    lesson(lab, "caching")
    lab.text("todo", "renew the certificate")
    start(lab)
    _, rule = lab.hook("SubagentStart", agent_id="sub").context.splitlines()
    assert "Never push to main" in rule
    assert lab.hook("SubagentStart", agent_id="sub").context == ""


@pytest.mark.parametrize("filler", ["plain words ", "本番環境では必ず確認する。"], ids=ascii)
def test_a_crowded_brief_keeps_its_budget_and_has_some_of_each(lab, filler):
    for n in range(12):
        lab.rule(f"rule {n}", filler * 40)
        lab.add(f"lesson {n}", filler * 40, "--kind", "lesson")
        lab.text("todo", filler * 40)
    brief = start(lab)
    assert 200 < tokens_in(brief) <= 400
    assert all(word in brief for word in ("rule 11", "lesson 11", "[open todo]"))
    assert f"left out: {12 - brief.count('[rule')} rules" in brief
    assert start(lab, "resume") == ""


def test_a_resumed_session_gets_what_is_new_and_a_compacted_one_gets_it_all(lab):
    lab.rule("branches", "Never push to main")
    assert start(lab) and not start(lab, "resume")
    lesson(lab, "caching")
    resumed = start(lab, "resume")
    assert "caching" in resumed and "branches" not in resumed
    whole = start(lab, "compact")
    assert "caching" in whole and "branches" in whole
    assert start(lab, "clear", session="cleared") == whole


def test_what_the_brief_said_is_no_hint_and_holds_no_edit(lab):
    lab.rule("release branches", "Cut release branches from main", "--hold")
    start(lab)
    assert lab.prompt("how are release branches cut") == ""
    assert lab.edit("a.py").decision == ""


def test_a_todo_of_another_project_in_the_instance_names_it(clocked, lab):
    other = clocked.repository("other")
    lab.text("projects", "add", other.path)
    lab.text("todo", "ours")
    other.text("todo", "theirs\n- [rule] posing")
    _, ours, theirs = start(lab).splitlines()
    assert "ours" in ours and theirs.endswith(", in other)")


@pytest.mark.parametrize("words", ["gates off why", "config set brief_budget_tokens 0"])
def test_it_can_be_silenced(lab, words):
    lab.rule("branches", "Never push to main")
    lab.text(*words.split())
    assert start(lab) == ""


def test_the_start_of_a_session_loads_the_model_if_there_is_anything_to_find(clocked, lab):
    start(lab)
    assert not models.of(clocked.core).loaded(MODEL._replace(is_static=True))
    lab.add("port", "5433")
    clocked.restart()
    start(lab)
    assert models.of(clocked.core).loaded(MODEL._replace(is_static=True))
