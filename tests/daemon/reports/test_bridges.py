import pytest

from margent_daemon.store import records
from margent_daemon.text.clock import DAY

LETTERS = "After ten days we send a polite letter, and after twenty we close the account."


@pytest.fixture
def ends(lab):
    lab.text("concepts", "add", "dunning")
    lab.text("docs", "add-node", "Late payers", "--text", LETTERS)
    return lab


def join(lab):
    return lab.json("bridges", "add", "dunning", "Late payers", "--rationale", "our word for it")


def only_bridge(lab):
    (bridge,) = lab.json("bridges")["bridges"]
    return bridge


def on_later_days(lab, count, topic):
    for _ in range(count):
        lab.machine.now += DAY
        lab.text("pulse", topic)


def test_only_a_bridge_reaches_a_section_that_never_names_the_concept(ends):
    assert "polite letter" not in ends.text("pulse", "dunning")
    join(ends)
    known = ends.json("pulse", "dunning")
    assert (known["docs"], [bridge["text"] for bridge in known["bridges"]]) == ([], [LETTERS])
    assert "polite letter" in ends.text("pulse", "dunning")
    assert "dunning -> Late payers" in ends.text("pulse", "late payers")
    ends.text("concepts", "add", "collections")
    ends.text("concepts", "merge", "dunning", "collections")
    assert "polite letter" in ends.text("pulse", "collections")


def test_five_occasions_confirm_the_concept_and_repeats_do_not(ends):
    def confirmations():
        return ends.json("concepts", "show", "dunning")["concept"]["confirmations"]

    id_ = join(ends)["id"]
    for _ in range(6):
        ends.text("pulse", "dunning")
    assert (only_bridge(ends)["uses"], only_bridge(ends)["strength"]) == (1, 0.7)
    on_later_days(ends, 3, "dunning")
    assert confirmations() == 0
    on_later_days(ends, 1, "dunning")
    assert confirmations() == 1
    on_later_days(ends, 2, "dunning")
    assert (only_bridge(ends)["strength"], confirmations()) == (1, 1)
    with ends.machine.core.stores.open("lab").reading() as db:
        assert len(records.history(db, id_)) == 1
    ends.machine.now += 30 * DAY
    assert only_bridge(ends)["strength"] == 0.5
    ends.machine.now += 900 * DAY
    assert "polite letter" in ends.text("pulse", "dunning")


def test_a_bridge_forms_fades_and_stays_removed(ends):
    on_later_days(ends, 2, "dunning late payers")
    assert ends.json("bridges")["total"] == 0
    on_later_days(ends, 1, "dunning late payers")
    assert (only_bridge(ends)["strength"], only_bridge(ends)["rationale"]) == (0.3, None)
    assert "polite letter" in ends.text("pulse", "dunning")
    ends.machine.now += 90 * DAY
    assert "polite letter" not in ends.text("pulse", "dunning")
    id_ = only_bridge(ends)["id"]
    ends.text("bridges", "remove", id_)
    on_later_days(ends, 3, "dunning late payers")
    assert ends.json("bridges")["total"] == 0
    assert join(ends)["id"] == id_


def test_a_bridge_needs_both_ends_and_a_reason(ends):
    assert "no concept" in ends.error("bridges", "add", "x", "Late payers", "--rationale", "y")
    assert "no node" in ends.error("bridges", "add", "dunning", "nowhere", "--rationale", "y")
    assert "empty" in ends.error("bridges", "add", "dunning", "Late payers", "--rationale", " ")
