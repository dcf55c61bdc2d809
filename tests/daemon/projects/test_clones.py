import contextlib
import shutil

import apsw
import pytest

from harness import ClockedMachine
from transcripts import Transcript

STARTER = "https://git.example/tpl/starter.git"


@pytest.fixture
def clone(clocked):
    starter = clocked.repository("starter")

    def made(name, remote=STARTER):
        starter.git("clone", "-q", ".", clocked.home / name)
        folder = clocked.folder(name)
        point(folder, remote)
        folder.hook("SessionStart")
        return folder

    return made


def point(folder, remote):
    folder.git("remote", *(["set-url", "origin", remote] if remote else ["remove", "origin"]))


def own(name):
    return f"git@git.example:{name}/app.git"


def said(folder):
    return [row["text"] for row in folder.json("chat", "list")["rows"]]


@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("remotes", [("a", "b"), ("a", STARTER), (STARTER, "b"), (None, None)])
def test_clones_part_with_their_remotes_and_the_one_that_stored_keeps_it(clone, writer, remotes):
    clients = [clone("acme"), clone("globex")]
    keeper, other = clients[writer], clients[1 - writer]
    keeper.rule("prod host", "Deploy to prod-7")
    keeper.git("worktree", "add", "-q", "../tree")
    assert "prod-7" in other.hook("SessionStart", session="before").context
    for client, remote in zip(clients, remotes, strict=True):
        point(client, own(remote) if remote in ("a", "b") else remote)
    heard = other.hook("SessionStart", session="after")
    assert "prod-7" not in heard.context and "remote now differs" in heard.message
    assert other.hook("SessionStart", session="later").message == ""
    for folder in (keeper, keeper.machine.folder("tree")):
        assert folder.answer("prod host") == "Deploy to prod-7"


def test_conversations_follow_a_clone_that_parts(clone):
    acme, globex = clone("acme"), clone("globex")
    acme.add("port", "5433")
    Transcript(globex).user("Globex pays late").index()
    point(globex, own("globex"))
    acme.hook("SessionStart")
    assert (said(acme), said(globex)) == ([], ["Globex pays late"])


def test_a_renamed_remote_keeps_its_project_and_its_clones_find_it_again(clone):
    first, second = clone("first"), clone("second")
    first.add("port", "5433")
    point(first, own("renamed"))
    assert clone("next").answer("port") is None
    assert (first.answer("port"), second.answer("port")) == ("5433", None)
    point(second, own("renamed"))
    assert second.answer("port") == "5433"


def test_a_new_clone_goes_by_a_remote_that_changed_unseen(clone):
    acme = clone("acme")
    acme.add("port", "5433")
    point(acme, own("acme"))
    assert clone("second", own("acme")).answer("port") == "5433"
    assert clone("globex").answer("port") is None


@pytest.mark.parametrize("name", ["hooli", "initech"])
@pytest.mark.parametrize("old, new", [("a", None), ("a", "b"), (None, "b"), (None, None)])
def test_a_new_clone_inherits_nothing_from_a_deleted_one(clone, clocked, name, old, new):
    clocked.env["GIT_COMMITTER_DATE"] = "2026-01-01T00:00:00Z"
    initech = clone("initech", old and own(old))
    initech.add("port", "5433")
    shutil.rmtree(initech.path)
    del clocked.env["GIT_COMMITTER_DATE"]
    assert clone(name, new and own(new)).answer("port") is None


def test_a_conversation_does_not_join_the_folders_below_it(clocked):
    work = clocked.folder("work")
    Transcript(work).user("List the folders here").index()
    work.at("c1").add("client", "pays late")
    assert work.at("c2").answer("client") is work.answer("client") is None
    assert work.at("c1/notes").answer("client") == "pays late"


def test_a_folder_that_an_agent_only_passed_through_is_taken_in(clocked):
    site = clocked.folder("site")
    site.at("src").hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"})
    site.add("port", "5433")
    assert site.at("src").answer("port") == "5433"


def test_a_plain_subfolder_is_parted_by_hand(clocked):
    work = clocked.folder("work")
    work.add("port", "5433")
    Transcript(work.at("c1")).user("They pay late").index()
    assert "--apart" in work.text("projects", "add", "c1")
    assert "1 conversation" in work.text("projects", "add", "c1", "--apart")
    assert (work.at("c1/sub").answer("port"), work.at("c2").answer("port")) == (None, "5433")
    assert (said(work), said(work.at("c1"))) == ([], ["They pay late"])
    work.text("projects", "add", ".", "--apart")
    work.add("host", "alpha")
    assert (work.at("c2").answer("port"), work.answer("port")) == (None, "5433")
    work.text("projects", "add", ".")
    assert work.at("c2").answer("port") == "5433"


def test_a_clone_is_parted_by_hand_and_stays_so(clone):
    acme, globex = clone("acme"), clone("globex")
    acme.add("port", "5433")
    globex.text("projects", "add", ".", "--apart", "--instance", "other")
    globex.git("config", "user.name", "me")
    assert (acme.answer("port"), globex.answer("port")) == ("5433", None)
    assert globex.json("stats")["instance"] == "other"
    assert "of its own already" in globex.error("projects", "add", ".", "--apart")


def test_an_earlier_registry_keeps_what_belongs_together(clone, clocked):
    acme, twin, globex = clone("acme"), clone("twin"), clone("globex")
    acme.add("port", "5433")
    clocked.folder("notes").add("port", "80")
    for folder, name in [(acme, "acme"), (twin, "acme"), (globex, "globex")]:
        point(folder, own(name))
    clocked.core.stores.close_all()
    with contextlib.closing(apsw.Connection(str(clocked.data / "registry.db"))) as db:
        for column in ("use", "remote", "config_mark", "trail"):
            db.execute(f"ALTER TABLE checkouts DROP COLUMN {column}")
        for column in ("has_prompted", "has_ended"):
            db.execute(f"ALTER TABLE sessions DROP COLUMN {column}")
        db.execute("ALTER TABLE verdicts DROP COLUMN tool_use_id")
        for table in ("partings", "sync_left_out", "rules_waiting", "suggestion_notices"):
            db.execute(f"DROP TABLE {table}")
        db.pragma("user_version", 8)
    folders = (globex, acme, twin, clocked.folder("notes/sub"))
    assert [folder.answer("port") for folder in folders] == [None, "5433", "5433", "80"]


def test_sync_gives_a_clients_memory_to_no_other_clone_of_its_starter(clone, clocked, tmp_path):
    initech, laptop = clone("initech", own("initech")), ClockedMachine(tmp_path / "laptop")
    initech.add("port", "5433")
    initech.git("init", "-q", "--bare", tmp_path / "remote.git")
    hooli = laptop.folder("hooli")
    hooli.git("clone", "-q", clocked.home / "starter", ".")
    point(hooli, None)
    for folder in (initech, hooli):
        folder.text("sync", "remote", tmp_path / "remote.git")
        folder.text("sync")
    assert hooli.answer("port") is None
    laptop.shut_down()
