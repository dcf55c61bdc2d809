"""Machines in this process, and a real bare repository between them."""

import http.server
import os
import random
import shutil
import threading

import pytest

from harness import ClockedMachine
from margent_daemon.sources.concepts.bodies import CONCEPTS, concept_id
from margent_daemon.store import merge
from margent_daemon.store.records import Stamp
from margent_daemon.transfer.sync import cursors
from margent_daemon.transfer.sync.git_remote import GitRemote
from margent_daemon.transfer.sync.inbox import Inbox
from transcripts import Transcript

SEEDS = range(int(os.environ.get("MARGENT_TEST_SEEDS", "1")))


def sync(*folders):
    return [folder.json("sync") for folder in folders][-1]


def values(folder):
    return {m["id"]: m["value"] for m in folder.json("list", "--limit", "999")["memories"]}


def revisions(folder):
    with folder.machine.core.stores.open(folder.path.name).reading() as db:
        return {h.id: h.revisions for h in merge.histories(db, "type = 'memory'")}


def test_fields_merge_and_a_conflict_is_reviewed_and_settled(three):
    a, b, _ = three
    b.machine.folder(".").write(".gitconfig", "[commit]\ngpgSign=true\n[push]\ngpgSign=true\n")
    port, mine = a.add("port", "8000"), b.add("host", "alpha")
    a.text("prefer", "Answer briefly", "--global")
    sync(a, b, a)
    assert values(a) == values(b) and {port, mine} < set(values(b)) and len(values(b)) == 3
    assert sync(b) == {"received": 0, "sent": 0, "conflicts": 0, "skipped": []}
    a.text("edit", port, "--value", "8001", "--cue", "starting")
    b.text("edit", port, "--value", "8002", "--cue", "proxying")
    assert sync(a, b, a)["conflicts"] == 1
    concern = a.json("review")["concerns"][0]
    assert {m["value"] for m in concern["memories"]} == {"8001", "8002"}
    assert set(concern["memories"][0]["cues"]) == {"starting", "proxying"}
    a.text(*concern["mends"][1]["command"].split()[1:])
    assert sync(a, b)["conflicts"] == 0
    assert values(b)[port] == concern["memories"][1]["value"]

    a.text("forget", mine)
    b.text("edit", mine, "--value", "beta")
    sync(a, b, a)
    assert mine not in values(a) | values(b) and "beta" in a.text("review")
    a.text("purge", mine, "--yes")
    assert sync(a, b)["conflicts"] == 0
    assert [version.body for version in revisions(b)[mine]] == [{}] * 5  # the merge too


def test_an_outage_a_reset_a_late_clone_and_conversations(three, tmp_path):
    a, b, _ = three
    port, remote = a.add("port", "8000"), tmp_path / "remote.git"
    Transcript(a, "talk").user("The walrus plan").user("The heron plan").index()
    assert "neither" in a.error("sync", "remote", "--", "--upload-pack=x")
    sync(a)
    shutil.rmtree(remote)
    a.text("edit", port, "--value", "9000")
    assert "kept for the next sync" in a.error("sync", status=3)
    assert a.json("sync", "status")["pending"] == 1
    a.git("init", "-q", "--bare", remote)
    sync(a, b)
    assert values(b) == {port: "9000"} and not b.json("recall", "walrus")["hits"]

    late = ClockedMachine(tmp_path / "late")
    late.folder(".").text("sync", "remote", remote)
    late.folder(".").text("sync", "auto", "on")
    clone = late.folder("elsewhere")
    clone.git("clone", "-q", a.machine.home / "origin", ".")
    assert values(clone) == {port: "9000"}
    late.shut_down()

    for folder in (a, b):
        folder.text("sync", "conversations", "on")
    assert sync(a, b)["sent"] == 0 and b.json("recall", "walrus")["hits"]
    a.text("chat", "forget", "--match", "walrus", "--yes")
    sync(a, b)
    assert not b.json("recall", "walrus")["hits"] and b.json("recall", "heron")["hits"]


