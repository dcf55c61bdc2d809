"""The last release, installed and used, upgrades itself to this code while a session is open."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

from harness import DOWNLOAD_SECONDS, REPOSITORY, Machine, eventually
from installing import downloads, index_variables
from margent_client.hosts.claude_code import HOOKS
from margent_protocol import VERSION
from plugin.offline import copy_of_the_repository
from shims import Shim
from transcripts import Transcript

RELEASE = "6c87b6e"


class Installed(Machine):
    """Runs the installed command, and the hook that the session read at its start."""

    def margent(self, words, folder=None, stdin=b"", env=None):
        command = [self.home / ".local/bin/margent", *words]
        return self.execute(command, folder, stdin, env, DOWNLOAD_SECONDS)

    def margent_hook(self, payload, folder=None, env=None):
        return self.execute(["sh", "-c", self.hook_line], folder, payload, env)

    def hooks(self):
        return json.loads((self.home / ".claude/settings.json").read_text())["hooks"]


@pytest.fixture
def released(tmp_path):
    """A machine with the release, from a clone that has since moved on to this code."""
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"the released commit {RELEASE} is not in this checkout")
    machine = Installed(tmp_path / "my files")
    machine.env |= index_variables()
    machine.folder(".claude")
    clone = machine.folder("clone").path
    machine.execute(["tar", "-x"], clone, archive.stdout)
    # Where its installer would put it, but with uv, which takes seconds where pip takes a minute.
    environment = machine.home / ".local/share/margent/venv"
    for command in (
        ["uv", "venv", "--python", sys.executable, environment],
        ["uv", "pip", "install", "--python", environment, clone],
        ["mkdir", machine.home / ".local/bin"],
        ["ln", "-s", environment / "bin/margent", machine.home / ".local/bin"],
        [environment / "bin/margent", "install"],
    ):
        done = machine.execute(command, seconds=DOWNLOAD_SECONDS)
        assert done.status == 0, done.stderr
    shutil.rmtree(clone)
    copy_of_the_repository(clone)
    machine.hook_line = machine.hooks()["SessionStart"][0]["hooks"][0]["command"]
    yield machine
    machine.shut_down()


def asked(server, question):
    server.call(1, "query", text=question)
    while "id" not in (reply := server.hear()):
        pass
    return reply["result"]["content"][0]["text"]


def digest_of(machine, file):
    """Names one release's parse of a file."""
    with contextlib.closing(sqlite3.connect(machine.data / "shop/margent.db")) as store:
        return store.execute("SELECT digest FROM code_files WHERE path = ?", [file]).fetchone()[0]


@downloads
def test_nothing_is_lost_and_the_open_session_goes_on(released):
    shop = released.repository("shop")
    shop.write("pay.py", "def charge():\n    pass\n")
    shop.write("Till.kt", "fun openTill() {}\n")  # the release reads no Kotlin
    shop.commit()
    shop.add("staging database port", "5433")
    shop.rule("money", "Keep integer cents", "--path", "pay/**")
    shop.rule("dates", "Store dates in UTC", "--path", "clock/**")
    shop.text("forget", shop.add("old port", "5432"))
    Transcript(shop).user("The walrus migration failed").assistant("It lacked an index.").index()
    shop.text("scan")
    old_parse = digest_of(released, "pay.py")
    before = {each["id"]: each["value"] for each in shop.json("list")["memories"]}
    assert len(before) == 3 and "PostToolUseFailure" not in released.hooks()
    assert "Till.kt" not in shop.run("code", "find", "openTill").stdout

    entry = json.loads((released.home / ".claude.json").read_text())["mcpServers"]["margent"]
    with Shim(shop, [entry["command"], *entry.get("args", [])]) as server:
        shop.hook("SessionStart", source="startup")
        assert "integer cents" in eventually(lambda: shop.edit("pay/tax.py").context)
        assert "5433" in asked(server, "staging database port")

        done = shop.run("upgrade")
        assert done.status == 0 and f"to {VERSION}" in done.stdout, done

        assert "5433" in asked(server, "staging database port")
        assert "in UTC" in eventually(lambda: shop.edit("clock/now.py").context)

    assert {each["id"]: each["value"] for each in shop.json("list")["memories"]} == before
    assert "old port" in shop.text("list", "--forgotten")
    assert "walrus migration" in shop.text("recall", "walrus")
    eventually(lambda: "Till.kt" in shop.run("code", "find", "openTill").stdout)
    assert "pay.py" in shop.text("code", "find", "charge")
    assert digest_of(released, "pay.py") != old_parse
    assert {event: len(groups) for event, groups in released.hooks().items()} == dict.fromkeys(
        HOOKS, 1
    )
    assert shop.json("doctor")["healthy"]
