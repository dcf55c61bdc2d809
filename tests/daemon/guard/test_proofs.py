"""Where the disk proves a call harmless. The commands that are judged never run."""

import pytest

from harness import SILENCE
from margent_daemon.guard import proofs


@pytest.fixture
def repo(lab, monkeypatch):
    monkeypatch.setattr(proofs, "SECONDS", 60)
    lab.git("checkout", "-q", "-B", "main")
    lab.git("config", "user.email", lab.git("var", "GIT_AUTHOR_IDENT").split("<")[1].split(">")[0])
    lab.write(".gitignore", ".env\nnode_modules\n")
    for name in ("a.py", "src/b.py", ".env.example"):
        lab.write(name, "one\n")
    lab.commit()
    return lab


def asked(repo, *lines):
    return [line for line in lines if repo.bash(line).decision == "ask"]


def test_a_restore_is_asked_about_only_if_it_would_lose_something(repo):
    lines = ["git checkout -- a.py", "git restore .", "git checkout HEAD a.py", "git reset --hard",
             "cd src && git status && git restore ../a.py", "git -C src restore ../a.py",
             "git show HEAD:a.py > a.py", "git checkout a.py 2>/dev/null"]  # fmt: skip
    assert {repo.bash(line) for line in lines} == {SILENCE}
    repo.write("a.py", "two\n")
    assert asked(repo, *lines) == lines
    assert repo.bash("git restore src") == SILENCE
    repo.git("update-index", "--assume-unchanged", "a.py")
    assert asked(repo, *lines) == lines


def test_what_is_unknown_or_changed_earlier_in_the_line_proves_nothing(repo):
    lines = ["echo x > a.py; git restore a.py", "make && git restore a.py", "git restore $F",
             "git stash pop && git reset --hard", "git restore missing.py", "git restore *.py",
             "GIT_WORK_TREE=../x git reset --hard", "git --work-tree=../x reset --hard",
             "while true; do git restore a.py; mv b a.py; done", "ssh web git reset --hard",
             "git reset --hard; git stash pop; git reset --hard", "cd gone; git reset --hard",
             "[ -d x ] && cd src; git restore .", "git restore $(make) a.py"]  # fmt: skip
    assert asked(repo, *lines) == lines


def test_slow_git_or_a_chosen_outcome_proves_nothing(repo, monkeypatch):
    repo.text("config", "set", "guard_rules.git-delete-branch", "ask")
    assert asked(repo, "git branch -D gone")
    monkeypatch.setattr(proofs, "SECONDS", 0)
    assert asked(repo, "git restore a.py")


def test_another_commit_must_overwrite_no_untracked_file_and_drop_no_commit(repo):
    repo.git("checkout", "-q", "-b", "ahead")
    repo.write("src/new.py")
    repo.commit()
    assert asked(repo, "git reset --hard main")
    repo.git("checkout", "-q", "main")
    lines = ["git reset --hard ahead", "git checkout ahead -- src", "git restore -s ahead src"]
    assert asked(repo, *lines) == []
    repo.write("src/new.py", "mine")
    assert asked(repo, *lines, "git restore src") == lines


def test_looking_starts_no_program_that_the_repository_configures(repo):
    for key in ("filter.x.clean", "filter.x.process", "core.fsmonitor"):
        repo.git("config", key, "touch ran; cat")
    repo.git("config", "filter.x.required", "true")
    repo.write(".git/info/attributes", "* filter=x\n")
    repo.write("a.py", "one\n")  # so that git has to read it
    assert repo.bash("git restore a.py") == SILENCE
    assert not (repo.path / "ran").exists()


def test_a_branch_may_go_if_another_ref_keeps_its_commits(repo):
    repo.git("branch", "merged")
    repo.git("checkout", "-q", "-b", "work")
    repo.commit()
    repo.git("branch", "twin")
    repo.git("checkout", "-q", "main")
    assert asked(repo, "git checkout main && git pull && git branch -D merged gone") == []
    both = ["git branch -D work twin", "git branch -D work; git branch -D twin"]
    assert asked(repo, "git branch -D work", *both) == both
    repo.git("update-ref", "refs/remotes/origin/work", "work")
    pruned = "git fetch -p && git branch -D work twin"
    assert asked(repo, both[0], pruned) == [pruned]


def test_a_worktree_may_go_if_it_holds_nothing_of_its_own(repo):
    repo.git("worktree", "add", "-q", "../side")
    repo.write("../side/node_modules/x.js")
    assert repo.bash("git worktree remove --force ../side") == SILENCE
    for name in (".env", "notes.txt"):
        file = repo.write(f"../side/{name}")
        lines = ["git worktree remove --force ../side", "git worktree remove -f side"]
        assert asked(repo, *lines) == lines
        file.unlink()


def test_a_lease_on_ones_own_branch_is_a_warning(repo):
    push = "git push --force-with-lease"
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert asked(repo, push)
    repo.git("checkout", "-q", "-b", "work")
    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/work", "HEAD")
    for line in (push, f"git commit --amend --no-edit && {push} origin work"):
        assert repo.bash(line).decision == "" and "rewrites history" in repo.bash(line).context
    lines = [f"{push} -f", f"{push} origin work:main", f"{push} origin +work", f"{push} --all",
             f"git fetch && {push}", f"git checkout main && {push}", f"{push}=work:a"]  # fmt: skip
    assert asked(repo, *lines) == lines
    repo.git("commit", "--allow-empty", "-m", "Theirs", "--author", "Kim <kim@example.org>")
    repo.git("update-ref", "refs/remotes/origin/work", "HEAD")
    assert asked(repo, push)


def test_an_env_file_may_be_made_from_its_example(repo):
    copy = "cp .env.example .env"
    assert asked(repo, f"{copy} && npm start", f"[ -f .env ] || {copy}") == []
    lines = ["cp a.py .env", f"{copy}; echo A=1 > .env", f"mv old .env; {copy}"]
    assert asked(repo, *lines) == lines
    repo.write(".env", "two\n")
    assert asked(repo, copy)


def test_an_allowed_edit_is_not_asked_about_again_in_its_session(repo):
    given = {"file_path": str(repo.path / ".mcp.json")}
    assert repo.edit(".mcp.json", tool_use_id="refused").decision == "ask"
    assert repo.edit(".mcp.json", tool_use_id="allowed").decision == "ask"
    repo.hook("PostToolUse", tool_name="Edit", tool_input=given, tool_use_id="allowed")
    assert repo.edit(".mcp.json") == SILENCE
    assert repo.edit(".mcp.json", session="another").decision == "ask"
    assert repo.edit(".env").decision == repo.bash("rm .mcp.json").decision == "ask"
    repo.text("config", "set", "guard_rules.agent-settings", "block")
    assert repo.edit(".mcp.json").decision == "deny"
