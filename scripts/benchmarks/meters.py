"""What the daemon and its workers use, and what a hook feels of it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.run import Figure, figure, shown
from scratch import Scratch, percentile, seconds

_HOOK_PAUSE = 0.1
_QUIET_SECONDS, _QUIET_SHARE = 0.3, 0.05
_LONGEST_WAIT = 600


def _of_family(daemon: psutil.Process, read: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in [daemon, *daemon.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += read(process)
    return total


def family_mb(daemon: psutil.Process) -> float:
    return _of_family(daemon, lambda process: process.memory_info().rss / 1e6)


def spent(daemon: psutil.Process) -> float:
    """Seconds of processor time so far, with those of children that have ended."""
    return _of_family(daemon, lambda process: sum(process.cpu_times()[:4]))


def settle(daemon: psutil.Process) -> None:
    """Waits for the daemon's jobs to end."""
    deadline, before = time.monotonic() + _LONGEST_WAIT, spent(daemon)
    while time.monotonic() < deadline:
        time.sleep(_QUIET_SECONDS)
        if (now := spent(daemon)) - before < _QUIET_SECONDS * _QUIET_SHARE:
            return
        before = now
    raise TimeoutError("the daemon does not come to rest")


def processor_seconds(machine: Scratch, action: Callable[[], object]) -> float:
    """Of an action and the jobs that it starts."""
    settle(daemon := machine.daemon())
    before = spent(daemon)
    action()
    settle(daemon)
    return spent(daemon) - before


def disk_mb(folder: Path) -> float:
    return sum(file.lstat().st_blocks for file in folder.rglob("*")) * 512 / 1e6


def hook_times(machine: Scratch) -> Iterator[float]:
    """In ms, of a whole process after each short pause: a prompt and a file's reading in turn."""
    read = {"tool_name": "Read", "tool_input": {"file_path": str(machine.project / "a.py")}}
    while True:
        for hook in (
            lambda: machine.hook("UserPromptSubmit", prompt="fix the tests"),
            lambda: machine.hook("PostToolUse", **read),
        ):
            time.sleep(_HOOK_PAUSE)
            yield 1_000 * seconds(hook)


def idle_p95(machine: Scratch) -> float:
    hooks = hook_times(machine)
    next(hooks)  # a prompt loads the model
    settle(machine.daemon())
    return percentile([next(hooks) for _ in range(100)], 95)


def slowdown(work: str, busy: list[float], idle: float) -> Figure:
    ratio = percentile(busy, 95) / idle
    return figure(f"A hook's p95 during {work}", ratio, "×", f"Idle: {shown(idle, 'ms')}", 1.5)
