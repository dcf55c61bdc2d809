"""How often `query` and hints are right, on the fictional projects in scripts/cases."""

import json
import statistics
from pathlib import Path

from benchmarks.run import Figure, Figures, Run
from scratch import REPOSITORY, Scratch, scratch

# In percent. Those of 50 and over are the least, and the others the most.
TARGETS = {
    "`query`: right": 75,
    "`query`: wrong": 2,
    "`query`: answers though nothing stored does": 5,
    "`query`: right, or among the nearest": 95,
    "Hints: right": 50,
    "Hints: given with a prompt that deserves none": 5,
}


def quality(machine: Scratch, file: Path) -> list[list[bool]]:
    """The outcome of each case, for each of the targets."""
    cases = json.loads(file.read_text(encoding="utf-8"))
    place = {"instance": file.stem}
    fields = ("kind", "term", "value", "category")
    added = machine.batch(
        {"op": "add", **place, **{f: memory[f] for f in fields}} for memory in cases["memories"]
    )
    names = {a["id"]: memory["id"] for a, memory in zip(added, cases["memories"], strict=True)}

    def outcomes(op: str, asked: list[dict], *keys: str) -> list[tuple[set[str], set[str]]]:
        """What was given and what was expected."""
        results = machine.batch({"op": op, **place, "text": case["text"]} for case in asked)
        given = [
            [m for k in keys for m in (r[k] if isinstance(r[k], list) else [r[k]]) if m]
            for r in results
        ]
        return [
            ({names[m["id"]] for m in memories}, set(case["expect"]))
            for memories, case in zip(given, asked, strict=True)
        ]

    answers = outcomes("query", cases["queries"], "answer")
    offered = outcomes("query", cases["queries"], "answer", "nearest")
    hints = outcomes("hint", cases["prompts"], "hints")
    return [
        [bool(got & want) for got, want in answers if want],
        [bool(got - want) for got, want in answers if want],
        [bool(got) for got, want in answers if not want],
        [bool(got & want) for got, want in offered if want],
        [bool(got & want) for got, want in hints if want],
        [bool(got) for got, want in hints if not want],
    ]


def measure(run: Run) -> Figures:
    with scratch(run.bin) as machine:
        files = sorted(REPOSITORY.glob("scripts/cases/*.json"))
        projects = [quality(machine, file) for file in files]
    for (name, target), *outcomes in zip(TARGETS.items(), *projects, strict=True):
        shares = [100 * statistics.fmean(flags) for flags in outcomes]
        mean = statistics.fmean(shares)
        measured = f"{mean:.0f}% ({min(shares):.0f} to {max(shares):.0f})"
        yield Figure(
            name, measured, "", f"{target}%", mean < target if target >= 50 else mean > target
        )
