"""Each host's version, and whether its hooks arrive when it is really used."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from margent_client.hosts import manifest
from margent_client.hosts.host import Host
from margent_client.hosts.table import HOSTS
from margent_protocol import arrivals
from margent_protocol.errors import InputError
from margent_protocol.operations.health import Check
from margent_protocol.system import processes

# Where a host's program is not named as its key. Some have none.
_PROGRAMS = {"claude-code": "claude", "vscode": "code", "claude-desktop": "", "continue": ""}
_VERSION = re.compile(rb"\b\d{1,4}\.\d{1,4}\.\d{1,6}\b")
_PATIENCE_SECONDS = 10.0
_GRACE_SECONDS = 2 * arrivals.PRECISION_SECONDS
_ADVICE = "Start it again, and see that its settings let hooks run."


def check(hosts: Sequence[Host], data: Path, began: Mapping[str, float]) -> Iterator[Check]:
    """Checks hosts against the time at which the latest conversation of each began."""
    with ThreadPoolExecutor() as pool:
        versions = list(pool.map(_version, hosts))
    for host, version in zip(hosts, versions, strict=True):
        known = f"version {version or 'unknown'}"
        if not _hook_files(host):
            yield Check(host.name, "ok", f"{known}; it has no hooks")
            continue
        arrived, installed = arrivals.latest(data, host.key), _installed(host, data)
        heard = f"last hook {_when(arrived)}" if arrived else "no hook has arrived yet"
        # Of hosts that share their hooks, one may run the other as its agent.
        sharing = [each.key for each in HOSTS if _hook_files(each) == _hook_files(host)]
        times = filter(None, (arrivals.latest(data, key) for key in sharing))
        due = max([installed, *(each + _GRACE_SECONDS for each in times)])
        if due and began.get(host.key, 0) > due:
            summary = f"{known}; {heard}, but a conversation began {_when(began[host.key])}"
            detail = f"It ran with no rules and no guard. {host.next_step or _ADVICE}"
            yield Check(host.name, "fault", summary, detail)
        else:
            yield Check(host.name, "ok", f"{known}; {heard}", "" if arrived else host.next_step)


def _hook_files(host: Host) -> list[str]:
    return [str(part.file()) for part in host.parts if part.name == "hooks"]


def _installed(host: Host, data: Path) -> float:
    """Returns when a host's hooks were last written, or 0 if that was not recorded."""
    with contextlib.suppress(InputError):
        records = manifest.load(data)
        return max((records[f].written for f in _hook_files(host) if f in records), default=0)
    return 0


def _version(host: Host) -> str | None:
    name = _PROGRAMS.get(host.key, host.key)
    program = name and shutil.which(name)
    if not program or os.path.realpath(program).endswith(".AppImage"):  # it would open a window
        return None
    # A pipe would stay open for as long as any child of the program lives.
    with contextlib.suppress(OSError), tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [program, "--version"],
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                process.wait(_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                processes.kill_group(process)
        output.seek(0)
        if not process.returncode and (found := _VERSION.search(output.read(1_000))):
            return found[0].decode()
    return None


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
