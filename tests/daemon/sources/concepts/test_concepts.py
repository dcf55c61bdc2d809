import json

import pytest

from margent_daemon.sources.concepts.bodies import concept_id
from margent_daemon.sources.concepts.extraction import extract
from margent_daemon.text.clock import DAY
from transcripts import Transcript


def names(folder, *words, env=None):
    found = folder.json("concepts", *(words or ["list"]), env=env)["concepts"]
    return {concept["name"] for concept in found}


def shown(folder, name):
    return folder.json("concepts", "show", name)


def links(folder, name):
    return {(k["source"], k["type"], k["target"]) for k in shown(folder, name)["links"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The checkout service depends on Redis.", [("checkout service", "depends_on", "Redis")]),
        ("Celery was replaced by Dramatiq.", [("Dramatiq", "replaces", "Celery")]),
        ("We replaced Celery with Dramatiq.", [("Dramatiq", "replaces", "Celery")]),
        ("The ledger is part of billing.", [("ledger", "part_of", "billing")]),
        ("Clock drift causes token expiry.", [("clock drift", "causes", "token expiry")]),
        ("Checkout does not depend on Redis.", []),
        ("Checkout depends on Redis?", []),
    ],
)
def test_cue_phrases_make_links(text, expected):
    assert extract(text).links == expected


def test_junk_names_nothing():
    assert not extract("OK thanks, that really looks good! Let me try the other thing 42.").names


def test_a_name_has_one_id_however_it_is_spelt():
    spellings = ["Retry-Policy", "retry policies", "retry_policy"]
    assert len({concept_id("default", name) for name in spellings}) == 1
    assert concept_id("default", "billing") != concept_id("default", "bill")


def test_concepts_follow_memories(lab):
    memory = lab.add("payment gateway", "The payment gateway depends on Stripe.")
    assert links(lab, "Stripe") == {("payment gateway", "depends_on", "Stripe")}
    lab.text("edit", memory, "--value", "The payment gateway depends on Adyen.")
    assert names(lab) == {"payment gateway", "Adyen"}
    assert lab.run("concepts", "context", "zebra").status == 1


def test_what_was_erased_does_not_live_on(lab):
    said = Transcript(lab).user("The zorblax engine depends on Redis.")
    said.tool("Bash", "The quux daemon depends on Kafka.", command="ls").index()
    lab.add("Redis", "port 6379")
    lab.text("concepts", "confirm", "zorblax engine")
    assert names(lab) == {"zorblax engine", "Redis"}
    lab.text("chat", "forget", said.session, "--yes")
    assert names(lab) == {"Redis"}
    files = [path for path in lab.machine.data.rglob("*") if path.is_file()]
    assert not [path for path in files if b"zorblax" in path.read_bytes()]
    Transcript(lab).user("The ledger depends on Redis.").index()
    assert names(lab) == {"ledger", "Redis"}


def test_decay_spares_what_was_written_or_confirmed(lab):
    lab.text("concepts", "store", "The ledger depends on Redis.")
    lab.text("concepts", "add", "dunning")
    assert lab.json("concepts", "confirm", "Redis")["trust"] == 0.51
    lab.machine.now += 30 * DAY
    assert shown(lab, "ledger")["concept"]["salience"] == 0.2
    lab.machine.now += 300 * DAY
    assert names(lab, "faded") == {"ledger", "Redis", "dunning"}
    assert lab.json("concepts", "prune") == {"done": False, "total": 1, "names": ["ledger"]}
    lab.text("concepts", "prune", "--yes")
    assert names(lab) == {"Redis", "dunning"}
    lab.text("concepts", "context", "how does dunning work?")
    lab.text("concepts", "store", "The ledger depends on Redis.")
    assert names(lab, "faded") == set()
    assert links(lab, "ledger") == {("ledger", "depends_on", "Redis")}


def test_search_and_merge(lab):
    lab.text("concepts", "link", "web hook", "payment gateway", "--type", "part of")
    lab.text("concepts", "add", "webhook")
    assert names(lab, "search", "paying") == {"payment gateway"}
    [pair] = lab.json("concepts", "merge-candidates")["candidates"]
    assert {pair["source"], pair["target"]} == {"web hook", "webhook"}
    lab.text("concepts", "merge", "web hook", "webhook")
    assert links(lab, "web hook") == {("webhook", "part_of", "payment gateway")}
    lab.text("concepts", "link", "webhook", "payment gateway", "--type", "part_of", "--remove")
    assert links(lab, "webhook") == set()
    lab.text("concepts", "remove", "webhook", "--yes")
    assert names(lab) == {"payment gateway"}


def test_a_context_is_switched_and_reset_for_one_session(lab):
    one = {"CLAUDE_CODE_SESSION_ID": "one"}
    lab.text("concepts", "add", "ledger")
    lab.text("concepts", "switch", "redesign", env=one)
    lab.text("concepts", "add", "journal", env=one)
    assert (names(lab), names(lab, env=one)) == ({"ledger"}, {"journal"})
    lab.text("concepts", "reset", "--yes", env=one)
    assert lab.json("concepts", "summary", env=one)["concepts"] == 0
    assert len(lab.json("concepts", "contexts")["contexts"]) == 2
    lab.text("concepts", "export", "out.json")
    assert json.loads((lab.path / "out.json").read_text())["concepts"][0]["name"] == "ledger"
    assert "--force" in lab.error("concepts", "export", "out.json")


def test_an_export_replaces_only_a_file_and_only_when_forced(lab):
    lab.text("concepts", "add", "dunning")
    file = lab.write("out/graph.json", "mine")
    assert "--force" in lab.error("concepts", "export", file)
    assert "is a folder" in lab.error("concepts", "export", "out", "--force")
    lab.text("concepts", "export", file, "--force")
    assert "dunning" in file.read_text()
