import shlex

import pytest

from margent_daemon.text.clock import DAY
from transcripts import Transcript


def concerns(folder, *options):
    found = folder.json("review", *options)["concerns"]
    return [(each["problem"], *(memory["id"] for memory in each["memories"])) for each in found]


def test_a_sound_store_needs_no_review(lab):
    assert lab.run("review")[:2] == (0, "Nothing needs review.\n")
    lab.add("port", "1")
    assert lab.run("review").status == 0


@pytest.mark.parametrize("choice", [0, -1])
def test_each_concern_is_listed_once_and_its_command_mends_it(clocked, lab, choice):
    unused = lab.add("mascot", "otter")
    clocked.now += 31 * DAY
    lab.write("app.toml", "workers = 4\n")
    stale = lab.add("workers", "4", "--source", "app.toml")
    lab.write("app.toml", "workers = 4 # at least\n")
    twilio, port = lab.add("SMS vendor", "Twilio"), lab.add("db port", "5433")
    clocked.now += 1
    vonage, twin = lab.add("SMS provider", "Vonage"), lab.add("database port", "5433")
    assert set(concerns(lab)) == {
        ("stale", stale),
        ("contradiction", vonage, twilio),
        ("duplicate", twin, port),
        ("unused", unused),
    }
    done = lab.run("review")
    assert done.status == 1
    for concern in lab.json("review")["concerns"]:
        command = concern["mends"][choice]["command"]
        assert command in done.stdout
        lab.text(*shlex.split(command)[1:])
    assert concerns(lab) == []


def test_an_answer_or_an_injection_is_use(clocked, lab):
    lab.add("queue broker", "RabbitMQ")
    lab.rule("money", "cents", "--path", "pay/**")
    listed = lab.add("mascot", "otter")
    assert lab.answer("queue broker") and lab.read("pay/tax.py") and lab.text("show", listed)
    assert concerns(lab, "--unused-days", "0") == [("unused", listed)]
    clocked.now += 100 * DAY
    lab.hook("SessionStart", session="later", source="startup")
    assert concerns(lab) == [("unused", listed)]


def test_overlaps_that_add_could_not_see_are_found(clocked, lab):
    forgotten = lab.add("SMS vendor", "Twilio")
    lab.text("forget", forgotten)
    lab.add("SMS provider", "Vonage")
    lab.add("editor", "vim")
    assert concerns(lab) == []
    lab.text("unforget", forgotten)
    clocked.repository("other").add("editor", "helix", "--global")
    assert [problem for problem, *_ in concerns(lab)] == ["contradiction"] * 2


def test_a_new_value_ends_a_confirmed_truce(lab):
    old, new = lab.add("SMS vendor", "Twilio"), lab.add("SMS provider", "Twilio")
    lab.text("confirm", new, "--beside", old)
    assert concerns(lab) == []
    lab.text("edit", new, "--value", "Vonage")
    assert len(concerns(lab)) == 1


def test_the_limit_says_that_there_is_more(lab):
    for term in ("mascot", "queue", "port"):
        lab.add(term, "x")
    found = lab.json("review", "--unused-days", "0", "--limit", "2")
    assert (len(found["concerns"]), found["has_more"]) == (2, True)


def test_a_copy_of_a_file_that_is_now_ignored_is_listed_with_what_erases_it(lab):
    path = lab.write("pay.md", "walrus")
    Transcript(lab).user("Look").tool("Read", "walrus", file_path=str(path)).index()
    lab.write(".gitignore", "pay.md\n")
    told = lab.text("review")
    assert "pay.md: " in told and "walrus" not in told
    lab.text(*told.partition("to erase the copies: margent ")[2].split())
    assert lab.text("review") == "Nothing needs review.\n"
