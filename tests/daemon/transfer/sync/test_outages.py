"""A real daemon, and a stand-in for ssh that serves a local repository or hangs."""

import psutil

from harness import eventually
from margent_daemon.transfer.sync import git_remote

SSH = """#!/bin/sh
for command; do :; done
case "$command" in *$(cat {0}/hang-on)*)
    echo $$ > {0}/pid.new; mv {0}/pid.new {0}/pid; exec sleep 120;;
esac
exec sh -c "$command"
"""


def behind_ssh(folder, hang_on):
    home = folder.machine.folder(".")
    (ssh := home.write("ssh", SSH.format(home.path))).chmod(0o755)
    home.write("hang-on", hang_on)
    home.write(".gitconfig", f"[core]\nsshCommand={ssh}\n[ssh]\nvariant=simple\n")
    home.git("init", "-q", "--bare", "remote.git")
    folder.text("sync", "remote", f"localhost:{home.path}/remote.git")
    return home


def has_ended(home):
    try:
        status = psutil.Process(int((home.path / "pid").read_text())).status()
    except psutil.NoSuchProcess:
        return True
    return status == psutil.STATUS_ZOMBIE


def test_a_silent_remote_is_given_up(lab, monkeypatch):
    monkeypatch.setattr(git_remote, "_ANSWER_SECONDS", 1.0)
    home = behind_ssh(lab, "upload-pack")
    lab.add("port", "8000")
    assert "did not answer" in lab.error("sync", status=3)
    eventually(lambda: not (home.path / "pid").exists() or has_ended(home))
    assert lab.json("sync", "status")["pending"] == 1


def test_a_hanging_push_blocks_nothing_and_a_killed_daemon_loses_nothing(shop):
    home, machine = behind_ssh(shop, "receive-pack"), shop.machine
    shop.rule("money", "Amounts are in cents")
    shop.text("sync", "auto", "on")
    eventually((home.path / "pid").exists)
    assert "in cents" in shop.hook("SessionStart").context
    shop.add("port", "8000")
    assert not has_ended(home)
    machine.shut_down()
    eventually(lambda: has_ended(home))
    home.write("hang-on", "nothing")
    shop.text("sync")
    sent = home.git("-C", "remote.git", "log", "--patch", "margent")
    assert "in cents" in sent and '"8000"' in sent