def test_what_a_newer_version_wrote_passes_through(three):
    a, b, c = three
    port = a.add("port", "8000")
    with a.machine.core.stores.open("shop-0").writing() as db:
        for table in ("records", "revisions"):
            db.execute(f"UPDATE {table} SET body = json_set(body, '$.colour', 'teal')")
    sync(a, b)
    b.text("edit", port, "--value", "9000")
    sync(b, c)
    assert revisions(c)[port][-1].body.items() >= {"colour": "teal", "value": "9000"}.items()


def interrupted(folder, pick, rival):
    """Dies just before or after a step, or finds that a rival has pushed first."""
    steps = [(Inbox, "take"), (GitRemote, "commit"), (GitRemote, "push"), (cursors, "save")]
    (owner, name), how = pick.choice(steps), pick.choice(["before", "after", "race"])
    step = getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch:

        def faulty(*arguments):
            patch.undo()
            if how == "race":
                sync(rival)
                return step(*arguments)
            if how == "after":
                step(*arguments)
            raise OSError("interrupted")

        patch.setattr(owner, name, faulty)
        done = folder.run("sync")
    assert done.status == 0 or "interrupted" in done.stderr


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_converge_and_lose_nothing(three, seed):
    pick, written, purged, forgotten = random.Random(seed), {}, set(), set()
    for step in range(70):
        here, rival = pick.sample(three, 2)
        here.machine.now = 1_800_000_000 + pick.uniform(-1e7, 1e7)
        live, value, dice = sorted(values(here)), f"value {step}", pick.random()
        if dice < 0.12 or not live:
            written[here.add(f"term{step}", value)] = {value}
        elif dice < 0.55:
            here.text("edit", id_ := pick.choice(live), "--value", value)
            written[id_].add(value)
        elif dice < 0.63:
            here.text("forget", id_ := pick.choice(live))
            forgotten.add(id_)
            if pick.random() < 0.4:
                here.text("purge", id_, "--yes")
                purged.add(id_)
        elif dice < 0.8:
            sync(here)
        else:
            interrupted(here, pick, rival)
    sync(*three, *three[:2])
    first = three[0]
    for folder in three:
        assert (values(folder), revisions(folder)) == (values(first), revisions(first))
        assert not (last := sync(folder))["sent"] and not last["received"]
    assert set(values(first)) == set(written) - forgotten
    review = first.text("review", "--limit", "999")
    for id_, versions in revisions(first).items():
        kept = {version.body["value"] for version in versions if version.body}
        assert kept == (set() if id_ in purged else written[id_])
        if id_ not in forgotten:
            # An edit that no other was made on top of is in force, or in review.
            past = {}
            for v in versions:
                past[v.id] = set(v.parents).union(*(past[parent] for parent in v.parents))
            edits = [v for v in versions if v.machine]
            for v in edits:
                if not any(v.id in past[other.id] for other in edits):
                    said = v.body["value"]
                    assert said == values(first)[id_] or f"{said}\n" in review


def test_moves_and_a_copied_or_restored_data_folder(three, tmp_path):
    a, b, _ = three
    port = a.add("port", "8000")
    a.text("todo", "Renew the certificate")
    sync(a, b)
    b.text("projects", "add", ".", "--instance", "work")
    a.text("edit", port, "--value", "9000")
    sync(b, a, b)
    assert values(a) == values(b) == {port: "9000"} and len(b.json("todos")["todos"]) == 1
    assert not b.json("list", "--instance", "shop-1")["total"]

    a.machine.core.stores.close_all()
    twin = ClockedMachine(tmp_path / "twin")
    shutil.copytree(a.machine.data, twin.data, dirs_exist_ok=True)
    copy = twin.folder(a.path)
    added = {a.add("host", "alpha"), copy.add("user", "deploy")}
    sync(a, copy, a)
    assert set(values(a)) == set(values(copy)) == {port, *added}

    a.machine.core.stores.close_all()
    store = a.machine.data / "shop-0/margent.db"
    earlier = store.read_bytes()
    a.text("forget", port)
    sync(a)
    a.machine.core.stores.close_all()
    store.write_bytes(earlier)
    sync(a, copy)
    assert set(values(a)) == set(values(copy)) == added
    twin.shut_down()


