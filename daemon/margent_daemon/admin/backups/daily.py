"""The daily backup. A store that nobody used is not even opened."""

import contextlib
import logging
from collections.abc import Iterator

from margent_daemon.admin.health import damage
from margent_daemon.runtime import backup_marks, backups
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.log import describe
from margent_daemon.store.stores import REGISTRY, restore_command
from margent_daemon.text.clock import DAY, HOUR, for_reading, timestamp
from margent_daemon.text.layout import counted
from margent_protocol import trouble
from margent_protocol.errors import StoreError
from margent_protocol.operations.health import Check

_log = logging.getLogger(__name__)

_NAME = "backups"


def start_if_due(core: Core) -> None:
    """Starts the daily backup as a job, if a store is due for one."""
    from margent_daemon.admin.backups import reindex

    _drop_old_troubles(core)
    reindex.resume(core)
    if _due(core) and not core.jobs.is_running(backups.JOB):
        core.jobs.start(backups.JOB, lambda: _back_up_all(core))


def check(call: Call) -> Iterator[Check]:
    stores = call.core.stores
    backups = stores.backups.sound()
    if failing := _troubled(call.core, trouble.BACKUP):
        yield Check(_NAME, "fault", "the daily backup failed", ", ".join(failing), "margent backup")
    elif not backups:
        yield Check(_NAME, "ok", "none yet" if call.settings.backup_daily else "switched off")
    else:
        latest = for_reading(timestamp(backups[0].at))
        yield Check(_NAME, "ok", f"{counted(len(backups), 'backup')}; the newest is of {latest}")
    newest = {backup.store: backup for backup in reversed(backups)}
    for name, backup in newest.items():
        if not (stores.exists(name) or backup.reason.startswith("before-")):
            summary = "a store is gone, and its backup is still there"
            yield Check(_NAME, "note", summary, name, restore_command(name))


def _due(core: Core) -> list[str]:
    def is_due(name: str) -> bool:
        return abs(core.clock() - backup_marks.last_look(core, name)) >= DAY

    names = core.stores.names() if core.settings.load().settings.backup_daily else []
    return [name for name in (*names, REGISTRY) if names and is_due(name)]


def _back_up_all(core: Core) -> None:
    data = str(core.data)
    call = Call(core, Caller(data, {}, channel="job"))
    for name in _due(core):
        looked = core.clock()
        try:
            with call.transaction():
                backups.cover(call, name, backups.DAILY, if_changed=True)
        except StoreError as error:
            _log.error("the daily backup failed: %s", describe(error))
            with contextlib.suppress(OSError):
                trouble.failed(data, f"{trouble.BACKUP}.{name}", looked)
            looked += HOUR - DAY  # the next attempt is in an hour
        backup_marks.note_look(core, name, looked)
    backups.rotate(call)
    damage.set_aside_damaged(core, core.stores.suspects())


def _troubled(core: Core, kind: str) -> list[str]:
    parts = (name.partition(".") for name in trouble.failing(str(core.data)))
    return sorted(store for its_kind, _, store in parts if its_kind == kind)


def _drop_old_troubles(core: Core) -> None:
    """Ends the notices about stores that have since been removed or put back."""
    for name in _troubled(core, trouble.STORE):
        if not core.stores.is_aside(name):
            trouble.recovered(str(core.data), f"{trouble.STORE}.{name}")
    for name in _troubled(core, trouble.BACKUP):
        if not core.stores.path_of(name).exists():
            trouble.recovered(str(core.data), f"{trouble.BACKUP}.{name}")
