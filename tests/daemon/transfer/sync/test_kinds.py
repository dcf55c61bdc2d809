"""Every type of record, through sync and through an export."""

import os
import random

import pytest

from harness import ClockedMachine
from margent_daemon.store import merge
from margent_daemon.store.lineage import Version
from margent_daemon.store.records import State

SEEDS = range(int(os.environ.get("MARGENT_TEST_SEEDS", "1")))
UNKNOWN = merge.History(
    "5k3tch5k3tch",
    "sketch",
    None,
    [Version("r1", [], "m", "2027-01-01T00:00:00.000Z", "added", State.LIVE, {"lines": [1]})],
)


def sync(*folders):
    return [folder.json("sync") for folder in folders][-1]


def records(folder):
    stores, found = folder.machine.core.stores, []
    for name in stores.names():
        with stores.open(name).reading() as db:
            found += db.execute("SELECT type, id, state, revision, body FROM records")
    return sorted(found)


def with_untested_code(clones):
    origin = clones[0].machine.folder("origin")
    for name in ("cart", "cli"):
        origin.write(f"{name}.py", f"def {name}():\n    return 1\n")
    origin.commit()
    for clone in clones:
        clone.git("pull", "-q")


def with_a_pitfall(folder):
    for command, event, told in (
        ("tool list --long", "PostToolUseFailure", {"error": "unknown flag: --long"}),
        ("tool list --wide", "PostToolUse", {"tool_response": {"stdout": "ok"}}),
    ):
        folder.machine.now += 5
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": event}
        folder.hook(event, **call, **told)


@pytest.mark.parametrize("way", ["sync", "export"])
def test_every_kind_works_on_a_new_machine_that_clones_later(three, tmp_path, way):
    a = three[0]
    with_untested_code([a])
    a.add("staging port", "8443")
    a.rule("money", "Amounts are in cents", "--path", "pay/**")
    node = a.json("docs", "add-node", "On call", "--text", "Page the duty engineer")["id"]
    for words in (
        ["todo", "Rotate the keys"],
        ["finding", "Retries are not capped"],
        ["alias", "preprod", "staging"],
        ["concepts", "link", "checkout", "Redis", "--type", "depends_on"],
        ["bridges", "add", "checkout", node, "--rationale", "It wakes people"],
        ["test-map", "enable", "--ignore", "legacy/**"],
        ["test-map"],
        ["test-map", "dismiss", "cli.py", "--reason", "Tested by hand"],
    ):
        a.text(*words)
    with_a_pitfall(a)
    a.text("pitfalls", "dismiss", a.json("pitfalls")["pitfalls"][0]["id"])
    with a.machine.core.stores.open("global").writing() as db:
        merge.merge(db, [UNKNOWN], {})
    assert {row[0] for row in records(a)} == {*a.machine.core.schema.kinds, "sketch"}

    new = ClockedMachine(tmp_path / "new")
    home = new.folder(".")
    if way == "sync":
        home.text("sync", "remote", tmp_path / "remote.git")
        sync(a, home)
    else:
        a.text("export", file := tmp_path / "all.jsonl")
        home.text("import", file)
    assert records(home) == records(a)
    clone = new.folder("somewhere/else")
    clone.git("clone", "-q", a.path, ".")  # so its remote is another path
    assert clone.answer("preprod port") == "8443" and "in cents" in clone.read("pay/tax.py")
    assert "Rotate" in clone.text("todos") and "Retries" in clone.text("findings")
    assert "duty engineer" in clone.text("docs", "search", "duty")
    assert "Redis" in clone.text("concepts", "show", "checkout")
    assert "It wakes people" in clone.text("bridges")
    assert clone.json("test-map", "enable")["ignore"] == ["legacy/**"]
    assert clone.json("test-map")["total"] == 1
    new.shut_down()


def test_test_alerts_on_two_machines_keep_one_todo_and_both_options(three):
    a, b, _ = three
    with_untested_code([a, b])
    a.text("test-map", "enable", "--ignore", "legacy/**")
    b.text("test-map", "enable", "--indirect")
    for folder in (a, b):
        folder.text("test-map", "--todos")
    assert sync(a, b, a)["conflicts"] == 0
    first, _ = a.json("todos")["todos"]
    a.text("todo", "done", first["id"])
    b.machine.now -= 1e6
    assert b.json("test-map", "enable", "--no-indirect")["ignore"] == ["legacy/**"]
    sync(a, b, a)
    for folder in (a, b):
        (run,) = folder.json("test-map", "--todos")["projects"]
        assert (run["todos_added"], run["todos_closed"]) == (0, 0)
        assert len(folder.json("todos")["todos"]) == 1
        assert not folder.json("test-map", "enable")["indirect"]


def random_change(here, pick, step):
    one, other = pick.sample(["billing", "ledger", "refund"], 2)
    todos = [todo["id"] for todo in here.json("todos")["todos"]]
    nodes = [id_ for type_, id_, *_ in records(here) if type_ == "node"]
    bridges = [id_ for type_, id_, *_ in records(here) if type_ == "bridge"]
    choices = [
        ["todo", f"Task {step}"],
        ["alias", one, other],
        ["alias", "remove", one],
        ["concepts", "add", one, "--description", f"Meaning {step}"],
        ["concepts", "link", one, other],
        ["concepts", "link", one, other, "--remove"],
        ["docs", "add-node", f"Note {step}", "--text", "First"],
    ]
    choices += [["todo", "done", id_] for id_ in todos[:1]]
    choices += [["bridges", "remove", id_] for id_ in bridges[:1]]
    for id_ in nodes[:1]:
        choices += [["docs", verb, id_] for verb in ("remove-node", "restore-node")]
        choices += [["docs", "add-chunks", id_, f"Chunk {step}"]]
        choices += [["bridges", "add", one, id_, "--rationale", f"Reason {step}"]]
    done = here.run(*pick.choice(choices))
    assert done.status <= 2, done.stderr  # what it removes may not be there


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_to_other_records_converge(three, seed):
    pick, ids = random.Random(seed), set()
    for step in range(60):
        here = pick.choice(three)
        here.machine.now = 1_800_000_000 + pick.uniform(-1e7, 1e7)
        if pick.random() < 0.2:
            sync(here)
        else:
            random_change(here, pick, step)
            ids |= {row[1] for row in records(here)}
    sync(*three, *three[:2])
    for folder in three:
        assert records(folder) == records(three[0])
        assert ids == {row[1] for row in records(folder)}
        assert not sync(folder)["sent"] and folder.run("review").status <= 1
