"""Retakes the figures of docs/performance.md, each beside its peer or floor in the same run.

    python scripts/benchmarks                  # all but `soak`, on a fresh install
    python scripts/benchmarks scale --bin .venv/bin --size 0.1

Run it with nothing else running. A name also chooses the benchmarks that start with it.
"""

import argparse
import pkgutil
import sys
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks import table
from benchmarks.run import AbsentError, Run
from scratch import arguments, scratch

BENCHMARKS = {
    "hooks": "hooks:measure",
    "agents": "agents:measure",
    "repositories": "repositories:measure",
    "ingest": "ingest:measure",
    "scan": "scan:measure",
    "search": "search:measure",
    "memories": "memories:measure",
    "answers": "answers:measure",
    "gateway": "gateway:measure",
    "install": "install:measure",
    "scale-memories": "scale:memories",
    "scale-commits": "scale:commits",
    "scale-conversations": "scale:conversations",
    "cochange": "cochange:measure",
    "soak": "agents:soak",
}
ONLY_BY_NAME = {"soak"}


def options() -> argparse.Namespace:
    parser = arguments(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    add("--size", type=float, default=1, help="multiplies the size of all generated data")
    add("--write", action="store_true", help="put the figures into docs/performance.md")
    add("--django", type=Path, help="Django 5.2.7's source package, unpacked")
    add("--codegraph", type=Path, help="the program of @colbymchenry/codegraph 1.6.1")
    add("--history", type=Path, help="a git repository, for `cochange`")
    given = parser.parse_args()
    for start in given.names:
        if not any(name.startswith(start) for name in BENCHMARKS):
            parser.error(f"there is no benchmark {start!r}")
    for path in (given.bin, given.django, given.codegraph, given.history):
        if path and not path.exists():
            parser.error(f"there is no {path}")
    if given.write and given.size != 1:
        parser.error("the table's methods name their sizes, so --write needs --size 1")
    return given


def take(name: str, run: Run, write: bool) -> tuple[list[str], bool]:
    """Prints each figure as it comes. Returns the closing remarks, and whether it failed."""
    began, remarks, left = time.monotonic(), [], table.rows_of(name)
    cause, has_failed = "its outside data was not given", False
    try:
        for figure in pkgutil.resolve_name(f"benchmarks.{BENCHMARKS[name]}")(run):
            print(table.row(figure), flush=True)
            if figure.name in left:
                left.remove(figure.name)
                if write:
                    table.rewrite(figure)
            elif write:
                remarks.append(f"The table has no row for: {figure.name}")
            if figure.is_missed:
                remarks.append(f"Missed: {figure.name}: {figure.measured}, not {figure.target}")
    except AbsentError as error:
        cause = f"it needs {error}"
    except (Exception, SystemExit):  # noqa: BLE001 - the other benchmarks go on
        traceback.print_exc()
        has_failed, cause = True, f"`{name}` failed"
        remarks.append(f"Failed: {name}")
    print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
    return remarks + [f"Not retaken, since {cause}: {row}" for row in left], has_failed


def main() -> None:
    given = options()
    by_default = [name for name in BENCHMARKS if name not in ONLY_BY_NAME]
    names = [name for name in BENCHMARKS if name.startswith(tuple(given.names))] or by_default
    with scratch(given.bin) as installed:
        run = Run(installed.bin, given.size, given.django, given.codegraph, given.history)
        outcomes = [take(name, run, given.write) for name in names]
    print("", *(remark for remarks, _ in outcomes for remark in remarks), sep="\n")
    sys.exit(any(has_failed for _, has_failed in outcomes))


if __name__ == "__main__":
    main()
