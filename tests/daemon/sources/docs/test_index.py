import shutil

import pytest

from harness import ClockedMachine, eventually
from margent_daemon.indexing import refresher
from margent_daemon.runtime.core import Core
from margent_daemon.service.dispatch import Dispatcher


def files_with(folder, word):
    hits = folder.json("docs", "search", word)["hits"]
    return [hit["file"] for hit in hits if word in hit["text"]]


def test_unreadable_files_are_named_and_excluded_ones_unseen(lab):
    lab.write(".gitignore", "private.md")
    for name in ("a.md", "private.md", "requirements.txt", "node_modules/b.md"):
        lab.write(name, "walrus")
    lab.write("bad.docx", "walrus")
    lab.write("huge.md", "walrus " * 400_000)
    done = lab.json("index-docs")
    assert (done["files"], files_with(lab, "walrus")) == (1, ["a.md"])
    reasons = {one["file"]: one["reason"].split(":")[0][:13] for one in done["skipped"]}
    assert reasons == {"bad.docx": "it is damaged", "huge.md": "it is oversiz"}
    assert "Skipped huge.md" in lab.text("docs", "status")
    assert "gitignore" in lab.error("index-docs", "private.md")
    assert "not a document" in lab.error("index-docs", ".gitignore")
    assert "damaged" in lab.error("index-docs", "bad.docx")


def test_it_catches_up_after_the_daemon_slept(lab):
    lab.write("docs/a.md", "walrus")
    lab.write("docs/b.md", "heron")
    lab.json("index-docs", "docs")
    assert lab.json("index-docs", "docs")["read"] == 0
    machine: ClockedMachine = lab.machine
    machine.shut_down()
    (lab.path / "docs/a.md").rename(lab.path / "docs/c.md")
    machine.core = Core(machine.data, machine.core.clock, machine.core.schema)
    machine._dispatcher = Dispatcher(machine.core)
    lab.hook("SessionStart", source="startup")
    assert files_with(lab, "walrus") == ["docs/c.md"]


def test_a_watched_folder_stays_current(lab, monkeypatch):
    monkeypatch.setattr(refresher, "ALWAYS_WALKED", 0)
    lab.write("docs/a.md", "walrus")
    lab.json("index-docs", "docs")
    lab.write("docs/new/b.md", "heron")
    eventually(lambda: files_with(lab, "heron") == ["docs/new/b.md"])
    lab.write("docs/new/b.md", "otter")
    eventually(lambda: files_with(lab, "otter") == ["docs/new/b.md"])
    shutil.rmtree(lab.path / "docs")
    eventually(lambda: lab.json("docs", "status")["files"] == 0)
    lab.write("docs/c.md", "badger")
    eventually(lambda: files_with(lab, "badger") == ["docs/c.md"])


def test_forgetting_a_folder_leaves_the_others(lab):
    for name in ("docs", "docs2"):
        lab.write(f"{name}/a.md", "walrus")
        assert lab.json("index-docs", name)["files"] == 1
    assert "margentignore" in lab.error("docs", "forget", "docs/a.md")
    assert lab.json("docs", "forget", "docs")["removed"] == 1
    assert files_with(lab, "walrus") == ["docs2/a.md"]


@pytest.mark.parametrize("typed", ["~/papers", "~/a.md"])
def test_loose_documents_go_to_the_project_that_asked(lab, typed):
    for folder in ("papers", "."):
        lab.machine.folder(folder).write("a.md", "walrus")
    lab.json("index-docs", typed)
    assert files_with(lab, "walrus") == ["a.md"]
    assert "home folder" in lab.error("index-docs", "~")
