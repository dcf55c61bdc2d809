"""Replays a repository's later commits, and predicts the rest of each from one of its files.

Each question is asked at the commit's parent, so only earlier code and history can answer it.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from benchmarks.run import AbsentError, Figure, Figures, Run
from scratch import Scratch, scratch

GUESSES = 5
BULK_FILES = 30
SEED = 2  # the thresholds were chosen with 1


def later_commits(machine: Scratch) -> Iterator[tuple[str, list[str]]]:
    """The newer half, oldest first, each with the existing files that it edits."""
    ids = machine.git("rev-list", "--no-merges", "--reverse", "HEAD").split()
    for id_ in ids[len(ids) // 2 :]:
        fields = machine.git("diff-tree", "-r", "-z", "--no-commit-id", "--name-status", id_)
        changes = list(zip(*[iter(fields.split("\0"))] * 2, strict=False))
        edited = [file for status, file in changes if status == "M"]
        if len(edited) > 1 and len(changes) <= BULK_FILES:
            yield id_, edited


def imports_of(machine: Scratch, file: str) -> dict[str, Any] | None:
    """None for a file that is not scanned code."""
    request = json.dumps({"op": "code.imports", "file": file})
    return json.loads(machine.run("margent", "batch", stdin=request)).get("result")


def files(rows: list[dict[str, Any]]) -> list[str]:
    return [row["file"] for row in rows]


def score(results: list[tuple[int, int, int]]) -> str:
    """From the counts of right, guessed and wanted files in each commit."""
    right, guessed, wanted = map(sum, zip(*results, strict=True))
    any_right = sum(bool(row[0]) for row in results) / len(results)
    shares = (right / max(guessed, 1), right / wanted, any_right)
    return " / ".join(f"{100 * share:.0f}" for share in shares)


def measure(run: Run) -> Figures:
    if not run.history:
        raise AbsentError("--history")
    pick, rows = random.Random(SEED), defaultdict(list)
    with scratch(run.bin) as machine:
        machine.git("fetch", "-q", run.history.absolute(), "HEAD")
        machine.git("checkout", "-q", "FETCH_HEAD")
        commits = list(later_commits(machine))
        for at in sorted(pick.sample(range(len(commits)), min(run.sized(100), len(commits)))):
            id_, edited = commits[at]
            machine.git("checkout", "-qf", f"{id_}^")
            machine.run("margent", "scan")
            for file in pick.sample(edited, len(edited)):
                if imports := imports_of(machine, file):
                    break
            else:
                continue  # it edits no code, so the graph would have no chance
            [reach] = machine.batch([{"op": "code.dependents", "target": f"./{file}"}])
            rest = set(edited) - {file}
            linked = files(reach["direct"]) + imports["files"] + files(reach["transitive"])
            ways = {"imports": linked, "both": files(reach["co_changes"]) + linked}
            for way, guessed in ways.items():
                first = [one for one in dict.fromkeys(guessed) if one != file][:GUESSES]
                rows[way].append((len(rest.intersection(first)), len(first), len(rest)))
    measured = f"{score(rows['both'])}, of {len(rows['both'])} commits"
    name = f"Files that change together: {run.history.resolve().name}"
    yield Figure(name, measured, f"Imports alone: {score(rows['imports'])}")
