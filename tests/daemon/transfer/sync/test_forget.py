import pytest

from transcripts import Transcript

FORGETTING = ["projects forget --yes", "instances remove shop-0 --yes"]


@pytest.fixture
def two(three):
    here, there, _ = three
    there.add("port", "5433")
    here.add("host", "alpha")
    sync(here, there)
    return here, there


def sync(*folders):
    for folder in (*folders, *folders):
        folder.text("sync")


def values(folder):
    return sorted(memory["value"] for memory in folder.json("list")["memories"])


@pytest.mark.parametrize("forgetting", FORGETTING)
@pytest.mark.parametrize("has_talked", [False, True])
def test_forgetting_is_local_lasts_and_is_undone_by_a_restore(two, forgetting, has_talked):
    here, there = two
    assert "keep theirs" in here.text(*forgetting.split()[:-1])
    here.text(*forgetting.split())
    if has_talked:
        Transcript(here).user("Hello again").index()
        here.text("backup")
    there.add("port", "5434")
    sync(here, there)
    assert (values(here), values(there)) == ([], ["5434", "alpha"])

    here.text("restore", "--yes")
    assert values(here) == ["5433", "alpha"]
    there.add("queue", "redis")
    here.add("colour", "green")
    sync(here, there)
    assert values(here) == values(there) == ["5434", "alpha", "green", "redis"]
    here.hook("SessionStart")
    assert here.json("chat", "list")["total"] == int(has_talked)


def test_a_forgotten_project_that_is_used_again_gets_only_what_is_new(two):
    here, there = two
    for folder in two:
        folder.text("sync", "conversations", "on")
    Transcript(there).user("Which queue?").index()
    sync(here, there)
    here.text("projects", "forget", "--yes")
    there.add("queue", "redis")
    sync(here, there)
    assert values(here) == []
    here.add("colour", "green")
    sync(here, there)
    assert (values(here), here.json("chat", "list")["total"]) == (["green", "redis"], 0)
    assert values(there) == ["5433", "alpha", "green", "redis"]


def test_forgetting_everywhere_says_so_and_is_undone_everywhere(two):
    here, there = two
    assert "other machines too" in here.text("projects", "forget", "--everywhere")
    here.text("projects", "forget", "--everywhere", "--yes")
    sync(here, there)
    assert values(here) == values(there) == []
    here.text("restore", "--yes")
    sync(here, there)
    assert values(here) == values(there) == ["5433", "alpha"]


def test_everywhere_needs_a_remote(lab):
    assert "does not sync" in lab.error("projects", "forget", "--everywhere", "--yes")


def test_moves_and_merges_erase_nothing_elsewhere(two):
    here, there = two
    here.machine.folder("notes").add("editor", "vim")
    for change in ("projects add . --instance work", "instances merge work notes --yes"):
        here.text(*change.split())
        sync(here, there)
        assert values(there) == ["5433", "alpha"]
    assert values(here) == ["5433", "alpha", "vim"]
