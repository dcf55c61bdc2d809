"""`status`, `ping` and `logs`."""

import contextlib
import time
from pathlib import Path

from margent_client import service
from margent_client.diagnosis import host_checks
from margent_client.hosts import purge
from margent_client.requests import ask
from margent_protocol import VERSION, trouble
from margent_protocol.address import data_folder
from margent_protocol.errors import MargentError
from margent_protocol.messages import megabytes
from margent_protocol.operations import admin, local
from margent_protocol.operations import health as ops


def status(_: ops.Status) -> tuple[ops.Overview, str, int]:
    data = data_folder()
    running, about_daemon = service.status(local.ServiceStatus())
    instances = purge.instances(Path(data))
    size = sum(_size_of(file) for folder in instances for file in folder.glob("margent.db*"))
    hosts, failing = host_checks.connected(), list(trouble.persisting(data, time.time()).values())
    plural = "" if len(instances) == 1 else "s"
    rows = [
        ("Version", VERSION),
        ("Daemon", about_daemon),
        ("Hosts", ", ".join(hosts) or "None. `margent install` connects them."),
        ("Data", f"{data}, {megabytes(size)} in {len(instances)} instance{plural}"),
        *(("Failing", f"{phrase}. Run `margent doctor`.") for phrase in failing),
    ]
    result = ops.Overview(
        VERSION, data, running.running, running.pid, hosts, len(instances), size, failing
    )
    return result, "\n".join(f"{name:9}{text}" for name, text in rows), int(bool(failing))


def _size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0  # a log, which goes when the daemon closes its store


def ping(_: ops.Ping) -> tuple[ops.Pong, str, int]:
    before = service.status(local.ServiceStatus())[0]
    if before.running and before.pid and not before.version:
        raise MargentError("the daemon does not answer; try `margent service restart`")
    after = service.start(local.ServiceStart())[0]
    began = time.monotonic()
    ask(admin.ConfigList())
    milliseconds = round((time.monotonic() - began) * 1_000, 2)
    pong = ops.Pong(after.pid or 0, after.version or "", milliseconds, after.pid != before.pid)
    text = f"Process {pong.pid}, version {pong.version}, answered in {milliseconds:.1f} ms."
    return pong, text + (" It had to be started." if pong.started else ""), 0


def log_lines(count: int) -> list[str]:
    """Returns the log's last lines, or none if it cannot be read."""
    with contextlib.suppress(OSError):
        return service.logs(local.ServiceLogs(count))[0].lines
    return []
