import json

import pytest

from margent_daemon.runtime.call import Call, Caller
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


def discuss(lab, text, times=3):
    """Has the agent say something in several conversations, and returns their ids."""
    talks = [Transcript(lab).assistant(text) for _ in range(times)]
    for talk in talks:
        talk.index()
    return [talk.session for talk in talks]


def test_names_that_recur_across_conversations_are_learnt_and_linked(lab):
    text = "The cache causes test failures, as `RetryQueue` in src/pay/ledger.py has a bug."
    once = Transcript(lab)
    for _ in range(5):
        once.assistant(text)
    once.index()
    discuss(lab, text, 1)
    assert names(lab) == set()
    discuss(lab, text, 1)
    assert names(lab) == {"RetryQueue", "ledger.py"}
    [(one, type_, other)] = links(lab, "RetryQueue")
    assert ({one, other}, type_) == ({"RetryQueue", "ledger.py"}, "related_to")
    assert "RetryQueue: comes up with ledger.py" in lab.text("pulse", "retry queue")


def test_frequent_concepts_that_seldom_meet_are_not_linked(lab):
    talk = Transcript(lab)
    for at in range(12):
        talk.user(f"Look at `RetryQueue`, take {at}.").user(f"Look at `TaxTable`, take {at}.")
    talk.user("Compare `RetryQueue` with `TaxTable`.").user("Is `RetryQueue` in `TaxTable`?")
    talk.index()
    assert (names(lab), links(lab, "TaxTable")) == ({"RetryQueue", "TaxTable"}, set())


def test_concepts_follow_the_headings_of_documents(lab):
    for name in "abc":
        lab.write(f"docs/{name}.md", "# Overview\n\nText.\n\n## Dunning letters\n\nText.\n")
    lab.text("index-docs", "docs")
    assert names(lab) == {"dunning letters"}
    lab.machine.now += 1
    lab.write("docs/a.md", "# Overview\n\nOther text.\n")
    lab.text("index-docs", "docs")
    assert names(lab) == set()


def test_what_was_erased_does_not_live_on(lab):
    sessions = discuss(lab, "The zorblax engine depends on Redis.")
    for _ in range(3):
        Transcript(lab).tool("Bash", "The quux daemon depends on Kafka.", command="ls").index()
    lab.add("Redis", "port 6379")
    lab.text("concepts", "confirm", "zorblax engine")
    assert names(lab) == {"zorblax engine", "Redis"}
    for session in sessions:
        lab.text("chat", "forget", session, "--yes")
    assert (names(lab), links(lab, "Redis")) == ({"Redis"}, set())
    files = [path for path in lab.machine.data.rglob("*") if path.is_file()]
    assert not [path for path in files if b"zorblax" in path.read_bytes()]
    discuss(lab, "The tax ledger depends on Redis.")
    assert names(lab) == {"tax ledger", "Redis"}


def test_an_older_store_relearns_its_conversations_and_keeps_what_was_touched(lab):
    discuss(lab, "The `RetryQueue` is full.")
    lab.text("concepts", "store", "The cache causes drift. The ledger uses the cart.")
    lab.text("concepts", "confirm", "ledger")
    lab.text("concepts", "remove", "RetryQueue", "--yes")
    discuss(lab, "The `TaxTable` is empty.")
    lab.text("concepts", "list")
    with Call(lab.machine.core, Caller(str(lab.path), lab.machine.env)).transaction() as call:
        call.write(call.instance).execute(
            "UPDATE concept_evidence SET source = replace(source, 'turn ', 'message ');"
            "UPDATE concept_cursors SET feed = 'messages' WHERE feed = 'conversations'"
        )
    assert (names(lab), links(lab, "ledger")) == ({"ledger", "TaxTable"}, set())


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
