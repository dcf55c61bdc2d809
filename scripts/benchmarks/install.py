"""The time and size of `scripts/install`, beside `venv` and pip. Only the model is at hand."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.meters import disk_mb
from benchmarks.run import Figure, Figures, Run, figure, shown
from scratch import REPOSITORY, Scratch, scratch, seconds

PYTHON = Path(sys.executable).resolve()  # outside any environment
_TO_REACH_AN_INDEX = ("_CERT", "_CA_BUNDLE", "_INDEX", "_INDEX_URL", "_PROXY")


def timed(machine: Scratch, *commands: list[str | Path]) -> float:
    env = {k: v for k, v in os.environ.items() if k.upper().endswith(_TO_REACH_AN_INDEX)}
    env |= machine.env | {"PYTHON": str(PYTHON)}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "cwd": machine.home}
    return seconds(lambda: [subprocess.run(c, env=env, check=True, **quiet) for c in commands])


def size(environment: Path) -> str:
    packages = list(environment.glob("lib/*/site-packages/*.dist-info"))
    return f"{shown(disk_mb(environment), 'MB')} in {len(packages)} packages"


def measure(run: Run) -> Figures:
    with scratch(run.bin) as ours, scratch(run.bin) as plain:
        took = timed(ours, [REPOSITORY / "scripts/install", "--no-allow-tools"])
        venv = plain.home / "venv"
        pip = [venv / "bin/pip", "install", "-q", "--disable-pip-version-check", REPOSITORY]
        peer = timed(plain, [PYTHON, "-m", "venv", venv], pip)
        yield figure("Install: time", took, "s", f"`venv` and pip: {shown(peer, 's')}", 42)
        installed = (ours.home / ".local/bin/margent").resolve().parent.parent
        yield Figure("Install: size", size(installed), f"`venv` and pip: {size(venv)}")
