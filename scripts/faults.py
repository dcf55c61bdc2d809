"""Inflict faults on scratch daemons, at length, and check the invariants after each."""

import argparse
import collections
import contextlib
import itertools
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from faults import callers, conversations, kills, surroundings, upgrades, workers
from faults.rig import Rig

WORKS = {
    "writes": kills.Writes,
    "migrations": upgrades.Migrations,
    "redaction": upgrades.Redaction,
    "ingest": kills.Ingest,
    "learning": conversations.Learning,
    "vectors": conversations.Vectors,
    "erasure": conversations.Erasure,
    "scans": kills.Scans,
    "sync": kills.Sync,
}
SCENARIOS = {
    "full-disk": surroundings.full_disk,
    "file-size-limit": surroundings.file_size_limit,
    "read-only": surroundings.read_only_folder,
    "locked-store": surroundings.locked_store,
    "locked-registry": surroundings.locked_registry,
    "truncated": surroundings.truncated_store,
    "config": surroundings.broken_config,
    "clock": surroundings.jumping_clock,
    "parser": workers.killed_parser,
    "gateway": workers.killed_gateway_worker,
    "stalled": callers.stalled_callers,
    "junk": callers.junk_callers,
}
NEED_A_MOUNT = ("full-disk", "read-only")
HOOK_SECONDS = 2.0  # the promise, for a cold start
KILLS_FOR_EACH_MACHINE = 20  # so that checking a store stays quick
MOST_FAILURES = 5
PRELOAD = ("numpy", "tokenizers", "safetensors.numpy", "watchfiles")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help=", ".join(WORKS | SCENARIOS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=200, help="inside each kind of work")
    parser.add_argument("--rounds", type=int, default=3, help="of each other fault")
    given = parser.parse_args()
    if unknown := set(given.names) - set(WORKS | SCENARIOS):
        parser.error(f"there is no fault {min(unknown)!r}")
    failures = sum(
        kill_during(name, given.kills, given.seed)
        if name in WORKS
        else repeat(name, given.rounds, given.seed)
        for name in given.names or WORKS | SCENARIOS
    )
    sys.exit(f"{failures} failed" if failures else 0)


@contextlib.contextmanager
def rig_for(seed: str):
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Rig(Path(folder), random.Random(seed), PRELOAD)) as rig,
    ):
        yield rig


def repeat(name: str, rounds: int, seed: int) -> int:
    failures, longest_hook = 0, 0.0
    for round_ in range(rounds):
        with rig_for(f"{seed} {name} {round_}") as rig:
            if name in NEED_A_MOUNT and not surroundings.can_mount(rig.machine.data):
                print(f"{name}: NOT RUN, since it takes the right to mount a tmpfs")
                return 0
            try:
                SCENARIOS[name](rig)
                assert rig.longest_hook < HOOK_SECONDS, f"a hook took {rig.longest_hook:.2f} s"
            except Exception:  # noqa: BLE001 - the other rounds go on
                traceback.print_exc()
                failures += 1
            longest_hook = max(longest_hook, rig.longest_hook)
    hooks = f", longest hook {longest_hook:.2f} s" if longest_hook else ""
    print(f"{name}: {rounds} rounds, {failures} failures{hooks}", flush=True)
    return failures


def kill_during(name: str, wanted: int, seed: int) -> int:
    stages, failures, began = collections.Counter(), 0, time.monotonic()
    late = 0
    for machine in itertools.count():
        goal = min(wanted, stages.total() + KILLS_FOR_EACH_MACHINE)
        if stages.total() == wanted or failures == MOST_FAILURES:
            break
        with contextlib.ExitStack() as stack:
            names = ["one", "other"] if name == "sync" else ["one"]
            rigs = [stack.enter_context(rig_for(f"{seed} {name} {machine} {n}")) for n in names]
            try:
                for rig in rigs:
                    rig.start()
                rigs[0].remember(0 if name == "sync" else 20)
                work = kills.Sync(*rigs) if name == "sync" else WORKS[name](*rigs, machine % 2 == 0)
                while stages.total() < goal:
                    if stage := kills.interrupt(work):
                        stages[stage] += 1
                    else:
                        late += 1
            except Exception:  # noqa: BLE001 - the kills go on, on a new machine
                traceback.print_exc()
                failures += 1
    print(
        f"{name}: {stages.total()} kills inside the work {dict(sorted(stages.items()))},"
        f" {late} after it, {failures} failures, {time.monotonic() - began:.0f} s",
        flush=True,
    )
    return failures


if __name__ == "__main__":
    main()
