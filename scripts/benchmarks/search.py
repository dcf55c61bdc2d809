"""`pulse`, `recall` and `docs search`, over Django with many memories and messages."""

import random
import re
import shutil
import statistics

from benchmarks import documents
from benchmarks.filler import add_vectors, write_messages
from benchmarks.meters import processor_seconds, settle
from benchmarks.run import AbsentError, Figure, Figures, Run, figure, shown
from scratch import Scratch, percentile, scratch, words

_HEADING = re.compile(r"^(\w.{5,60})\n[=~-]{5,}$", re.MULTILINE)
_QUESTIONS = 100


def p95(machine: Scratch, name: str, requests: list[dict[str, str]], most: float) -> Figure:
    machine.batch(requests[:3])  # loads the model and the vectors
    settle(machine.daemon())
    times = machine.times_ms(requests[3:])
    median = f"Median: {shown(statistics.median(times), 'ms')}"
    return figure(name, percentile(times, 95), "ms", median, most)


def timings(machine: Scratch, pick: random.Random) -> Figures:
    machine.run("margent", "config", "set", "cache_ttl_seconds", "0")
    texts = (file.read_text() for file in sorted(machine.project.glob("docs/**/*.txt")))
    headings = sorted({heading for text in texts for heading in _HEADING.findall(text)})
    topics = pick.sample(headings, _QUESTIONS) + [words(pick, 3) for _ in range(_QUESTIONS)]
    yield p95(machine, "`pulse`, uncached, p95", [{"op": "pulse", "topic": t} for t in topics], 100)
    questions = [words(pick, pick.randint(3, 12)) for _ in range(_QUESTIONS)]
    yield p95(machine, "`recall`, p95", [{"op": "recall", "text": q} for q in questions], 250)
    yield figure("Daemon after many searches", machine.daemon_mb(), "MB")


def measure(run: Run) -> Figures:
    if not run.django:
        raise AbsentError("--django")
    pick = random.Random(0)
    with scratch(run.bin) as machine:
        shutil.copytree(run.django, machine.project, dirs_exist_ok=True)
        machine.use_model(False)
        took = processor_seconds(machine, lambda: machine.run("margent", "index-docs", "docs"))
        yield figure("`index-docs`", took, "s")
        if run.size >= 1:  # the real vectors take a minute
            machine.use_model(True)
            machine.run("margent", "embed")
            yield from documents.quality(machine)
            machine.use_model(False)
        machine.add_facts(run.sized(10_000), pick)
        write_messages(machine, run.sized(100_000))
        machine.batch([{"op": "index-chat"}, {"op": "scan"}])
        settle(machine.daemon())
        add_vectors(machine)
        yield from timings(machine, pick)
