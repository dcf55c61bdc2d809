"""How long an uncached `pulse` takes, over a real project with many memories and messages."""

import json
import random
import re
import shutil
import statistics
import sys
import tarfile
import time
from pathlib import Path

from benchmark_recall import seed as seed_messages
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.service.areas import SCHEMA
from margent_daemon.sources.concepts import feeds
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from scratch import Scratch, arguments, report, scratch, words

_HEADING = re.compile(r"^(\w.{5,60})\n[=~-]{5,}$", re.MULTILINE)
_QUESTIONS = 100


def seed(machine: Scratch, source: Path, memories: int, messages: int) -> None:
    pick = random.Random(0)
    with tarfile.open(source) as package:
        package.extractall(machine.home / "unpacked", filter="data")
    shutil.copytree(next(machine.home.glob("unpacked/*")), machine.project, dirs_exist_ok=True)
    seed_messages(machine, messages, pick)
    core = Core(machine.home / ".margent", time.time, SCHEMA)
    with Call(core, Caller(str(machine.project), machine.env)).transaction() as call:
        project, stamp = call.claim().id, call.stamp()
        for _ in range(memories):
            body = MemoryBody(kind="fact", term=words(pick, 3), value=words(pick, 15))
            MEMORIES.create(call.write(call.instance), project, body, stamp)
        feeds.catch_up(call, batches=memories + messages)
    core.close(10)
    machine.run("margent", "scan", ".")


def measure(machine: Scratch) -> None:
    pick = random.Random(1)
    machine.batch([{"op": "index-docs", "dir": "docs"}, {"op": "query", "text": "warm up"}])
    machine.run("margent", "config", "set", "cache_ttl_seconds", "0")
    machine.batch([{"op": "pulse", "topic": "load the model"}] * 3)
    texts = (file.read_text() for file in sorted(machine.project.glob("docs/**/*.txt")))
    headings = sorted({heading for text in texts for heading in _HEADING.findall(text)})
    for name, topics in {
        "Headings of the docs": pick.sample(headings, _QUESTIONS),
        "3 words of the messages": [words(pick, 3) for _ in range(_QUESTIONS)],
    }.items():
        times = machine.times_ms({"op": "pulse", "topic": topic} for topic in topics)
        report(f"{name}: median", statistics.median(times), "ms")
        report(f"{name}: p95", statistics.quantiles(times, n=20)[-1], "ms", 60)
    machine.run("margent", "config", "set", "cache_ttl_seconds", "60")
    cached = machine.times_ms([{"op": "pulse", "topic": "database transactions"}] * 40)
    report("Cached: median", statistics.median(cached), "ms")
    report("Daemon, resident", machine.daemon_mb(), "MB")
    print(json.loads(machine.run("margent", "stats", "--json"))["counts"])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("source", type=Path, help="Django's source package, a .tar.gz")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a home to seed once, and use again")
    given = parser.parse_args()
    if given.keep is None:
        with scratch(given.bin) as machine:
            seed(machine, given.source, given.memories, given.messages)
            measure(machine)
        return
    machine = Scratch(given.keep.resolve(), (given.bin or Path(sys.executable).parent).absolute())
    try:
        if not (machine.home / ".margent").exists():
            seed(machine, given.source, given.memories, given.messages)
        measure(machine)
    finally:
        machine.run("margent", "service", "stop")


if __name__ == "__main__":
    main()
