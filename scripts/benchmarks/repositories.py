"""What many tiny repositories cost, once a session has started in each."""

import time

from benchmarks.meters import disk_mb, processor_seconds, settle
from benchmarks.run import Figures, Run, figure, shown
from scratch import Scratch, scratch

_PAUSE = 8  # seconds after the last session's start


def start_sessions(machine: Scratch, numbers: range) -> dict[str, float]:
    for n in numbers:
        own = Scratch(machine.home, machine.bin, f"p{n}")
        (own.project / "a.py").write_text(f"def f{n}(): pass\n")
        own.hook("SessionStart", source="startup", cwd=str(own.project))
    time.sleep(_PAUSE)
    settle(daemon := machine.daemon())
    disk = disk_mb(machine.home / ".margent")
    return {"memory": machine.daemon_mb(), "descriptors": daemon.num_fds(), "disk": disk}


def measure(run: Run) -> Figures:
    with scratch(run.bin) as machine:
        one = start_sessions(machine, range(1))
        many = start_sessions(machine, range(1, run.sized(200)))
        for cost, unit, most in (
            ("memory", "MB", 200),
            ("descriptors", "", 200),
            ("disk", "MB", 50),
        ):
            beside = f"One: {shown(one[cost], unit)}"
            yield figure(f"200 repositories: {cost}", many[cost], unit, beside, most)
        for name in ("a backup", "a backup with nothing changed"):
            took = processor_seconds(machine, lambda: machine.run("margent", "backup"))
            yield figure(f"200 repositories: {name}", took, "s")
