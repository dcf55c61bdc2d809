"""The hook's time beside shared memory files, as a ratio to `python -c pass`."""

import functools
import random

from margent_daemon.sources.memory.team.folder import MOST_FILES
from scratch import Scratch, arguments, report, scratch, seconds, words

COUNTS = (20, 100, MOST_FILES)  # from the most that are not watched to the most that are read


def measure(machine: Scratch, count: int) -> None:
    pick, folder = random.Random(0), machine.project / ".margent"
    folder.mkdir(exist_ok=True)
    (folder / "0.md").write_text("---\nkind: rule\npaths: pay/**\n---\nKeep amounts in cents.")
    for n in range(1, count):
        head = f"kind: rule\nterm: {words(pick, 3)}\npaths:\n  - area{n}/**"
        (folder / f"{n}.md").write_text(f"---\n{head}\n---\n{words(pick, 40)}")
    machine.run("margent", "trust")
    report(f"{count} files: reading", seconds(lambda: machine.run("margent", "shared")), "s")
    machine.run("margent", "hint", "amounts")  # or the model would load while hooks are timed
    here = {"cwd": str(machine.project)}
    touch = {"tool_name": "Read", "tool_input": {"file_path": str(machine.project / "pay/tax.py")}}
    assert "in cents" in machine.hook("PostToolUse", **touch, **here)
    for name, action in {
        "first touch": lambda: machine.hook("PostToolUse", **touch, **here),
        "prompt": lambda: machine.hook("UserPromptSubmit", prompt=words(pick, 10), **here),
        "session start": lambda: machine.hook("SessionStart", **here),
    }.items():
        report(f"{count} files: {name}", machine.ratio_to_python(action), "x", 1.25)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=COUNTS)
    options = parser.parse_args()
    if max(options.files) > MOST_FILES:
        parser.error(f"a folder of over {MOST_FILES:,} shared files is not read")
    with scratch(options.bin) as machine:
        machine.run("margent", "add", "--kind", "rule", "--term", "own", "--value", "Be brief")
        machine.run("margent", "hint", "amounts")
        start = functools.partial(machine.hook, "SessionStart", cwd=str(machine.project))
        report("0 files: session start", machine.ratio_to_python(start), "x", 1.25)
        for count in options.files:
            measure(machine, count)
