"""`margent service`: look at the daemon, start it and stop it."""

import contextlib
import os
import time
from pathlib import Path

from margent_client.connection import receive_frame
from margent_client.launch import lock_holder
from margent_client.requests import ask
from margent_client.transport import Stream
from margent_protocol import VERSION, frames, version_order, wire
from margent_protocol.address import LOG, data_folder
from margent_protocol.errors import MargentError
from margent_protocol.operations import local
from margent_protocol.operations.admin import ConfigList
from margent_protocol.operations.health import Logs

_GREETING_SECONDS = 3.0
_EXIT_SECONDS = 10.0  # longer than the daemon gives its running requests
_POLL_SECONDS = 0.01


def status(_: local.ServiceStatus) -> tuple[local.Service, str]:
    data = data_folder()
    if welcome := _greet(data):
        service = local.Service(True, welcome.pid, welcome.version.decode(), data)
        return service, f"Running: process {service.pid}, version {service.version}, for {data}"
    if pid := lock_holder(data):
        text = f"Process {pid} holds {data} but does not answer. Try `margent service restart`."
        return local.Service(True, pid, None, data), text
    return local.Service(False, None, None, data), "Not running. The next call starts it."


def start(_: local.ServiceStart) -> tuple[local.Service, str]:
    # Any request starts the daemon and tells it this caller's idle time; this one stores nothing.
    ask(ConfigList())
    return status(local.ServiceStatus())


def stop(_: local.ServiceStop) -> tuple[local.Service, str]:
    data = data_folder()
    return local.Service(False, None, None, data), "Stopped." if halt(data) else "Not running."


def restart(_: local.ServiceRestart) -> tuple[local.Service, str]:
    data = data_folder()
    welcome = _greet(data)
    if welcome and version_order(running := welcome.version.decode()) > version_order(VERSION):
        raise MargentError(f"the daemon is version {running}, and this command only {VERSION}")
    halt(data)
    return start(local.ServiceStart())


def logs(op: local.ServiceLogs | Logs) -> tuple[local.Log, str]:
    log = Path(data_folder(), LOG)
    files = filter(os.path.isfile, (log.with_name(f"{LOG}.1"), log))  # it may just have rotated
    lines = [line for file in files for line in file.read_text("utf-8", "replace").splitlines()]
    lines = lines[-op.lines :] if op.lines else []
    return local.Log(str(log), lines), "\n".join(lines) or "The log is empty."


def halt(data: str) -> bool:
    """Stop the folder's daemon, by force if it is hung. Returns whether there was one."""
    welcome = _greet(data, then=frames.Stop())
    pid = welcome.pid if welcome else lock_holder(data)
    if pid is None:
        return False
    if not _has_gone(data, pid, _EXIT_SECONDS if welcome else _GREETING_SECONDS):
        if pid:
            from margent_protocol.system import processes

            processes.kill(pid)
        if not _has_gone(data, pid, _EXIT_SECONDS):
            raise MargentError(f"the daemon for {data} does not stop")
    return True


def _has_gone(data: str, pid: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while lock_holder(data) == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _greet(data: str, then: frames.Stop | None = None) -> frames.Welcome | None:
    """Greet without a version, which neither replaces the daemon nor keeps it awake."""
    opening = [frames.Hello(b""), *([then] if then else [])]
    try:
        with contextlib.closing(Stream(data)) as stream:
            stream.limit_waits(_GREETING_SECONDS)
            stream.send(b"".join(wire.with_length(frames.encode(frame)) for frame in opening))
            welcome = frames.decode_to_caller(receive_frame(stream))
            return welcome if isinstance(welcome, frames.Welcome) else None
    except OSError:
        return None