def test_a_remote_that_wants_a_password_fails_without_asking(lab):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asked = lab.path / "asked"
    (askpass := lab.write("askpass", f"#!/bin/sh\ntouch {asked}\n")).chmod(0o755)
    lab.machine.folder(".").write(".gitconfig", f"[core]\naskPass={askpass}\n")
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        lab.text("sync", "remote", f"http://t0ken@127.0.0.1:{server.server_port}/memory.git")
        error = lab.error("sync", status=3)
        server.shutdown()
    assert "prompts disabled" in error and not asked.exists()
    assert "t0ken" not in error + lab.text("sync", "status")


def test_concepts_travel_and_housekeeping_spares_a_concurrent_edit(three):
    a, b, _ = three
    a.text("concepts", "add", "billing")
    sync(a, b)
    stamp, id_ = Stamp("m", "2027-01-01T00:00:00.000Z"), concept_id("default", "billing")
    with a.machine.core.stores.open("shop-0").writing() as db:
        CONCEPTS.purge(db, *CONCEPTS.select(db, "id = ?", (id_,)), stamp)
    b.text("concepts", "add", "billing", "--description", "Charging customers")
    sync(a, b, a)
    with a.machine.core.stores.open("shop-0").reading() as db:
        assert [c.body.description for c in CONCEPTS.in_state(db)] == ["Charging customers"]


def test_a_restore_wins_on_every_machine_but_brings_back_nothing_erased(three):
    a, b, _ = three
    lost, edited, secret = (a.add(term, term) for term in ("port", "host", "zygomatic"))
    sync(a, b)
    a.text("backup")
    later, regretted = a.add("user", "deploy"), a.add("address", "Elm Street")
    a.text("forget", lost)
    b.text("edit", edited, "--value", "wrong")
    Transcript(b, "talk").user("The walrus plan").index()
    for folder in (a, b):
        folder.text("sync", "conversations", "on")
    sync(a, b, a)
    for id_ in (secret, regretted):  # the remote does not hear of this before the restore
        a.text("forget", id_)
        a.text("purge", id_, "--yes")
    a.text("chat", "forget", "--match", "walrus", "--yes")
    assert "2 records, and left out 1 purged" in a.text("restore", "--yes")
    assert b"zygomatic" not in (a.machine.data / "shop-0/margent.db").read_bytes()
    assert sync(a, b, a)["conflicts"] == 0
    for folder in (a, b):
        assert values(folder) == {lost: "port", edited: "host", later: "deploy"}
        assert not folder.json("recall", "walrus")["hits"]
    assert a.answer("port") == "port" and "restored" in b.text("history", lost)


def test_a_backup_beside_the_store_and_renamed_instances_mislead_no_machine(three):
    a, b, c = three
    port = a.add("port", "8000")
    sync(a, b)
    backup = a.json("backup", "--instance", "shop-0")["backups"][0]["id"]
    a.text("restore", backup, "--instance", "old", "--yes")
    sync(a, c)
    assert values(c) == {port: "8000"} and "old" not in c.machine.core.stores.names()
    a.text("instances", "rename", "shop-0", "work")
    b.text("instances", "rename", "shop-1", "office")
    a.text("edit", port, "--value", "9000")
    host = b.add("host", "alpha")
    sync(a, b, a, c)
    assert values(a) == values(b) == values(c) == {port: "9000", host: "alpha"}
    assert [f.machine.core.stores.names() for f in (a, b)] == [["old", "work"], ["office"]]
    assert not any(sync(folder)["sent"] for folder in three)
