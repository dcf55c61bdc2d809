import shutil

import pytest


def instance(folder):
    return folder.json("stats")["instance"]


def test_subfolders_worktrees_and_local_clones_share_memory_and_rules(lab, clocked):
    lab.rule("money", "Use integer cents", "--path", "src/*.py")
    lab.git("worktree", "add", "-q", "../tree")
    lab.git("worktree", "add", "-q", ".claude/worktrees/inner")
    lab.git("clone", "-q", ".", "../clone")
    assert instance(lab.at("src/deep")) == "lab"
    for name in ("tree", "lab/.claude/worktrees/inner", "clone"):
        assert instance(clocked.folder(name)) == "lab"
        assert "integer cents" in clocked.folder(name).edit("src/pay.py", session=name).context


def test_a_remote_is_the_same_however_it_is_spelled_but_needs_the_history(lab, clocked):
    lab.git("clone", "-q", ".", "../clone")
    clone, stranger = clocked.folder("clone"), clocked.repository("stranger")
    lab.git("remote", "add", "origin", "git@example.com:Acme/lab.git")
    clone.git("remote", "set-url", "origin", "https://me:made-up@example.com/acme/lab")
    stranger.git("remote", "add", "origin", "https://example.com/acme/lab")
    assert [instance(folder) for folder in (lab, clone, stranger)] == ["lab", "lab", "stranger"]
    assert not any(b"made-up" in file.read_bytes() for file in clocked.data.glob("registry.db*"))


@pytest.mark.parametrize("kind", ["repository", "folder"])
def test_unrelated_folders_with_one_name_share_nothing(clocked, kind):
    one, other = (getattr(clocked, kind)(name) for name in ("a/api", "b/api"))
    one.add("port", "5433")
    assert other.answer("port") is None and one.at("sub").answer("port") == "5433"


def copy_and_delete(old, new):
    shutil.copytree(old, new, copy_function=shutil.copy)
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [shutil.move, copy_and_delete])
@pytest.mark.parametrize("old_place", ["empty", "reused", "reused and visited"])
def test_a_moved_repository_keeps_its_memory(lab, clocked, move, old_place):
    lab.add("port", "5433")
    move(lab.path, clocked.home / "moved")
    if old_place != "empty":
        clocked.folder("lab").git("init", "-q")
    if old_place == "reused and visited":
        assert lab.answer("port") is None
    moved = clocked.folder("moved")
    assert moved.answer("port") == "5433"
    assert [p["folders"] for p in moved.json("projects")["projects"]] == [[str(moved.path)]]
    assert clocked.folder("lab").answer("port") is None


def test_a_moved_repository_without_commits_keeps_its_memory(clocked):
    young = clocked.folder("young")
    young.add("port", "5433")
    young.git("init", "-q")
    assert young.answer("port") == "5433"
    young.path.rename(clocked.home / "moved")
    assert clocked.folder("moved").answer("port") == "5433"


def test_a_new_repository_inherits_nothing_with_the_inode_of_a_deleted_one(clocked):
    old = clocked.folder("old")
    old.git("init", "-q", "--template=")
    old.commit()
    old.add("port", "5433")
    # The same directory, emptied: what inode reuse looks like.
    old.path.rename(clocked.home / "new")
    new = clocked.folder("new")
    for entry in (new.path / ".git").iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    new.git("init", "-q", "--template=")
    assert new.answer("port") is None


def test_the_home_folder_takes_in_nothing_below_it(clocked):
    home = clocked.repository(".")
    home.add("port", "5433")
    assert clocked.folder("notes").answer("port") is None


@pytest.mark.parametrize("joined", [False, True])
def test_a_file_gets_the_rules_of_the_project_that_contains_it(lab, clocked, joined):
    api = clocked.repository("api")
    lab.rule("lab rule", "Only for lab", "--path", "*.py")
    api.rule("api rule", "Only for api", "--path", "*.py")
    lab.rule("shared rule", "For everyone", "--path", "*.py", "--global")
    if joined:
        lab.text("projects", "add", api.path)
    for launched in (lab, api, clocked.folder(".")):
        heard = launched.edit(api.path / "main.py", session=str(launched.path)).context
        assert "Only for api" in heard and "For everyone" in heard and "Only for lab" not in heard
