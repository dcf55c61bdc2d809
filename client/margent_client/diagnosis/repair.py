"""`margent repair`. It asks its one question before it changes anything."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from margent_client import service
from margent_client.connection import Connection
from margent_client.diagnosis import host_checks, local_checks
from margent_client.questions import confirm, has_terminal
from margent_client.requests import Daemon, ask
from margent_protocol import trouble
from margent_protocol.address import data_folder
from margent_protocol.errors import CancelledError, MargentError
from margent_protocol.operations.health import HealthRebuild, Repair, Step, Steps
from margent_protocol.operations.local import ServiceStatus

_MARKS = {"done": "Done", "planned": "Would", "withheld": "Needs --yes", "failed": "FAILED"}


def repair(op: Repair) -> tuple[Steps, str, int]:
    data = Path(data_folder())
    steps = [] if op.hosts_only else _mend_stores(op, data)
    steps += host_checks.register_again(data, dry_run=op.dry_run)
    if not op.hosts_only:
        steps += _clear_leftovers(op, data)
    lines = [
        f"{_MARKS[step.outcome]}: {step.what}" + (f"\n    {step.detail}" if step.detail else "")
        for step in steps
    ]
    is_left = any(step.outcome in ("failed", "withheld") for step in steps)
    return Steps(steps), "\n".join(lines) or "Nothing needs repair.", int(is_left)


def _mend_stores(op: Repair, data: Path) -> list[Step]:
    steps = []
    try:
        running = service.status(ServiceStatus())[0]
        if running.pid and not running.version:
            if op.dry_run:
                return [Step("replace the hung daemon, and rebuild the indexes", "planned")]
            service.halt(str(data))
            steps.append(Step("replace the hung daemon", "done"))
        steps += _rebuild(op).steps
        if steps and not op.dry_run:
            service.halt(str(data))  # with whatever it has cached of the old indexes
    except CancelledError:
        raise
    except MargentError as error:
        steps.append(Step("rebuild the indexes", "failed", f"{error}. Run `margent doctor`."))
    if not op.dry_run and all(step.outcome == "done" for step in steps):
        for kind in trouble.failing(str(data)).keys() - {trouble.CAPTURE}:
            trouble.recovered(str(data), kind)
    return steps


def _rebuild(op: Repair) -> Steps:
    if not (op.yes or op.dry_run) and has_terminal():
        with contextlib.closing(Connection()) as connection:
            shown, plan = Daemon(connection).plan(HealthRebuild(dry_run=True))
        if _is_salvage_wanted(shown):
            with contextlib.closing(Connection()) as connection:
                return Daemon(connection).carry_out(HealthRebuild(yes=True), plan)
    return ask(HealthRebuild(op.dry_run, op.yes))


def _is_salvage_wanted(plan: Steps) -> bool:
    if not (risky := [step for step in plan.steps if step.outcome == "withheld"]):
        return False
    return confirm(f"{risky[0].detail} Go on to {' and '.join(s.what for s in risky)}?", False)


def _clear_leftovers(op: Repair, data: Path) -> Iterator[Step]:
    for file in local_checks.leftovers(data):
        what = f"delete the leftover {file}"
        try:
            if not op.dry_run:
                file.unlink()
        except OSError as error:
            yield Step(what, "failed", error.strerror or "")
        else:
            yield Step(what, "planned" if op.dry_run else "done")
