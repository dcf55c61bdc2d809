"""The real Claude Code, with only the plugin."""

import json
import shutil

import pytest

from harness import DOWNLOAD_SECONDS, REPOSITORY, Machine, eventually
from host.real_host import Call, run_claude
from installing import downloads, index_variables
from margent_protocol import VERSION
from plugin.offline import OfflinePython, copy_of_the_repository

URL = "https://git.invalid/margent.git"  # git is told to read it from a folder
SERVER = "mcp__plugin_margent_margent"
PARTS = {
    f"margent:{page.parent.name if page.stem == 'SKILL' else page.stem}"
    for page in REPOSITORY.glob("hooks/**/*.md")
}


class Host:
    """A marketplace added by its folder would go on running from there; one from git is cloned."""

    def __init__(self, program, machine):
        self.program, self.machine = program, machine
        self.shop = machine.repository("shop")
        self.data = machine.home / ".claude/plugins/data/margent-margent"
        self.env = {}
        copy = machine.folder(copy_of_the_repository(machine.root / "copy"))
        copy.git("init", "-q")
        copy.commit()
        copy.git("config", "--global", f"url.{copy.path.as_uri()}.insteadOf", URL)
        self.run(None, args=["plugin", "marketplace", "add", URL])
        self.run(None, args=["plugin", "install", "margent@margent"])
        shutil.rmtree(copy.path)

    def run(self, prompt, calls=(), args=()):
        if prompt:
            args = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
            args += ["--allowedTools", f"{SERVER},mcp__margent,Write,Bash"]
        home = self.machine.home
        run = run_claude(self.program, self.shop.path, home, prompt, calls, args=args, env=self.env)
        assert run.returncode == 0, run.stdout + run.stderr
        if prompt:
            events = [json.loads(line) for line in run.stdout.splitlines()]
            assert {e["outcome"] for e in events if "outcome" in e} == {"success"}
            (start,) = [event for event in events if event.get("subtype") == "init"]
            assert {server["status"] for server in start["mcp_servers"]} == {"connected"}
            assert {*start["slash_commands"], *start["agents"]} >= PARTS
        return run

    def is_built(self):
        return (self.data / f"environments/{VERSION}/built").exists()

    def check_that_it_gets_a_rule_and_calls_a_tool(self):
        add = 'margent add --kind rule --term money --value "Keep integer $(echo cents)"'
        calls = [
            Call("Bash", {"command": f"{add} --path 'pay/**'"}),
            Call("Write", {"file_path": str(self.shop.path / "pay/tax.py"), "content": "x = 1\n"}),
            Call(f"{SERVER}__add", {"term": "release manager", "value": "the pager's holder"}),
        ]
        run = self.run("go on", calls)
        assert "Keep integer cents" not in run.text(1)
        assert "Keep integer cents" in run.text(2)
        assert 'Stored fact "release manager"' in run.text(3)
        return run


@pytest.fixture
def spacious(tmp_path):
    machine = Machine(tmp_path / "my files")
    yield machine
    machine.shut_down()


@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_it_passes_strict_validation(claude_program, machine, manifest):
    copy = copy_of_the_repository(machine.root / "copy")
    args = ["plugin", "validate", "--strict", str(copy / ".claude-plugin" / manifest)]
    run = run_claude(claude_program, machine.home, machine.home, None, args=args)
    assert run.returncode == 0, run.stdout + run.stderr


def test_from_installing_the_plugin_to_removing_it(claude_program, spacious):
    host = Host(claude_program, spacious)
    python = OfflinePython(spacious.folder("python"))
    host.env = python.env
    python.hold.touch()
    assert "setting itself up" in host.run("hello").stdout
    python.hold.unlink()
    eventually(host.is_built)

    assert "is ready" in host.check_that_it_gets_a_rule_and_calls_a_tool().stdout
    assert python.builds() == 1

    spacious.env["CLAUDE_CONFIG_DIR"] = str(spacious.home / ".claude")
    assert host.shop.json("mcp", "status")["served_by"] == "plugin"
    assert (
        host.shop.json("init", "--yes", "--import", "none")["hosts"]["Claude Code"] == "connected"
    )
    host.shop.rule("branches", "Never push to main")
    host.shop.text("install")
    both = host.run("/dopamine the cache burned us")
    assert both.text().count("Never push to main") == 1
    assert "record one lesson in Margent. They said: the cache burned us" in both.text()
    offered = [tool["name"] for tool in both.requests[0]["body"]["tools"]]
    assert [name for name in offered if name.endswith("__query")] == ["mcp__margent__query"]

    host.run(None, args=["plugin", "uninstall", "margent@margent"])
    spacious.shut_down()
    assert not host.data.exists()
    assert host.shop.answer("release manager") == "the pager's holder"


def test_the_tools_arrive_in_the_session_that_started_the_build(claude_program, machine):
    host = Host(claude_program, machine)
    python = OfflinePython(machine.folder("python"))
    host.env = python.env
    python.hold.touch()
    wait = f"rm {python.hold}; until margent --version; do sleep 0.1; done; sleep 1"
    add = Call(f"{SERVER}__add", {"term": "release manager", "value": "the pager's holder"})
    run = host.run("hello", [Call("Bash", {"command": wait}), add])
    assert 'Stored fact "release manager"' in run.text()


@downloads
def test_with_an_environment_that_is_really_built(claude_program, spacious):
    host = Host(claude_program, spacious)
    (root,) = spacious.home.glob(".claude/plugins/cache/margent/margent/*")
    env = index_variables()
    env |= {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(host.data)}
    # The host runs without a network here, so the first hook is run for it.
    start = '{"hook_event_name": "SessionStart"}'
    spacious.execute([root / "hooks/launchers/hook"], stdin=start, env=env)
    eventually(lambda: host.is_built() or (host.data / "failed").exists(), DOWNLOAD_SECONDS)
    assert host.is_built(), (host.data / "build.log").read_text()
    host.check_that_it_gets_a_rule_and_calls_a_tool()
