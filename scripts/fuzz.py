"""Fuzz each parser in tests/parsers with atheris, which has to be installed first.

Each runs in a process of its own, so that a crash or a hang in a C library is a finding too.
Budgets are of processor time, so a busy machine takes longer and finds as much.
The inputs behind findings are kept, and `--replay` runs one again.
"""

import argparse
import gc
import itertools
import logging
import multiprocessing
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FunctionType

import atheris

from margent_daemon.text import decoder

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from parsers.damage import damaged
from parsers.targets import TARGETS, Bench

LARGEST_INPUT_BYTES = 16_384
LARGE_EVERY = 16  # large inputs are slow, and would crowd out the rest
SLOW_SECONDS = 2.0
MOST_WHOLE_MODULES = 15
FOUND, DONE = "found: ", "inputs and seconds: "


def instrument_for(work: Callable[[], object]) -> None:
    """The modules that it runs or, where those are many, its functions. Instrumenting is slow."""
    called = set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    work()
    sys.setprofile(None)
    files = {code.co_filename for code in called if "margent_" in code.co_filename}
    for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
        code = function.__code__
        if code.co_filename in files and (len(files) <= MOST_WHOLE_MODULES or code in called):
            atheris.instrument_func(function)


def fuzz(name: str, options: argparse.Namespace) -> None:
    """Never returns: libFuzzer has no way back, so the last input ends the process."""
    target, scratch, seen = TARGETS[name], Path.cwd(), set()
    bench, prefix = Bench(scratch), options.findings / re.sub(r"\W+", "-", name)
    (corpus := scratch / "corpus").mkdir()
    for number, sample in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(sample)
        target.check(sample, bench)
    instrument_for(lambda: [target.check(sample, bench) for sample in target.seeds])
    usual_bytes = 256 + 2 * max(map(len, target.seeds))
    end, counts = time.process_time() + options.seconds, itertools.count()

    def run(data: bytes) -> None:
        count, began = next(counts), time.process_time()
        if count >= options.inputs and began >= end:
            print(f"{DONE}{count} {began:.0f}", flush=True)
            os._exit(0)
        try:
            target.check(data, bench)
            assert time.process_time() - began < SLOW_SECONDS, f"it took over {SLOW_SECONDS} s"
        except Exception as error:  # noqa: BLE001 - go on, to find the others too
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "margent_" in frame.filename][-1:] or frames[-1:]
            fault = f"{type(error).__name__} at {Path(last[0].filename).name}:{last[0].lineno}"
            if (kind := (fault, str(error)[:60] * isinstance(error, AssertionError))) not in seen:
                seen.add(kind)
                (file := Path(f"{prefix}-{len(seen)}")).write_bytes(data)
                print(f"{FOUND}{fault}: {str(error)[:250]!r} {file}", flush=True)

    def mutate(data: bytes, largest: int, seed: int) -> bytes:
        pick = random.Random(seed)
        if pick.randrange(LARGE_EVERY):
            largest = min(largest, usual_bytes)
            data = data if len(data) <= largest else pick.choice(target.seeds)
        if seed % 2:
            return bytes(atheris.Mutate(data, largest))
        return bytes(damaged(data, pick)[:largest])

    flags = {
        "timeout": options.patience,
        "max_len": LARGEST_INPUT_BYTES,
        "len_control": 0,
        "entropic_scale_per_exec_time": 1,
        "seed": options.seed,
        "artifact_prefix": f"{prefix}-",
        "print_final_stats": 1,
    }
    words = [f"-{flag}={value}" for flag, value in flags.items()]
    atheris.Setup([sys.argv[0], str(corpus), *words], run, custom_mutator=mutate)
    atheris.Fuzz()


def fuzz_in(home: Path, name: str, options: argparse.Namespace) -> None:
    os.chdir(home)
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=os.defpath, LANG="C.UTF-8")
    with open(home / "output", "ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    fuzz(name, options)


def count_faults(names: list[str], options: argparse.Namespace) -> int:
    """Runs these side by side. They are forked, since importing Margent takes seconds."""
    with tempfile.TemporaryDirectory() as folder:
        homes = {name: Path(tempfile.mkdtemp(dir=folder)).resolve() for name in names}
        fork = multiprocessing.get_context("fork").Process
        children = {name: fork(target=fuzz_in, args=(homes[name], name, options)) for name in names}
        for child in children.values():
            child.start()
        for child in children.values():
            child.join()
        return sum(
            report(name, child.exitcode, (homes[name] / "output").read_text(errors="replace"))
            for name, child in children.items()
        )


def report(name: str, status: int | None, output: str) -> int:
    faults = re.findall(f"{FOUND}.*", output)
    if status:
        ending = re.findall(r"ERROR: .*|Test unit written.*", output) or [output[-500:]]
        faults.append(f"{FOUND}status {status}: {' '.join(ending)}")
    done = re.search(rf"(?:{DONE}|number_of_executed_units: )(\d+)(?: (\d+))?", output)
    inputs, seconds = (int(done[1]), done[2] or "?") if done else (0, "?")
    print(f"{name:32}{inputs:9,} inputs{seconds:>5} s", *faults, sep="\n  ", flush=True)
    return len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="starts of their names; default: all")
    parser.add_argument("--seconds", type=int, default=10, help="for each target, at least")
    parser.add_argument("--inputs", type=int, default=2_000, help="for each target, at least")
    parser.add_argument("--patience", type=int, default=60, help="seconds until it is a hang")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--findings", type=Path, help="default: a new temporary folder")
    parser.add_argument("--replay", type=Path, help="a finding's file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at once")
    options = parser.parse_args()
    names = [name for name in TARGETS if name.startswith(tuple(options.targets or [""]))]
    if not names:
        parser.error(f"the targets are: {', '.join(TARGETS)}")
    if options.replay:
        with tempfile.TemporaryDirectory() as folder:
            TARGETS[names[0]].check(options.replay.read_bytes(), Bench(Path(folder)))
        return 0
    options.findings = Path(options.findings or tempfile.mkdtemp(prefix="margent-fuzz-")).resolve()
    options.findings.mkdir(parents=True, exist_ok=True)
    decoder.load()
    groups = (names[at : at + options.jobs] for at in range(0, len(names), options.jobs))
    return int(sum(count_faults(group, options) for group in groups) > 0)


if __name__ == "__main__":
    sys.exit(main())
