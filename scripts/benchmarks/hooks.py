"""Whole-process times of the hook and the command, and what the daemon and the shim hold."""

import json
import random
import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks.meters import settle
from benchmarks.run import Figure, Figures, Run, figure, shown
from scratch import REPOSITORY, Scratch, resident_mb, scratch, seconds, words

PROMPT = "connect the report to the staging Postgres port"
ROUNDS = 60


def fill(machine: Scratch, count: int) -> None:
    """A tenth of the memories are rules, each with its own glob."""
    pick = random.Random(0)
    machine.import_memories(
        {"term": f"{words(pick, 3)} {n}", "value": words(pick, 12)}
        | ({"kind": "rule", "paths": [f"pkg{n}/**/*.py"]} if n % 10 == 0 else {})
        for n in range(count)
    )
    machine.batch(
        [
            {"op": "add", "term": "staging Postgres port", "value": "5433"},
            {"op": "add", "term": "money", "value": "cents", "kind": "rule", "paths": ["pay/**"]},
            {"op": "add", "term": "style", "value": "Be brief", "kind": "rule"},
            {"op": "embed"},
        ]
    )


def shim_mb(machine: Scratch) -> float:
    query = {"name": "query", "arguments": {"text": "staging Postgres port"}}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    with machine.start("margent-mcp") as shim:
        for method, params in (("initialize", hello), ("tools/list", {}), ("tools/call", query)):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            shim.stdin.write(json.dumps(request).encode() + b"\n")
            shim.stdin.flush()
            reply = shim.stdout.readline()
        assert b"5433" in reply
        return resident_mb(shim.pid)


def plugin_launcher(machine: Scratch) -> Path:
    """The plugin's hook, with the measured installation as its built environment."""
    version = json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_text())["version"]
    environment = machine.home / "plugin/environments" / version
    environment.mkdir(parents=True)
    for entry in machine.bin.parent.iterdir():
        (environment / entry.name).symlink_to(entry)
    (environment / "built").touch()
    machine.env["CLAUDE_PLUGIN_ROOT"] = str(REPOSITORY)
    machine.env["CLAUDE_PLUGIN_DATA"] = str(machine.home / "plugin")
    return REPOSITORY / "hooks/launchers/hook"


def beside_python(
    machine: Scratch, name: str, action: Callable[[], object], most: float | None = None
) -> Figure:
    """Each round measures the floor too, so that a busy machine slows both.

    The plugin's launcher is excused the start of its `sh`.
    """
    action()
    settle(machine.daemon())
    ratios, floors = [], []
    for _ in range(ROUNDS):
        floors.append(seconds(lambda: machine.run("python", "-c", "pass")))
        took = seconds(action)
        if machine.hook_program != "margent-hook":
            took -= seconds(lambda: machine.run("/bin/sh", "-c", ":"))
        ratios.append(took / floors[-1])
    floor = f"`python -c pass`: {shown(1_000 * statistics.median(floors), 'ms')}"
    return figure(name, statistics.median(ratios), "×", floor, most)


def timings(machine: Scratch) -> Figures:
    pick = random.Random(1)

    def edit() -> None:
        given = {"file_path": f"{machine.project}/pay/tax.py", "old_string": "a", "new_string": "b"}
        assert "cents" in machine.hook("PreToolUse", tool_name="Edit", tool_input=given)

    def bash() -> None:
        """The line is only shown to the hook. It is new each time, since the last is cached."""
        given = {"command": f"git fetch && git reset --hard origin/main # {pick.random()}"}
        assert '"ask"' in machine.hook("PreToolUse", tool_name="Bash", tool_input=given)

    def prompt() -> None:
        assert "5433" in machine.hook("UserPromptSubmit", prompt=PROMPT)

    def long_prompt() -> None:
        machine.hook("UserPromptSubmit", prompt=words(pick, 80))

    def start() -> None:
        assert "Be brief" in machine.hook("SessionStart", source="startup")

    def query() -> None:
        assert "5433" in machine.run("margent", "query", "staging Postgres port")

    def cold_edit() -> float:
        """On a very busy machine the hook gives up, which fails this last figure."""
        machine.run("margent", "service", "stop")
        return seconds(edit)

    machine.run("margent", "service", "restart")
    edit()
    yield figure("Idle daemon", machine.daemon_mb(), "MB", most=80)
    yield beside_python(machine, "Edit hook", edit, 1.1)
    yield beside_python(machine, "Bash hook", bash)
    query()  # loads the model
    yield beside_python(machine, "Prompt hook", prompt, 1.2)
    yield beside_python(machine, "Prompt hook, long prompt", long_prompt, 1.5)
    yield beside_python(machine, "A session's start", start)
    yield beside_python(machine, "The command", query, 2)
    yield figure("MCP shim", shim_mb(machine), "MB", most=25)
    yield figure("Daemon with the model", machine.daemon_mb(), "MB", most=200)
    machine.hook_program = str(plugin_launcher(machine))
    yield beside_python(machine, "The plugin's edit hook", edit, 1.1)
    yield beside_python(machine, "The plugin's prompt hook", prompt, 1.2)
    yield beside_python(machine, "The plugin's prompt hook, long prompt", long_prompt, 1.5)
    machine.hook_program = "margent-hook"
    cold = statistics.median(cold_edit() for _ in range(7))
    bare = statistics.median(seconds(lambda: machine.run("python", "-c", "pass")) for _ in range(7))
    yield figure("Cold hook", cold, "s", f"`python -c pass`: {shown(1_000 * bare, 'ms')}", 0.35)


def measure(run: Run) -> Figures:
    with scratch(run.bin) as machine:
        fill(machine, run.sized(10_000))
        yield from timings(machine)
