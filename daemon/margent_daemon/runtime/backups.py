"""Making a backup, and keeping all of them under the size cap."""

import collections
import contextlib
import filecmp

import apsw
import msgspec

from margent_daemon.projects import registry
from margent_daemon.runtime import backup_marks
from margent_daemon.runtime.call import Call
from margent_daemon.store import backup_folder
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.stores import REGISTRY, is_mirror
from margent_protocol import trouble
from margent_protocol.errors import StoreError

JOB = "backup"
MANUAL = "manual"
DAILY = "daily"
_KEPT_FOR_A_REASON = 14  # in each store, so that a run of one kind pushes out no other


def back_up(call: Call, store: str, reason: str, *, if_changed: bool = False) -> Backup | None:
    """Like `cover`, and then deletes the backups that are too many."""
    is_new = store not in call.backups
    if (backup := cover(call, store, reason, if_changed=if_changed)) and is_new:
        rotate(call)
    return backup


def cover(call: Call, store: str, reason: str, *, if_changed: bool) -> Backup | None:
    """Backs up what a store has committed. Returns None if there is no such store.

    `reason` becomes part of a file's name, such as "before-merge". A call backs a store up once.
    With `if_changed`, the newest backup stands in for one that would equal it.
    """
    core = call.core
    if store in call.backups or is_mirror(store) or not core.stores.exists(store):
        return call.backups.get(store)
    with core.lock(f"{JOB} {store}"):  # or the daily backup may copy the same state
        note = _bindings_note(call, store)
        state = (of_file := backup_marks.state_of(core, store)) and f"{of_file} {note}"
        newest = _stand_in(call, store, reason) if if_changed else None
        if newest and state and backup_marks.vouches(core, newest, state):
            backup = newest
        else:
            backup = _made(call, store, reason, note, newest)
            if state:
                backup_marks.record(core, backup, state)
        if reason == MANUAL and backup.reason == DAILY:  # so that it is kept as long
            backup = core.stores.backups.with_reason(backup, MANUAL)
    call.backups[store] = backup
    trouble.recovered(str(core.data), f"{trouble.BACKUP}.{store}")
    return backup


def _stand_in(call: Call, store: str, reason: str) -> Backup | None:
    """Returns the newest backup, unless it would be rotated away sooner than a manual one."""
    newest = next(iter(call.core.stores.backups.sound(store)), None)
    return newest if newest and (reason != MANUAL or newest.reason in (MANUAL, DAILY)) else None


def _made(call: Call, store: str, reason: str, note: str, newest: Backup | None) -> Backup:
    """Makes a backup, and drops it for `newest` if they are equal."""
    stores = call.core.stores
    try:
        with stores.open(store).kept_open():
            made = stores.snapshot(store, reason, note, call.core.jobs.stopping.is_set)
    except (apsw.Error, OSError) as error:
        call.end_if_cancelled()
        raise StoreError(f"{store} cannot be backed up: {error}") from error
    with stores.backups.lock, contextlib.suppress(FileNotFoundError):
        if newest and filecmp.cmp(newest.path, made.path, shallow=False):
            backup_folder.delete(made.path)
            return newest
    return made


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
