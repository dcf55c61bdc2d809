"""`margent doctor`: gather the checks, and show them."""

import platform
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from margent_client.diagnosis import (
    drives,
    host_activity,
    host_checks,
    installation,
    local_checks,
    status,
)
from margent_client.requests import ask
from margent_protocol import VERSION
from margent_protocol.address import data_folder
from margent_protocol.errors import MargentError
from margent_protocol.operations.health import REPAIR, Check, Checks, Diagnosis, Doctor, HealthCheck

_LIBRARIES = ("apsw", "msgspec", "trio", "watchfiles")
_LOG_LINES, _MOST_ERRORS = 500, 5
# Only the time, the type and the lines of code: the rest of a line may name something.
_FRAME = r"\w+\.py:\d+ <?\w+>?"
_ERROR = re.compile(rf"([\d-]+ [\d:]+),\d+ ERROR .*?: (\w+ at {_FRAME}(?: < {_FRAME})*)")
_MARKS = {"ok": "ok", "note": "note", "fault": "FAULT"}


def diagnose(op: Doctor) -> tuple[Diagnosis, str, int]:
    checks = list(_checks(Path(data_folder())))
    if op.report:
        checks = [Check(check.name, check.state, check.summary) for check in checks]
    found = filter(None, map(_ERROR.match, status.log_lines(_LOG_LINES)))
    errors = [" ".join(error.groups()) for error in found][-_MOST_ERRORS:]
    healthy = all(check.state != "fault" for check in checks)
    result = Diagnosis(healthy, _versions(), checks, errors)
    return result, _report(result) if op.report else _table(checks), int(not healthy)


def _checks(data: Path) -> Iterator[Check]:
    yield (reached := local_checks.check_daemon(data))
    is_answering = reached.state != "fault"
    yield from host_checks.check(str(data), is_answering=is_answering)
    stores = Checks([Check("stores", "note", "not checked, since that takes the daemon")])
    if is_answering:
        try:
            stores = ask(HealthCheck())
        except MargentError as error:
            stores = Checks([Check("stores", "fault", "could not be checked", str(error), REPAIR)])
    yield from host_activity.check(host_checks.in_use(str(data)), data, stores.conversations)
    yield from stores.checks
    if is_answering:
        yield from local_checks.check_gateway()
    yield from local_checks.check_history(data)
    yield from drives.check(data)
    yield local_checks.check_disk(data)


def _versions() -> dict[str, str]:
    installed = {each.name: each.version for each in metadata.distributions()}
    release = platform.release().partition("-")[0]  # the rest may name a machine
    return {
        "margent": VERSION,
        "installed by": installation.find().tool,
        "python": platform.python_version(),
        "system": f"{platform.system()} {release} {platform.machine()}",
        **{name: installed.get(name, "missing") for name in _LIBRARIES},
    }


def _table(checks: list[Check]) -> str:
    width, lines = max(len(check.name) for check in checks), []
    for check in checks:
        lines.append(f"{_MARKS[check.state]:6} {check.name:{width}}  {check.summary}")
        detail = "".join(char if char.isprintable() else " " for char in check.detail)
        below = filter(None, (detail, check.fix and f"Run: {check.fix}"))
        lines += (f"{'':{width + 9}}{line}" for line in below)
    faults = sum(check.state == "fault" for check in checks)
    verdict = f"{faults} fault{'s' if faults > 1 else ''}." if faults else "No faults."
    return "\n".join([*lines, "", verdict])


def _report(result: Diagnosis) -> str:
    versions = "\n".join(f"{name}: {version}" for name, version in result.versions.items())
    errors = ["\n".join(["Latest errors:", *result.errors])] if result.errors else []
    return "\n".join(["```text", "\n\n".join([versions, _table(result.checks), *errors]), "```"])
