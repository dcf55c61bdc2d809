"""`backup`, `backup list` and `backup delete`."""

from collections.abc import Sequence

from margent_daemon.backups import daily, making
from margent_daemon.backups.damage import set_aside_damaged
from margent_daemon.call import Call, Reply
from margent_daemon.clock import for_reading, timestamp
from margent_daemon.store import shelf
from margent_daemon.store.instances import REGISTRY
from margent_daemon.store.shelf import Backup
from margent_daemon.text.layout import columns, counted, plan
from margent_protocol.errors import InputError, NotFoundError, StoreError
from margent_protocol.operations import backups as ops
from margent_protocol.wording import megabytes


def back_up(_: ops.Backup, call: Call) -> Reply[ops.BackupFiles]:
    stores, chosen = call.core.stores, call.chosen_instance
    if chosen and not stores.exists(chosen):
        raise NotFoundError(f"nothing is stored in the instance {chosen}")
    names = [chosen] if chosen else [*dict.fromkeys([*stores.names(), *stores.aside(), REGISTRY])]
    failures = []
    for done, name in enumerate(names):
        call.progress("Backing up", done, len(names))
        try:
            making.back_up(call, name, making.MANUAL)
        except StoreError as error:
            failures.append(str(error))
    call.settle()
    failures += (str(stores.refusal(n)) for n in set_aside_damaged(call.core, stores.suspects()))
    made = [*call.backups.values()]
    if failures and not made:
        raise StoreError(" ".join(failures))
    lines = [f"Backed up {counted(len(made), 'store')}:", _table(made), *failures]
    text = "\n".join(lines) if made else "Nothing is stored yet."
    return Reply(ops.BackupFiles([*map(shown, made)]), text, int(bool(failures)))


def list_(_: ops.BackupList, call: Call) -> Reply[ops.BackupFiles]:
    files = call.core.stores.shelf.files(call.chosen_instance)
    used, cap = sum(file.size for file in files) / 1e6, call.settings.backup_max_mb
    text = f"{_table(files)}\n{used:,.1f} of {cap:,g} MB. `margent restore ID` goes back to one."
    none = "There is no backup yet. `margent backup` makes one."
    return Reply(ops.BackupFiles([*map(shown, files)]), text if files else none)


def delete(op: ops.BackupDelete, call: Call) -> Reply[ops.BackupsDeleted]:
    if not op.ids:
        raise InputError("name a backup; `margent backup list` shows them")
    doomed = [*dict.fromkeys(named(call, typed) for typed in op.ids)]
    left = {each.store for each in call.core.stores.shelf.backups() if each not in doomed}
    bare = sorted({each.store for each in doomed} - left)
    lines = [_table(doomed), *(f"That leaves {store} with no backup." for store in bare)]
    if op.yes:
        with making.rotating:
            for backup in doomed:
                shelf.delete(backup.path)
        for store in bare:
            daily.make_due(call.core, store)
    what = counted(len(doomed), "backup")
    lines.append(f"Deleted {what}." if op.yes else plan(f"delete {what} for good"))
    return Reply(ops.BackupsDeleted(op.yes, [*map(shown, doomed)]), "\n".join(lines))


def named(call: Call, typed: str) -> Backup:
    """By its id or its path, or a unique start of its id or of its file's name."""
    files, start = call.core.stores.shelf.files(), typed.strip().casefold()
    found = [file for file in files if start in (file.id.casefold(), str(file.path).casefold())]
    found = found or [
        file
        for file in files
        if start and any(name.casefold().startswith(start) for name in (file.id, file.path.name))
    ]
    if not found:
        raise NotFoundError(f"there is no backup {typed!r}; `margent backup list` shows them")
    if len(found) > 1:
        raise InputError(f"{typed!r} starts several ids: {', '.join(file.id for file in found)}")
    return found[0]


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
