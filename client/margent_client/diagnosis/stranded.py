"""The command, once its environment's Python has been moved or replaced by another version.

Whatever Python there is runs this, so it and what it imports keep to the standard library of 3.9.
"""

from __future__ import annotations

import shlex
import subprocess
import sys
from pathlib import Path

from margent_client.diagnosis import installation

_FAULT, _FAILURE = 1, 3


def run(environment: Path, words: list[str]) -> int:
    """Names the cause, or for `repair` makes the environment anew. Returns the exit status."""
    remaking = installation.remaking(environment)
    fix = remaking.advice or "Run: margent repair"
    cause = f"the Python of {environment} was moved or upgraded. Your memories are untouched."
    if words[:1] == ["doctor"]:
        print(f"FAULT  python  {cause}\n{'':15}{fix}\n\n1 fault.")
        return _FAULT
    if words[:1] != ["repair"] or remaking.advice:
        print(f"margent: {cause} {fix}", file=sys.stderr)
        return _FAILURE
    shown = shlex.join(remaking.command)
    if "--dry-run" in words:
        print(f"Would run: {shown}")
        return 0
    print(f"Running: {shown}", file=sys.stderr, flush=True)
    if subprocess.call(["env", *remaking.command], cwd="/", stdout=sys.stderr):
        print(f"margent: that failed. Mend the cause, then run: {shown}", file=sys.stderr)
        return _FAILURE
    print("The environment is made anew. Checking the rest.", file=sys.stderr, flush=True)
    margent = ["env", str(environment / "bin/margent-cli")]  # `margent` could come back here
    subprocess.call([*margent, "service", "stop"], stdout=subprocess.DEVNULL)  # on the old Python
    return subprocess.call([*margent, *words])
