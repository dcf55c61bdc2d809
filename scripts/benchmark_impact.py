"""Replays a repository's later commits, and predicts the rest of each from one of its files.

Each question is asked at the commit's parent, so only earlier code and history can answer it.
"""

import json
import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scratch import Scratch, arguments, scratch

GUESSES = 5
BULK_FILES = 30


def git(machine: Scratch, *words: str) -> str:
    command = ["git", "-C", str(machine.project), *words]
    return subprocess.check_output(command, env=machine.env, text=True, errors="replace")


def later_commits(machine: Scratch) -> Iterator[tuple[str, list[str]]]:
    """The newer half, oldest first, each with the existing files that it edits."""
    ids = git(machine, "rev-list", "--no-merges", "--reverse", "HEAD").split()
    for id_ in ids[len(ids) // 2 :]:
        fields = git(machine, "diff-tree", "-r", "-z", "--no-commit-id", "--name-status", id_)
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


def guesses(reach: dict[str, Any], imported: list[str]) -> dict[str, list[str]]:
    direct, further = files(reach["direct"]), files(reach["transitive"])
    history = files(reach["co_changes"])
    return {
        "dependents": direct + further,
        "imports, both ways": direct + imported + further,
        "history": history,
        "history, then imports": history + direct + imported + further,
    }


def test_orders(reach: dict[str, Any]) -> dict[str, list[str]]:
    tests = files(reach["tests"])
    named = files([test for test in reach["tests"] if test["reason"] == "named after it"])
    nearest = [file for file in files(reach["direct"] + reach["transitive"]) if file in tests]
    return {"tests by name and distance": named + nearest, "tests as ranked": tests}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="how many to draw")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    pick = random.Random(options.seed)
    rows = defaultdict[str, list[tuple[int, int, int]]](list)  # right, guessed and wanted
    with scratch(options.bin) as machine:
        git(machine, "fetch", "-q", str(options.repository.absolute()), "HEAD")
        git(machine, "checkout", "-q", "FETCH_HEAD")
        commits = list(later_commits(machine))
        for at in sorted(pick.sample(range(len(commits)), min(options.commits, len(commits)))):
            id_, edited = commits[at]
            git(machine, "checkout", "-qf", f"{id_}^")
            machine.run("margent", "scan")
            for file in pick.sample(edited, len(edited)):
                if imports := imports_of(machine, file):
                    break
            else:
                continue  # it edits no code, so the graph would have no chance
            [reach] = machine.batch([{"op": "code.dependents", "target": f"./{file}"}])
            rest = set(edited) - {file}
            tests = {one for one in rest if "test" in Path(one).name.lower()}
            orders = test_orders(reach) if tests and "test" not in Path(file).name.lower() else {}
            for wanted, ways in ((rest, guesses(reach, imports["files"])), (tests, orders)):
                for way, guessed in ways.items():
                    first = [one for one in dict.fromkeys(guessed) if one != file][:GUESSES]
                    rows[way].append((len(wanted.intersection(first)), len(first), len(wanted)))
    print(f"{'':28}commits  guesses  precision  recall  any right")
    for way, results in rows.items():
        right, guessed, wanted = map(sum, zip(*results, strict=True))
        any_right = sum(bool(row[0]) for row in results) / len(results)
        print(
            f"{way:28}{len(results):7}{guessed / len(results):9.1f}"
            f"{right / max(guessed, 1):11.0%}{right / wanted:8.0%}{any_right:11.0%}"
        )


if __name__ == "__main__":
    main()
