"""A sync reaches whatever remote git does."""

import pytest

from harness import eventually

TOKEN = "plain-words-only"
SSH = f"""#!/bin/sh
[ "$MY_TOKEN" = {TOKEN} ] || {{ echo "refused $MY_TOKEN" >&2; exit 1; }}
for last; do :; done
exec sh -c "$last"
"""


@pytest.mark.parametrize("has_commits", [False, True])
def test_a_remote_with_sha_256(three, tmp_path, has_commits):
    a, b, _ = three
    a.git("init", "-q", "--object-format=sha256", remote := tmp_path / "long")
    if has_commits:
        a.git("-C", remote, "commit", "-q", "--allow-empty", "-m", "First")
    a.add("port", "4001")
    for clone in (a, b):
        clone.text("sync", "remote", remote)
        clone.text("sync")
    assert "4001" in b.text("list")


def test_git_gets_the_callers_environment_and_none_of_it_is_kept(machine, shop):
    shop.git("init", "-q", "--bare", remote := machine.home / "remote.git")
    tools = machine.folder("tools")
    tools.write("my-ssh", SSH).chmod(0o755)
    tools.write("git/config", "[core]\nsshCommand = my-ssh\n[ssh]\nvariant = simple\n")
    shop.text("sync", "remote", f"ssh://remote.invalid{remote}")
    bare = dict(machine.env)
    machine.env |= {"XDG_CONFIG_HOME": str(tools.path), "PATH": f"{tools.path}:{bare['PATH']}"}
    machine.env |= {"MY_TOKEN": "stale-words-only", "GIT_OBJECT_DIRECTORY": "/nowhere"}
    assert "refused" in shop.error("sync", status=3)
    assert "stale-words" not in shop.text("sync", "status")
    machine.env["MY_TOKEN"] = TOKEN
    shop.text("sync")
    shop.text("sync", "auto", "on")

    def is_sent_in_the_background(term):
        shop.add(term, "4001")
        eventually(lambda: not shop.json("sync", "status")["pending"])

    shop.text("service", "restart")
    is_sent_in_the_background("by a new daemon")
    machine.env.clear()
    machine.env |= bare
    is_sent_in_the_background("for a caller with few variables")
    kept = (file.read_bytes() for file in machine.data.rglob("*") if file.is_file())
    assert not any(b"-words-only" in content for content in kept)
