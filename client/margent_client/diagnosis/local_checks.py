"""Checks of the daemon and of what lies around it: disk, leftovers and missed calls."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from margent_client.diagnosis import status
from margent_client.requests import ask
from margent_protocol import VERSION, trouble, unguarded
from margent_protocol.address import LOCK, LOG
from margent_protocol.errors import MargentError
from margent_protocol.operations import gateway
from margent_protocol.operations.health import REPAIR, Check, Ping

_LEAST_FREE_MB, _AMPLE_FREE_MB = 100, 1_000
_RECENT_DAYS = 7
_ABANDONED_SECONDS = 3_600  # a younger file may still be being written
_LEFTOVERS = (
    ".config.toml.????????", ".install.json.????????",
    ".backups/*/*Z-*.partial*",
)  # fmt: skip


def check_daemon(data: Path) -> Check:
    try:
        pong, _, _ = status.ping(Ping())
    except MargentError as error:
        return _why_silent(data, str(error))
    if pong.version != VERSION:
        summary = f"is version {pong.version}, and this command only {VERSION}"
        return Check("daemon", "note", summary, fix="margent upgrade")
    return Check("daemon", "ok", f"version {pong.version}, answers in {pong.milliseconds:.1f} ms")


def _why_silent(data: Path, cause: str) -> Check:
    folder = shlex.quote(str(data))
    if data.exists() and not data.is_dir():
        summary, fix = "a file is in the data folder's place", f"mv {folder} {folder}.old"
    elif not all(map(_is_writable, (data, data / LOCK, data / LOG))):
        summary, fix = "cannot write to the data folder", f"chmod -R u+rwX {folder}"
    elif "data folder" in cause:
        summary, fix = "cannot use the data folder", "export MARGENT_DATA_DIR=~/margent-data"
    elif "margent service" in cause:
        summary, fix = "hangs", "margent service restart"
    else:
        summary, fix = "cannot start; the installation may be damaged", "margent upgrade"
        cause += "".join(f" ({line})" for line in status.log_lines(1))
    return Check("daemon", "fault", summary, cause, fix)


def _is_writable(path: Path) -> bool:
    return not os.path.exists(path) or os.access(path, os.R_OK | os.W_OK)


def check_disk(data: Path) -> Check:
    existing = next(folder for folder in (data, *data.parents) if os.path.exists(folder))
    free = shutil.disk_usage(existing).free // 10**6
    if free >= _AMPLE_FREE_MB:
        return Check("disk", "ok", f"{free / 1_000:,.0f} GB free")
    return Check(
        "disk",
        "fault" if free < _LEAST_FREE_MB else "note",
        f"only {free} MB free; make room, or move the data",
        str(data),
        "margent init --data FOLDER_ON_ANOTHER_DISK",
    )


def check_history(data: Path) -> Iterator[Check]:
    """What went wrong while nobody was looking."""
    now = time.time()
    if _is_writable(data) and os.path.isdir(data):
        if missed := unguarded.times(str(data), now - _RECENT_DAYS * 24 * 3_600):
            last = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(missed[-1]))
            summary = (
                f"calls that went unguarded in {_RECENT_DAYS} days: {len(missed)}, last {last}"
            )
            yield Check("guard", "note", summary)
        else:
            yield Check("guard", "ok", f"no call went unguarded in {_RECENT_DAYS} days")
    if trouble.HOOKS in trouble.persisting(str(data), now):
        yield Check(
            "hooks", "fault", "keep failing inside the daemon", "See `margent logs`.", REPAIR
        )
    if files := leftovers(data):
        yield Check("leftovers", "note", f"files of interrupted work: {len(files)}", fix=REPAIR)


def leftovers(data: Path) -> list[Path]:
    found = (file for pattern in _LEFTOVERS for file in data.glob(pattern) if file.is_file())
    return sorted(file for file in found if time.time() - file.stat().st_mtime > _ABANDONED_SECONDS)


def check_gateway() -> Iterator[Check]:
    try:
        servers = ask(gateway.GatewayList()).servers
    except MargentError as error:
        yield Check("gateway", "fault", "its servers cannot be listed", str(error), REPAIR)
        return
    failing = [server for server in servers if server.state == "failing"]
    for server in failing:
        errors = "; ".join(filter(None, (worker.last_error for worker in server.workers)))
        fix = f"margent gateway {'release' if server.adopted else 'remove'} {server.name}"
        yield Check("gateway", "fault", "a server keeps failing", f"{server.name}: {errors}", fix)
    if servers and not failing:
        awake = sum(server.state != "asleep" for server in servers)
        yield Check("gateway", "ok", f"servers: {len(servers)}, awake: {awake}, failing: 0")
