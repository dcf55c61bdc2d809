"""`backup`, `backup list` and `backup delete`."""

from collections.abc import Sequence

from margent_daemon.admin.health.damage import set_aside_damaged
from margent_daemon.runtime import backup_marks, backups, plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store import backup_folder
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import for_reading, timestamp
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import columns, counted, plan
from margent_protocol.errors import InputError, NotFoundError, StoreError
from margent_protocol.messages import megabytes
from margent_protocol.operations import backups as ops


def back_up(_: ops.Backup, call: Call) -> Reply[ops.BackupFiles]:
    stores, chosen = call.core.stores, call.chosen_instance
    if chosen and not stores.exists(chosen):
        raise NotFoundError(f"nothing is stored in the instance {chosen}")
    names = [chosen] if chosen else [*dict.fromkeys([*stores.names(), *stores.aside(), REGISTRY])]
    failures, earlier = [], {(each.store, each.at) for each in stores.backups.sound(chosen)}
    for done, name in enumerate(names):
        call.progress("Backing up", done, len(names))
        try:
            backups.cover(call, name, backups.MANUAL, if_changed=True)
        except StoreError as error:
            failures.append(str(error))
    call.commit()
    backups.rotate(call)
    failures += (str(stores.refusal(n)) for n in set_aside_damaged(call.core, stores.suspects()))
    made = [*call.backups.values()]
    if failures and not made:
        raise StoreError(" ".join(failures))
    new = [each for each in made if (each.store, each.at) not in earlier]
    old = [each for each in made if (each.store, each.at) in earlier]
    lines = [f"Backed up {counted(len(new), 'store')}:", _table(new)] if new else []
    if old:
        lines += [f"{counted(len(old), 'store')} unchanged since the last backup:", _table(old)]
    text = "\n".join([*lines, *failures]) if made else "Nothing is stored yet."
    return Reply(ops.BackupFiles([*map(shown, made)]), text, int(bool(failures)))


def list_(_: ops.BackupList, call: Call) -> Reply[ops.BackupFiles]:
    files = call.core.stores.backups.files(call.chosen_instance)
    used, cap = sum(file.size for file in files) / 1e6, call.settings.backup_max_mb
    text = f"{_table(files)}\n{used:,.1f} of {cap:,g} MB. `margent restore ID` goes back to one."
    none = "There is no backup yet. `margent backup` makes one."
    return Reply(ops.BackupFiles([*map(shown, files)]), text if files else none)


def delete(op: ops.BackupDelete, call: Call) -> Reply[ops.BackupsDeleted]:
    if not op.ids:
        raise InputError("name a backup; `margent backup list` shows them")
    doomed = [*dict.fromkeys(named(call, typed) for typed in op.ids)]
    left = {each.store for each in call.core.stores.backups.sound() if each not in doomed}
    bare = sorted({each.store for each in doomed} - left)
    lines = [_table(doomed), *(f"That leaves {store} with no backup." for store in bare)]
    plans.settle(call, [each.id for each in doomed], bare)
    if op.yes:
        with call.core.stores.backups.lock:
            for backup in doomed:
                backup_folder.delete(backup.path)
        for store in bare:
            backup_marks.make_due(call.core, store)
    what = counted(len(doomed), "backup")
    lines.append(f"Deleted {what}." if op.yes else plan(f"delete {what} for good"))
    return Reply(ops.BackupsDeleted(op.yes, [*map(shown, doomed)]), "\n".join(lines))


def named(call: Call, typed: str) -> Backup:
    """Finds a backup by its path, or by a unique start of its id or of its file's name."""
    files, missing = call.core.stores.backups.files(), f"there is no backup {typed!r}"
    if exact := next((file for file in files if str(file.path) == typed.strip()), None):
        return exact
    by_name = [(f"{file.path.name} of {file.store}", file) for file in files]
    by_id = [(file.id, file) for file in files]
    return the_one(typed, [*by_id, *by_name], f"{missing}; `margent backup list` shows them")


def shown(backup: Backup) -> ops.BackupFile:
    at, store, reason, path, size = backup
    return ops.BackupFile(
        backup.id, store, timestamp(at), reason, size, str(path), backup.is_damaged
    )


def when(backup: Backup) -> str:
    return for_reading(timestamp(backup.at))


def _table(files: Sequence[Backup]) -> str:
    return columns(
        [(f.id, when(f), megabytes(f.size), "damaged" if f.is_damaged else "") for f in files]
    )
