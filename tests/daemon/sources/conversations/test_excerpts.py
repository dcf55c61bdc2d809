import pytest

from margent_daemon.text.layout import tokens_in
from transcripts import Transcript

DECIDED = ["We decided to keep sessions in Redis.", "Let's use cookies instead of tokens."]


@pytest.fixture
def talk(lab):
    talk = Transcript(lab).user("Where should login sessions live?").assistant(" ".join(DECIDED))
    talk.user("Write it up, please.").assistant("The notes are long. " * 600).index()
    return talk


def test_each_step_names_the_next_and_its_cost(lab, talk):
    step, verbs = lab.json("recall", "login sessions")["next"][0], []
    while step:
        words = step["command"].split()
        assert abs(tokens_in(lab.text(*words)) - step["tokens"]) < 40
        verbs.append(words[0])
        step = next(iter(lab.json(*words)["next"]), None)
    assert verbs == ["digest", "decisions", "focus", "full", "full", "full"]


def test_a_digest_quotes_and_pages_lose_nothing(lab, talk):
    pages = [lab.json("full", talk.session, "--page", page)["messages"] for page in (1, 2, 3)]
    whole = "".join(message["text"] for page in pages for message in page)
    assert whole == "".join(row["text"] for row in lab.json("chat", "list")["rows"])
    quoted = [sentence["text"] for sentence in lab.json("digest", talk.session)["sentences"]]
    assert {"Where should login sessions live?", *DECIDED} <= set(quoted)
    assert all(sentence in whole for sentence in quoted)
    assert "only 3 pages" in lab.error("full", talk.session, "--page", 4)
    assert lab.json("focus", talk.session, "redis")["uuid"] == talk.records[1]["uuid"]


def test_a_decision_becomes_a_memory(lab, talk):
    decisions = lab.json("decisions")["decisions"]
    assert [decision["text"] for decision in decisions] == DECIDED
    memory = lab.json("decisions", "promote", decisions[1]["id"], "--term", "login")["memory"]
    assert (memory["kind"], memory["value"], memory["stale"]) == ("decision", DECIDED[1], False)
    assert talk.session in memory["source"]
    assert "states no decision" in lab.error("decisions", "promote", talk.records[0]["uuid"])


def test_an_id_must_name_one_thing(lab):
    for name in ("session-one", "session-two"):
        Transcript(lab, name).user(f"This is {name}").index()
    assert "several ids" in lab.error("digest", "session")
    assert "no session or message" in lab.error("digest", "zz")
    assert "digest session-t " in lab.text("recall", "two")
