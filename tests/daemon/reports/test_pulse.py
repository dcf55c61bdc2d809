import json
import threading

import pytest

from margent_daemon.reports.pulse import lines, sources
from margent_daemon.reports.pulse.source import Item, PulseSource
from margent_daemon.text.clock import DAY
from margent_protocol.operations.pulse import LeftOut
from transcripts import Transcript

EVERY_SOURCE = ["memories", "docs", "chats", "code", "concepts"]
DECISION = "Refunds are possible for 30 days after delivery"


def say(lab, *texts):
    common = {"type": "user", "sessionId": "s1", "cwd": str(lab.path)}
    records = [
        common
        | {"uuid": f"message-{at}", "timestamp": f"2026-03-01T10:00:0{at}Z"}
        | {"message": {"role": "user", "content": text}}
        for at, text in enumerate(texts)
    ]
    logs = lab.machine.folder("logs")
    logs.write("s1.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    lab.text("index-chat", "--from", logs.path)


@pytest.fixture
def stocked(lab):
    lab.add("refund window", DECISION, "--kind", "decision")
    lab.text("docs", "add-node", "Refund window", "--text", "Support may extend a refund window.")
    lab.text("concepts", "add", "refund window")
    lab.write("billing.py", "def refund_window(order):\n    return 30\n")
    lab.text("scan", ".")
    say(lab, "The refund window feels short at Christmas.", f"Refund window: {DECISION}")
    return lab


def test_every_source_answers_without_repeats_and_within_the_budget(stocked):
    known = stocked.json("pulse", "refund window")
    assert [memory["value"] for memory in known["memories"]] == [DECISION]
    assert [passage["trail"] for passage in known["docs"]] == [["Refund window"]]
    assert [hit["uuid"] for hit in known["chats"]] == ["message-0"]
    assert [(found["file"], found["line"]) for found in known["code"]] == [("billing.py", 1)]
    assert known["concepts"][0]["name"] == "refund window"
    text = stocked.text("pulse", "refund window")
    for note in [line.rpartition("; ")[2] for line in text.splitlines() if line[0] == "-"]:
        assert stocked.run(*note.removesuffix(")").split()[1:]).status == 0
    short = stocked.text("pulse", "refund window", "--budget", "55")
    assert len(short) <= 220 and DECISION in short and "Raise --budget" in short

    stocked.text("mode", "separate")
    assert len(stocked.json("pulse", "refund window")["chats"]) == 2


def test_a_rule_file_is_quoted_by_its_section_on_the_topic_or_not_at_all(lab):
    opening = "This file guides agents that work in this repository. " * 12
    sections = "## Testing\n\nRun the unit tests with `make check`.\n\n## Style\n\nNo tabs.\n"
    lab.write("CLAUDE.md", f"# Guide\n\n{opening}\n\n{sections}")
    lab.text("rules", "import", ".")
    text = lab.text("pulse", "unit tests")
    assert "make check" in text and "Testing" in text and "guides agents" not in text
    assert lab.run("pulse", "tabs in the payment repository layer").status == 1


def test_narration_questions_and_bare_concepts_are_not_knowledge(lab):
    for _ in range(3):
        talk = Transcript(lab).user("Where is the `RetryQueue`?")
        talk.assistant("Now let me look at the `RetryQueue`.").index()
    assert lab.json("concepts", "list")["total"] == 1
    assert lab.run("pulse", "retry queue")[:2] == (1, "Nothing is known about that.\n")


def test_a_reversed_decision_follows_the_later_word(lab):
    first = Transcript(lab, start="2026-03-01T10:00:00")
    first.user("We keep the session cache in Redis, with a limit of one hour.").index()
    second = Transcript(lab, start="2026-04-01T10:00:00")
    second.user("Change of plan: the session cache is no longer in Redis, but SQLite.").index()
    _, later, earlier = lab.text("pulse", "session cache").splitlines()
    assert "SQLite" in later and "earlier" not in later
    assert "one hour" in earlier and "earlier" in earlier


def test_every_source_answers_by_words_without_the_model(stocked):
    stocked.machine.restart()
    bare = {"MARGENT_MODELS_DIR": str(stocked.machine.folder("no models").path)}
    known = stocked.json("pulse", "refund window", env=bare)
    assert [name for name in EVERY_SOURCE if known[name]] == EVERY_SOURCE


def test_an_unknown_topic_exits_1_and_logs_a_gap(stocked):
    assert stocked.run("pulse", "llama grooming at Christmas").status == 1
    assert [gap["text"] for gap in stocked.json("gaps")["gaps"]] == ["llama grooming at Christmas"]


def test_a_write_empties_only_its_own_source(stocked):
    def cached():
        return stocked.json("pulse", "refund window")["cached"]

    assert cached() == []
    assert cached() == EVERY_SOURCE
    stocked.text("docs", "add-node", "Shipping", "--text", "By boat")
    assert cached() == ["memories", "chats", "code", "concepts"]
    stocked.add("refund window", "14 days", "--kind", "decision")
    known = stocked.json("pulse", "refund window")
    assert [memory["value"] for memory in known["memories"]] == ["14 days"]
    assert {"docs", "chats", "code"} <= set(known["cached"])
    figures = next(s["figures"] for s in stocked.json("stats")["sections"] if s["name"] == "pulse")
    assert (figures["pulses"], figures["cache_hits"]) == (4, 9 + len(known["cached"]))


def test_the_cache_expires_and_drops_the_least_recent(lab):
    lab.text("config", "set", "cache_max_size", "2")
    lab.add("port", "5432")
    hits = [bool(lab.json("pulse", topic)["cached"]) for topic in "xyxzxy"]
    assert hits == [False, False, True, False, True, False]
    lab.machine.now += 59
    assert lab.json("pulse", "y")["cached"] == EVERY_SOURCE
    lab.machine.now += 1
    assert lab.json("pulse", "y")["cached"] == []


def test_a_cached_memory_goes_stale_with_its_file(lab):
    lab.write("db.toml", "port = 5432\n")
    lab.add("database port", "5432", "--source", "db.toml:1")
    assert "STALE" not in lab.text("pulse", "database port")
    lab.write("db.toml", "port = 6000\n")
    known = lab.json("pulse", "database port")
    assert "memories" in known["cached"] and known["memories"][0]["stale"]
    assert "STALE" in lab.text("pulse", "database port")


def test_a_slow_or_failed_source_is_named_and_left_out(lab, monkeypatch):
    released = threading.Event()

    def show(_call, _topic, found):
        released.set()  # sources are awaited in order, so the slow one has been given up
        return Item(LeftOut("wiki", found), found, "wiki")

    more = [
        PulseSource("slow", lambda *_: [released.wait(60)], show, seconds=0),
        PulseSource("broken", lambda *_: [1 / 0], show),
        PulseSource("wiki", lambda *_: ["A page"], show),
    ]
    monkeypatch.setattr(sources, "available", lambda _: [*sources.BUILT_IN, *more])
    lab.add("database port", "5432")
    text = lab.text("pulse", "database port")
    assert "5432" in text and "Wiki:\n- A page (wiki)" in text
    assert "Left out slow: no answer" in text and "Left out broken: failed" in text


def test_an_isolated_source_takes_no_part(lab):
    lab.add("database port", "5432")
    assert lab.json("isolate", "memory")["isolated"] == ["memories"]
    lab.text("isolate", "concepts")
    told = "Nothing found.\nIsolated: concepts, memories.\n"
    assert lab.run("pulse", "database port")[:2] == (1, told)
    assert lab.json("gaps")["total"] == 0
    lab.text("collaborate", "memories")
    assert "5432" in lab.text("pulse", "database port")
    assert "The sources are memories, docs" in lab.error("isolate", "zzz")


def test_a_flash_needs_a_shift_a_dormant_concept_and_its_gap(lab):
    lab.text("concepts", "link", "checkout", "coupons")
    lab.text("concepts", "link", "shipping", "customs")

    def flashes(*topics):
        return [(lab.json("pulse", topic)["flash"] or {}).get("name") for topic in topics]

    assert flashes("checkout", "shipping") == [None, None]
    lab.machine.now += 90 * DAY
    assert flashes("shipping", "checkout") == [None, "coupons"]
    assert flashes("shipping", "checkout", "shipping") == [None, None, "customs"]
    assert flashes("shipping", "shipping", "shipping") == [None, None, None]
    assert "Flash:\n- coupons, a dormant concept" in lab.text("pulse", "checkout")


def test_a_line_that_is_not_shown_hides_no_repeat():
    other, said = Item(None, "Invoices go out nightly", ""), Item(None, "", "", passage=DECISION)
    assert lines.without_repeats({"docs": [other, said], "chats": [said]}, 1)["chats"] == [said]
    assert lines.without_repeats({"docs": [other, said], "chats": [said]}, 2)["chats"] == []
