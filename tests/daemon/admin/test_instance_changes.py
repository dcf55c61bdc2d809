import threading

import pytest

from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call, Caller
from margent_protocol.errors import StoreError
from transcripts import Transcript


def filled(folder):
    folder.rule("money", f"Cents in {folder.path.name}", "--path", "*.py")
    folder.write("tax.py", "def rate(): ...\n")
    folder.write("guide.md", "# Refunds\n\nRefunds take a week.\n")
    folder.json("scan", ".")
    folder.json("index-docs", ".")
    Transcript(folder).user("Which queue?").index()
    return folder


def assert_whole(folder):
    assert f"Cents in {folder.path.name}" in folder.read("tax.py", session="new")
    assert folder.json("recall", "queue")["hits"]
    assert folder.json("docs", "search", "refunds")["hits"]
    folder.write("cart.py", "import tax\n")
    assert folder.json("code", "importers", "tax.py")["files"] == ["cart.py"]


def test_rename(clocked, lab):
    assert "Cents" in filled(lab).read("tax.py")
    lab.text("backup")
    why = lab.text("why")
    lab.text("gates", "off", "testing")
    assert lab.json("instances", "rename", "Lab", "bench")["into"] == "bench"
    assert not (clocked.data / "lab").exists()
    assert lab.json("instances")["current"] == "bench"
    assert "off for bench" in lab.text("gates", "status")
    lab.text("gates", "on")
    assert lab.text("why") == why
    assert lab.read("tax.py") == ""  # the session has seen it
    assert clocked.core.stores.backups.sound("bench")
    assert_whole(lab)
    lab.text("instances", "rename", "bench", "lab")
    lab.add("port", "8443")
    assert lab.answer("port") == "8443"


def test_merge(clocked, lab):
    api = filled(clocked.repository("api"))
    api.text("forget", gone := api.add("host", "alpha"))
    for folder in (lab, api):
        folder.text("concepts", "add", "ledger")
    lab.add("port", "8443")
    assert not lab.json("instances", "merge", "api", "lab")["done"]
    assert api.answer("port") is None
    done = lab.json("instances", "merge", "api", "lab", "--yes")
    assert (done["conflicts"], clocked.core.stores.names()) == (0, ["lab"])
    assert {backup.store for backup in clocked.core.stores.backups.sound()} >= {"api", "lab"}
    assert_whole(api)
    api.text("unforget", gone)
    assert (api.answer("port"), lab.answer("host")) == ("8443", "alpha")


def test_a_merge_says_what_a_pruning_keeps_out(clocked, lab):
    lab.add("port", "8443")
    lab.text("chat", "prune", "--before", "2026-06-01", "--yes")
    Transcript(clocked.repository("api")).user("An old question").index()
    assert "pruned in lab: 1 message" in lab.text("instances", "merge", "api", "lab")


def test_sync_goes_on_after_a_rename_and_brings_no_removed_instance_back(clocked, lab):
    clocked.folder("").git("init", "-q", "--bare", "remote.git")
    api = clocked.repository("api")
    api.add("host", "alpha")
    lab.add("port", "8443")
    lab.text("sync", "remote", clocked.home / "remote.git")
    lab.text("sync")
    lab.text("instances", "rename", "lab", "bench")
    lab.text("instances", "remove", "api", "--yes")
    lab.text("sync")
    assert set(clocked.core.stores.names()) - {"global"} == {"bench"}
    assert lab.json("list")["total"] == 1


def test_a_removed_instance_can_be_restored(clocked, lab):
    filled(lab)
    assert "--yes" in lab.text("instances", "remove", "lab")
    assert lab.json("list")["total"] == 1
    assert "restore --instance lab" in lab.text("instances", "remove", "lab", "--yes")
    assert (lab.json("list")["total"], clocked.core.stores.names()) == (0, [])
    lab.text("restore", "--instance", "lab", "--yes")
    assert "Cents in lab" in lab.read("tax.py")


def test_a_removed_instance_gives_up_its_name_and_keeps_its_backup(clocked, lab):
    api = clocked.repository("api")
    api.add("host", "alpha")
    lab.add("port", "8443")
    lab.text("instances", "remove", "api", "--yes")
    assert "no instance" in lab.error("instances", "remove", "api", "--yes")
    assert "api-2" in lab.text("instances", "rename", "lab", "api")
    assert (lab.answer("port"), api.answer("port")) == ("8443", None)
    api.text("restore", "--instance", "api-2", "--yes")
    assert api.answer("host") == "alpha"


def test_bad_names(clocked, lab):
    lab.add("port", "8443")
    clocked.repository("api").add("host", "alpha")
    for words, told in [
        ("rename lab api", "instances merge lab api"),
        ("rename lab LAB", "already"),
        ("rename lab ../x", "not an instance name"),
        ("rename lab global", "global store"),
        ("remove global --yes", "global store"),
        ("remove lav --yes", "lab"),
        ("merge lab lab --yes", "itself"),
        ("merge lab nowhere --yes", "no instance"),
    ]:
        assert told in lab.error("instances", *words.split())
    assert lab.answer("port") == "8443"


@pytest.mark.parametrize("words", ["rename api new", "merge api lab --yes"])
def test_a_merge_finishes_what_was_cut_short(clocked, lab, monkeypatch, words):
    lab.add("port", "8443")
    api, into = clocked.repository("api"), words.split()[2]
    api.add("host", "alpha")

    def fail(*_):
        raise OSError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(registry, "move_instance", fail)
        lab.error("instances", *words.split(), status=3)
    api.add("region", "north")
    lab.text("instances", "merge", "api", into, "--yes")
    assert (api.answer("host"), api.answer("region")) == ("alpha", "north")
    assert api.json("list", "--project", "api")["total"] == 2


def test_a_write_that_began_before_a_rename_is_refused(clocked, lab):
    lab.add("port", "8443")
    late = Call(clocked.core, Caller(str(lab.path), clocked.env))
    lab.text("instances", "rename", "lab", "bench")
    with pytest.raises(StoreError, match="try again"), late.transaction():
        late.write("lab")
    assert clocked.core.stores.names() == ["bench"]


def test_no_acknowledged_write_is_lost(clocked, lab):
    lab.add("port", "8443")
    acknowledged, is_over = [], threading.Event()

    def write():
        while not is_over.is_set():
            acknowledged.append(lab.run("todo", f"Task {len(acknowledged)}").status == 0)

    (writer := threading.Thread(target=write)).start()
    try:
        for n in range(8):
            lab.text("instances", "rename", f"n{n - 1}" if n else "lab", f"n{n}")
    finally:
        is_over.set()
        writer.join()
    assert clocked.core.stores.names() == ["n7"]
    assert lab.json("stats")["counts"]["todos"] == sum(acknowledged) > 0
