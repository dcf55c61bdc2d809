"""The processor time of each step at ten times the size, as a ratio to that at its usual size."""

import functools
import json
import random
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.filler import add_vectors, write_commits, write_messages
from benchmarks.meters import processor_seconds
from benchmarks.run import Figures, Run, figure, shown
from scratch import Scratch, scratch, words

Steps = Iterator[tuple[str, float]]  # a name, and seconds

_MOST = 12  # a B-tree or a sort adds a logarithm to ten
_LEAST_SECONDS = 1.0  # of a quick step's rounds, since the kernel counts in hundredths


def once(machine: Scratch, *command: str) -> float:
    return processor_seconds(machine, lambda: machine.run("margent", *command))


def repeated(machine: Scratch, request: Callable[[], dict[str, Any]]) -> float:
    """The mean of many rounds, after a first that loads what they need."""
    machine.run("margent", "config", "set", "cache_ttl_seconds", "0")
    machine.batch([request()])
    rounds = max(round(_LEAST_SECONDS * 1_000 / machine.times_ms([request()])[0]), 2)
    requests = [request() for _ in range(rounds)]
    return processor_seconds(machine, lambda: machine.batch(requests)) / rounds


def of_memories(machine: Scratch, count: int) -> Steps:
    file, remote = str(machine.home / "export.jsonl"), str(machine.home / "remote.git")
    machine.run("margent", "config", "set", "backup_daily", "false")
    yield "`import`", processor_seconds(machine, lambda: machine.add_facts(count, random.Random(0)))
    yield "`export`", once(machine, "export", file)
    yield "`import` again", once(machine, "import", file)
    machine.run("margent", "todo", "So that the store differs from its last backup")
    yield "`backup`", once(machine, "backup")
    yield "`restore`", once(machine, "restore", "--yes")
    assert machine.batch([{"op": "list", "kind": "fact", "limit": 0}])[0]["total"] == count
    machine.git("init", "-q", "--bare", remote)
    with scratch(machine.bin) as other:
        other.use_model(False)
        for way, each in {"sending": machine, "receiving": other}.items():
            each.run("margent", "sync", "remote", remote)
            yield (
                f"first sync, {way}",
                processor_seconds(each, functools.partial(sync, each, count)),
            )


def sync(machine: Scratch, least: int) -> None:
    result = json.loads(machine.run("margent", "sync", "--json"))
    assert result["sent"] + result["received"] >= least, result


def of_commits(machine: Scratch, count: int) -> Steps:
    pick = random.Random(0)
    write_commits(machine, count)
    yield "first scan", once(machine, "scan")
    yield "first `test-map --audit`", once(machine, "test-map", "--audit")
    yield "`test-map` again", repeated(machine, lambda: {"op": "test-map"})

    def module() -> str:
        n = pick.randrange(count // 10)
        return f"app/p{n % 20}/m{n}.py"

    yield "`impact` of a file", repeated(machine, lambda: {"op": "impact", "target": module()})
    text = repeated(machine, lambda: {"op": "impact", "target": words(pick, 2)})
    yield "`impact` of a text", text


def of_conversations(machine: Scratch, count: int) -> Steps:
    pick = random.Random(0)
    write_messages(machine, count)
    yield "`index-chat`", once(machine, "index-chat")
    add_vectors(machine)
    for op in ("pitfalls", "suggestions"):
        assert machine.batch([{"op": op}])[0][op], f"there are no {op} to time"
    for op in ("pitfalls", "suggestions", "stats"):
        yield f"`{op}`", repeated(machine, functools.partial(dict, op=op))
    yield "`recall`", repeated(machine, lambda: {"op": "recall", "text": words(pick, 5)})
    yield "`find`", repeated(machine, lambda: {"op": "find", "topic": words(pick, 3)})
    yield "`chat forget`", once(machine, "chat", "forget", "--match", "never use", "--yes")
    yield "`chat prune`", once(machine, "chat", "prune", "--before", "180d", "--yes")


def ratios(steps: Callable[[Scratch, int], Steps], usual: int, run: Run) -> Figures:
    with scratch(run.bin) as machine:
        machine.use_model(False)
        smaller = dict(steps(machine, run.sized(usual)))
    with scratch(run.bin) as machine:
        machine.use_model(False)
        for name, larger in steps(machine, 10 * run.sized(usual)):
            scale, unit = (1, "s") if larger >= 1 else (1_000, "ms")
            beside = f"From {shown(scale * smaller[name])} to {shown(scale * larger, unit)}"
            ratio = larger / smaller[name] if smaller[name] else float("nan")
            yield figure(f"Ten times the size: {name}", ratio, "×", beside, _MOST)


memories = functools.partial(ratios, of_memories, 10_000)
commits = functools.partial(ratios, of_commits, 2_000)
conversations = functools.partial(ratios, of_conversations, 10_000)
