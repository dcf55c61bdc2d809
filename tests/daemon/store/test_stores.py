import shutil

import pytest

from margent_daemon.store.stores import checked_name, name_from

BAD_NAMES = ["..", "../out", "/abs", "a/b", "a\\b", ".hidden", "a b", "a\n", "x" * 61, "NUL"]


@pytest.mark.parametrize("name", [*BAD_NAMES, "registry.db", "daemon.sock", "config.toml"])
def test_a_bad_name_is_refused_and_creates_nothing(clocked, name):
    here = clocked.folder("here")
    assert "instance name" in here.error("todo", "x", "--instance", name)
    assert "instance name" in here.error("todo", "x", env={"MARGENT_INSTANCE": name})
    assert not list(clocked.root.rglob("margent.db"))


@pytest.mark.parametrize("folder", [*BAD_NAMES, "global", "My App (2)", "商店", "", "İ"])
def test_any_folder_gives_a_valid_name_of_its_own(folder):
    assert checked_name(name_from(folder)) == name_from(folder) != "global"


def test_the_option_beats_the_variable_which_beats_the_repository(lab):
    env = {"MARGENT_INSTANCE": "Variable"}
    assert lab.json("stats", "--instance", "option", env=env)["instance"] == "option"
    assert lab.json("stats", env=env)["instance"] == "variable"
    lab.add("port", "5433", "--instance", "option")
    assert lab.json("stats")["instance"] == "lab" and lab.answer("port") is None


def test_every_instance_reads_global_and_reading_creates_no_store(lab, clocked):
    lab.add("editor", "vim", "--global")
    assert lab.answer("editor") == clocked.repository("other").answer("editor") == "vim"
    lab.json("list", "--instance", "mistyped")
    assert not (clocked.data / "mistyped").exists()


def test_writes_after_an_instance_folder_was_deleted_reach_the_disk(lab, clocked):
    lab.add("old", "value")
    shutil.rmtree(clocked.data / "lab")
    lab.add("new", "value")
    clocked.core.stores.close_all()
    assert [memory["term"] for memory in lab.json("list")["memories"]] == ["new"]
