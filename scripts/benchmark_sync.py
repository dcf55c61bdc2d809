"""Time a sync of 10 changes among many memories, between two homes and a bare repository."""

import json
import random
import subprocess
import time

from margent_daemon.runtime.core import Core
from margent_daemon.service.areas import SCHEMA
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.records import Stamp
from margent_daemon.text.clock import timestamp
from scratch import arguments, report, scratch, seconds, words


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--memories", type=int, default=50_000)
    given, pick = parser.parse_args(), random.Random(1)
    with scratch(given.bin) as one, scratch(one.bin) as other:
        remote = one.home / "remote.git"
        subprocess.run(["git", "init", "-q", "--bare", remote], env=one.env, check=True)
        ids = [f"{n:012}" for n in range(given.memories)]
        seed(one, ids, pick)
        for machine in (one, other):
            machine.run("margent", "sync", "remote", str(remote))
        report("First sync, sending", seconds(lambda: one.run("margent", "sync")), "s")
        for id_ in pick.sample(ids, 10):
            one.run("margent", "edit", id_, "--value", words(pick, 20))
        report("Sending 10 changes", seconds(lambda: expect(one, "sent", 10)), "s", 2)
        report("First sync, receiving", seconds(lambda: expect(other, "received", len(ids))), "s")
        one.batch({"op": "edit", "id": i, "value": words(pick, 20)} for i in pick.sample(ids, 10))
        expect(one, "sent", 10)
        report("Receiving 10 changes", seconds(lambda: expect(other, "received", 10)), "s", 2)


def expect(machine, field, count) -> None:
    result = json.loads(machine.run("margent", "sync", "--json"))
    assert result[field] == count, result


def seed(machine, ids, pick) -> None:
    """Straight into the global store, before any daemon has it open."""
    core = Core(machine.home / ".margent", time.time, SCHEMA)
    core.data.mkdir()
    stamp = Stamp("benchmark", timestamp(time.time()))
    with core.stores.open("global").writing() as db:
        for id_ in ids:
            MEMORIES.create(
                db, None, MemoryBody("fact", words(pick, 4), words(pick, 20)), stamp, id_
            )
    core.close(0)


if __name__ == "__main__":
    main()
