import os
import shutil
import time

import pytest

from harness import posix_only
from margent_daemon.projects import git, registry

pytestmark = posix_only


@pytest.fixture
def twin(lab, clocked):
    """A clone of `lab` that Margent has not seen."""
    lab.git("remote", "add", "origin", "https://git.example/me/lab.git")
    lab.add("port", "5433")
    lab.git("clone", "-q", ".", "../twin")
    twin = clocked.folder("twin")
    twin.git("remote", "set-url", "origin", "https://git.example/me/lab.git")
    return twin


def slow_down_git(monkeypatch, tmp_path, seconds):
    slow = tmp_path / "slow/git"
    slow.parent.mkdir()
    slow.write_text(
        f'#!/bin/sh\nsleep {seconds} >/dev/null 2>&1\nexec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    monkeypatch.setenv("PATH", str(slow.parent), prepend=os.pathsep)


def roots(machine):
    with machine.core.stores.open("registry.db").reading() as db:
        return [os.path.basename(checkout.root) for checkout in registry.checkouts(db)]


def test_a_hook_guards_without_a_slow_git_and_a_command_waits(twin, monkeypatch, tmp_path):
    slow_down_git(monkeypatch, tmp_path, 2.5)
    began = time.monotonic()
    for _ in range(3):
        assert twin.bash("git push --force origin main").decision in ("ask", "deny")
    assert time.monotonic() - began < 2.5 and roots(twin.machine) == ["lab"]
    assert twin.answer("port") == "5433"


@pytest.mark.parametrize("cause", ["did not answer", "dubious ownership", "unheardof", "installed"])
def test_nothing_is_registered_until_git_answers(twin, monkeypatch, tmp_path, cause):
    config = twin.path / ".git/config"
    sound = config.read_text()
    with monkeypatch.context() as patch:
        if cause == "did not answer":
            slow_down_git(patch, tmp_path, 2)
            patch.setattr(git, "PATIENT_SECONDS", 0.2)
        elif cause == "dubious ownership":
            patch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
            patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
            patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        elif cause == "installed":
            patch.setenv("PATH", str(tmp_path))
        else:  # as reftable is to an older git
            config.write_text(f"{sound}[core]\nrepositoryformatversion=1\n[extensions]\n{cause}=1")
        assert cause in twin.error("add", "--term", "host", "--value", "alpha")
        assert cause in twin.text("projects")
        assert cause in twin.hook("SessionStart").message
        assert twin.bash("git push --force origin main").decision in ("ask", "deny")
        assert roots(twin.machine) == ["lab"]
        assert twin.machine.folder("lab").answer("port") == "5433"
    config.write_text(sound)
    assert twin.answer("port") == "5433"


def test_a_reftable_repository_is_followed(clocked):
    young = clocked.folder("young")
    if clocked.execute(["git", "init", "-q", "--ref-format=reftable"], young.path).status:
        pytest.skip("this git has no reftable")
    young.add("port", "5433")
    young.commit()
    young.git("remote", "add", "origin", "https://git.example/me/young.git")
    young.git("clone", "-q", "--ref-format=reftable", ".", "../twin")
    twin = clocked.folder("twin")
    twin.git("remote", "set-url", "origin", "https://git.example/me/young.git")
    assert twin.answer("port") == "5433"
