"""Ingests a large history, and then makes its vectors, while hooks arrive."""

import contextlib
import json
import os
import time

import apsw

from benchmarks.filler import write_transcripts
from benchmarks.meters import family_mb, hook_times, idle_p95, slowdown, spent
from benchmarks.run import Figures, Run, figure, shown
from scratch import Scratch, scratch, seconds


def parse(machine: Scratch) -> None:
    for path in machine.home.glob(".claude/projects/*/*.jsonl"):
        with path.open("rb") as file:
            for line in file:
                json.loads(line)


def vectors_made(machine: Scratch) -> int:
    store = str(machine.home / ".margent/project/margent.db")
    with contextlib.closing(apsw.Connection(store, apsw.SQLITE_OPEN_READONLY)) as db:
        return db.execute("SELECT count(vector) FROM chat_vectors").get


def vectors(machine: Scratch, idle: float) -> Figures:
    """Of the job that the ingest has left running."""
    daemon, hooks, deadline = machine.daemon(), hook_times(machine), time.monotonic() + 300
    while not (made := vectors_made(machine)):
        assert time.monotonic() < deadline, "no vectors are made"
        time.sleep(0.5)
    before = spent(daemon)
    busy = [next(hooks) for _ in range(100)]
    made = vectors_made(machine) - made
    assert made, "no vectors were made while the hooks ran"
    yield slowdown("the making of vectors", busy, idle)
    yield figure("Making a vector", 1_000 * (spent(daemon) - before) / made, "ms")


def measure(run: Run) -> Figures:
    with scratch(run.bin) as machine:
        write_transcripts(machine, run.sized(10**9))
        machine.run("margent", "todo", "Make the store")
        os.sync()  # or writing the history out would count as the ingest's work
        floor = f"`json.loads` of each line: {shown(seconds(lambda: parse(machine)), 's')}"
        idle, daemon, hooks, busy = idle_p95(machine), machine.daemon(), hook_times(machine), []
        before = peak = family_mb(daemon)
        began = time.perf_counter()
        with machine.start("margent", "index-chat", "--json") as indexing:
            while indexing.poll() is None:
                busy.append(next(hooks))
                peak = max(peak, family_mb(daemon))
            assert json.load(indexing.stdout)["messages"]
        yield figure("Ingest", time.perf_counter() - began, "s", floor, 30 * run.size)
        yield figure("Memory that an ingest adds", peak - before, "MB", most=150)
        yield slowdown("an ingest", busy, idle)
        yield from vectors(machine, idle)
