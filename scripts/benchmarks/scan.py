"""Scanning Django, beside codegraph."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.meters import hook_times, idle_p95, slowdown
from benchmarks.run import AbsentError, Figures, Run, figure, shown
from scratch import Scratch, median_ms, scratch, seconds

NAME = "QuerySet"
_SCANS = 3  # for enough hooks to have a p95


def beside_codegraph(machine: Scratch, program: Path, scan: float, uses: float) -> Figures:
    theirs = shutil.copytree(machine.project / "django", machine.home / "theirs/django").parent
    env = {"PATH": os.environ["PATH"], "DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0"}

    def run(*words: str) -> None:
        quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
        command = [program.absolute(), *words]
        subprocess.run(command, cwd=theirs, env=machine.env | env, check=True, **quiet)

    took = seconds(lambda: run("init", "."))
    yield figure("First scan", scan, "s", f"codegraph: {shown(took, 's')}", took / 4)
    took = median_ms(lambda: run("callers", NAME), 3)
    yield figure("`code uses`", uses, "ms", f"codegraph: {shown(took, 'ms')}", took / 4)


def seconds_to_show(machine: Scratch) -> float:
    (file := machine.project / "django/probe.py").write_text("import django\n")
    began, asked = time.perf_counter(), ("margent", "code", "imports", str(file), "--json")
    while not json.loads(machine.run(*asked))["files"]:
        assert time.perf_counter() - began < 60, "a new file does not show"
    return time.perf_counter() - began


def measure(run: Run) -> Figures:
    if not run.django:
        raise AbsentError("--django")
    with scratch(run.bin) as machine:
        shutil.copytree(run.django / "django", machine.project / "django")
        os.sync()
        machine.daemon()
        scan = seconds(lambda: machine.run("margent", "scan"))
        uses = median_ms(lambda: machine.run("margent", "code", "uses", NAME), 11)
        if run.codegraph:
            yield from beside_codegraph(machine, run.codegraph, scan, uses)
        yield figure("A new file shows in answers", seconds_to_show(machine), "s", most=0.5)
        idle, hooks, busy = idle_p95(machine), hook_times(machine), []
        for n in range(_SCANS):
            with machine.start("margent", "scan", "--instance", f"again{n}") as scanning:
                while scanning.poll() is None:
                    busy.append(next(hooks))
        yield slowdown("a scan", busy, idle)
