"""A restored store lacks its indexes. A mark stays until it has them, in case the daemon ends."""

import functools
from pathlib import Path

from margent_daemon.admin.indexes import rebuild_all
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core

_MARK = "unindexed.mark"
RESTORING = "restore"  # the lock that is held from `expect` to `rebuild`


def expect(core: Core, instance: str) -> None:
    _mark(core, instance).touch(0o600)


def rebuild(core: Core, caller: Caller, instance: str) -> list[str]:
    """Rebuilds a restored store's indexes, and returns the cause of each failure."""
    failures = rebuild_all(Call(core, caller), instance)
    _mark(core, instance).unlink(missing_ok=True)
    return failures


def resume(core: Core) -> None:
    for instance in core.stores.names():
        if _mark(core, instance).exists():
            core.jobs.start(f"reindex {instance}", functools.partial(_resume, core, instance))


def _resume(core: Core, instance: str) -> None:
    with core.lock(RESTORING):
        if _mark(core, instance).exists():
            rebuild(core, Caller(str(core.data), {}, instance, "job"), instance)


def _mark(core: Core, instance: str) -> Path:
    return core.stores.backups.folder(instance) / _MARK
