"""Making a backup, and keeping all of them under the size cap."""

import collections
import contextlib
import filecmp
from pathlib import Path

import apsw
import msgspec

from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.core import Core
from margent_daemon.store import backup_folder
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.stores import REGISTRY, is_mirror
from margent_protocol import trouble
from margent_protocol.errors import StoreError

JOB = "backup"
MANUAL = "manual"
_KEPT_FOR_A_REASON = 14  # in each store, so that a run of one kind pushes out no other


def back_up(call: Call, store: str, reason: str, *, if_changed: bool = False) -> Backup | None:
    """Backs up what a store has committed. Returns None if there is no such store.

    `reason` becomes part of a file's name, such as "before-merge". A call backs a store up once.
    With `if_changed`, the newest backup stands in for one that would equal it.
    """
    stores = call.core.stores
    if store in call.backups or is_mirror(store) or not stores.find(store):
        return call.backups.get(store)
    earlier = stores.backups.sound(store)
    try:
        made = stores.snapshot(
            store, reason, _bindings_note(call, store), call.core.jobs.stopping.is_set
        )
    except (apsw.Error, OSError) as error:
        call.end_if_cancelled()
        raise StoreError(f"{store} cannot be backed up: {error}") from error
    with call.core.stores.backups.lock, contextlib.suppress(FileNotFoundError):
        if if_changed and earlier and filecmp.cmp(earlier[0].path, made.path, shallow=False):
            backup_folder.delete(made.path)
            made = earlier[0]
    call.backups[store] = made
    trouble.recovered(str(call.core.data), f"{trouble.BACKUP}.{store}")
    rotate(call)
    return made


def daily_mark(core: Core, store: str) -> Path:
    """The file whose time says when a store was last looked at for its daily backup."""
    return core.stores.backups.folder(store) / "daily.mark"


def make_due(core: Core, store: str) -> None:
    daily_mark(core, store).unlink(missing_ok=True)


def rotate(call: Call, sparing: Backup | None = None) -> None:
    with call.core.stores.backups.lock:
        cap = int(call.settings.backup_max_mb * 1e6)
        for backup in surplus(call.core.stores.backups.sound(), cap):
            if backup != sparing:
                backup_folder.delete(backup.path)


def surplus(newest_first: list[Backup], cap: int) -> list[Backup]:
    """Chooses backups to delete: automatic ones first, then the oldest, never a newest."""
    seen = collections.Counter[tuple[str, str]]()
    newest: dict[str, Backup] = {}
    doomed, spare = [], []
    for backup in newest_first:
        seen[kind := (backup.store, backup.reason)] += 1
        if seen[kind] > _KEPT_FOR_A_REASON and backup.reason != MANUAL:
            doomed.append(backup)
        elif newest.setdefault(backup.store, backup) is not backup:
            spare.append(backup)
    size = sum(backup.size for backup in (*newest.values(), *spare))
    for backup in sorted(spare, key=lambda each: (each.reason == MANUAL, each.at)):
        if size > cap:
            doomed.append(backup)
            size -= backup.size
    return doomed


def _bindings_note(call: Call, instance: str) -> str:
    with contextlib.suppress(StoreError), call.core.stores.open(REGISTRY).reading() as db:
        found = registry.checkouts(db, "instance = ?", instance)
        waiting = registry.without_checkout(db)
        found += [checkout for checkout in waiting if checkout.project.instance == instance]
        unmarked = [checkout._replace(identity_mark=None, config_mark=None) for checkout in found]
        return msgspec.json.encode(unmarked).decode() if found else ""
    return ""
