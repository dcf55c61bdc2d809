"""How long a backup and a restore take, beside SQLite's own copy of the whole store."""

import contextlib
import json
import random
import statistics
import time

import apsw

from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.service.areas import SCHEMA
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from scratch import Scratch, arguments, median_ms, report, scratch, seconds, words

_GRAPH_ROWS, _GRAPH_ROW_BYTES = 20_000, 10_000


def seed(machine: Scratch, memories: int) -> None:
    pick = random.Random(0)
    core = Core(machine.home / ".margent", time.time, SCHEMA)
    (machine.home / ".margent").mkdir()
    with Call(core, Caller(str(machine.project), machine.env)).transaction() as call:
        project, stamp = call.claim().id, call.stamp()
        for _ in range(memories):
            body = MemoryBody(kind="fact", term=words(pick, 3), value=words(pick, 15))
            MEMORIES.create(call.write(call.instance), project, body, stamp)
    core.close(10)
    machine.run("margent", "config", "set", "backup_daily", "false")


def measure(machine: Scratch, label: str) -> None:
    store, copy = machine.home / ".margent/project/margent.db", machine.home / "copy.db"
    with contextlib.closing(apsw.Connection(str(store))) as db:
        floor = seconds(lambda: db.execute("VACUUM INTO ?", (str(copy),)))
    report(f"{label}: VACUUM INTO", floor, "s")
    report(f"{label}: its size", copy.stat().st_size / 1e6, "MB")
    copy.unlink()
    report(f"{label}: backup", seconds(lambda: machine.run("margent", "backup")), "s")
    listed = json.loads(machine.run("margent", "backup", "list", "--instance", "project", "--json"))
    report(f"{label}: its size", listed["backups"][0]["bytes"] / 1e6, "MB")


def measure_hooks(machine: Scratch) -> None:
    def edit() -> str:
        return machine.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "a.py"})

    report("Edit hook, idle: median", median_ms(edit, 40), "ms")
    times = []
    with machine.start("margent", "backup") as backup:
        while backup.poll() is None:
            times.append(1_000 * seconds(edit))
    report("Edit hook, during a backup: median", statistics.median(times), "ms")
    report("Edit hook, during a backup: slowest", max(times), "ms")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--memories", type=int, default=50_000)
    given = parser.parse_args()
    with scratch(given.bin) as machine:
        seed(machine, given.memories)
        machine.run("margent", "todos")
        measure(machine, "Memories")
        with contextlib.closing(
            apsw.Connection(f"{machine.home}/.margent/project/margent.db")
        ) as db:
            db.execute(
                "WITH RECURSIVE rows (n) AS (SELECT 1 UNION SELECT n + 1 FROM rows LIMIT ?)"
                " INSERT INTO code_parses SELECT n, randomblob(16), 0, 0, '', '', x'', zeroblob(?)"
                " FROM rows",
                (_GRAPH_ROWS, _GRAPH_ROW_BYTES),
            )
        measure(machine, "With a code graph")
        measure_hooks(machine)
        report("Restore", seconds(lambda: machine.run("margent", "restore", "--yes")), "s")
        assert machine.batch([{"op": "list", "limit": 0}])[0]["total"] == given.memories


if __name__ == "__main__":
    main()
