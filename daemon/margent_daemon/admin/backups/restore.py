"""`restore`: a checked copy of the backup is brought up to date, and only then takes its place."""

import contextlib
import dataclasses
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

import apsw

from margent_daemon.admin.backups import bindings, reindex, synced_restore, verbs
from margent_daemon.projects import git, registry, sync_state
from margent_daemon.projects.registry import Use, is_within
from margent_daemon.runtime import backups, plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store import backup_folder, receipts, snapshots
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.database import DAMAGE, Database, Db
from margent_daemon.store.migrations import refuse_if_unknown
from margent_daemon.store.records import new_id
from margent_daemon.store.stores import REGISTRY, checked_name
from margent_daemon.text.layout import counted, plan
from margent_protocol.errors import InputError, NotFoundError, StoreError
from margent_protocol.operations import backups as ops

_REPLACED = "before-restore"
_SYNCED = (
    "Sync takes the restored records to your other machines, and brings back those that were "
    "added since. What was purged stays erased."
)
_CAUGHT_UP = "The next sync brings back the later changes that the remote has."


def restore(op: ops.Restore, call: Call) -> Reply[ops.Restored]:
    backup = _newest(op, call) if op.backup is None else _given(call, op.backup)
    name = _destination(op, call, backup)
    refuse_if_unknown(backup.path, call.core.stores.format_of(name).migrations)
    what = f"{'the registry' if name == REGISTRY else name} to the backup of {verbs.when(backup)}"
    plans.settle(call, name, backup.id, _memories_at_stake(call, name))
    if not op.yes:
        remarks = [_changes(call, name, backup)]
        if _syncs(call, name):
            remarks.append(_SYNCED if _readable(call, name) else _CAUGHT_UP)
        result = ops.Restored(False, name, verbs.shown(backup), None, [])
        return Reply(result, plan(f"restore {what} ({backup.id})", *remarks))
    call.commit()
    with call.core.lock(reindex.RESTORING):
        replaced, lines, problems = _put_in_place(call, name, backup)
    lines = [f"Restored {what}.", *lines]
    backups.rotate(call, sparing=backup)
    kept = verbs.shown(replaced) if replaced else None
    result = ops.Restored(True, name, verbs.shown(backup), kept, problems)
    return Reply(result, "\n".join([*lines, *problems]), int(bool(problems)))


def _put_in_place(
    call: Call, name: str, backup: Backup
) -> tuple[Backup | None, list[str], list[str]]:
    """Replaces a store with a backup. Returns the old one's copy, remarks and problems."""
    checkouts = bindings.noted(backup.path)
    with draft(call, name) as new:
        shutil.copyfile(backup.path, new)
        of_sync = _bring_up_to_date(call, name, new)
        if name != REGISTRY:
            reindex.expect(call.core, name)
        replaced = call.core.stores.replace(
            name, new, _REPLACED, backups._bindings_note(call, name)
        )
    remarks = [f"What it replaced is kept as {replaced.id}"] if replaced else []
    remarks += of_sync
    problems: list[str] = []
    if name == REGISTRY:
        return replaced, remarks, problems
    try:
        for left in bindings.bind_again(call, name, checkouts):
            now = left.project.instance
            remarks.append(f"{left.root} stays with the instance that it uses now, {now}.")
            if name == backup.store:
                remarks.append(f"`margent instances merge {name} {now}` adds {name} to it.")
    except StoreError as error:
        problems.append(str(error))
    # Not cancelled with its caller, which would leave the store without its indexes.
    caller = dataclasses.replace(call.caller, cancelled=threading.Event())
    if failures := reindex.rebuild(call.core, caller, name):
        problems.append(f"Run `margent repair` for the indexes: {'; '.join(failures)}")
    return replaced, remarks, problems


@contextlib.contextmanager
def draft(call: Call, name: str) -> Iterator[Path]:
    """Where to build a store that may take this one's place."""
    path = call.core.stores.backups.new_path(name, new_id(), ".partial")
    try:
        yield path
    finally:
        backup_folder.delete(path)


def _bring_up_to_date(call: Call, name: str, new: Path) -> list[str]:
    """Migrates a draft, readies it for sync, and returns what to say about that."""
    migrations = call.core.stores.format_of(name).migrations
    with contextlib.closing(Database(new, migrations)) as store:
        with store.writing() as db:
            db.execute(f"DROP TABLE IF EXISTS {snapshots.NOTE}")
            receipts.erase_all(db)
        return _reassert(call, name, store) if _syncs(call, name) else []


def _reassert(call: Call, name: str, new: Database) -> list[str]:
    """Makes a restore win over the remote, unless the store was damaged or gone."""
    try:
        if not (replaced := _readable(call, name)):
            return [_CAUGHT_UP]
        with new.writing() as db:
            done = synced_restore.reassert(call, replaced, db)
    except DAMAGE:
        return [_CAUGHT_UP]
    finally:
        call.commit()
    erased = f", and left out {done.erased:,} purged since" if done.erased else ""
    taken = f"Took back later changes to {counted(done.restored, 'record')}{erased}."
    return [taken, _SYNCED] if any(done) else [_SYNCED]


def _readable(call: Call, name: str) -> Db | None:
    with contextlib.suppress(StoreError, apsw.Error):
        return call.read(name)
    return None


def _memories_at_stake(call: Call, name: str) -> list[str]:
    with contextlib.suppress(StoreError, apsw.Error):  # a damaged store can be restored too
        return [] if name == REGISTRY else plans.memories_in(call.read(name))
    return []


def _given(call: Call, typed: str) -> Backup:
    if os.path.isfile(path := call.path(typed)):
        known = (each for each in call.core.stores.backups.files() if str(each.path) == path)
        backup = next(known, None) or backup_folder.described(Path(path).parent.name, Path(path))
    else:
        backup = verbs.named(call, typed)
    if backup.is_damaged:
        raise InputError(f"{backup.id} is a damaged store that was set aside, not a backup")
    if os.path.exists(f"{backup.path}-wal") and os.path.getsize(f"{backup.path}-wal"):
        raise InputError(f"{typed} is a store in use, not a backup; `margent backup` makes one")
    if flaw := _flaw(backup):
        raise InputError(f"{typed} cannot be restored: {flaw}")
    return backup


def _newest(op: ops.Restore, call: Call) -> Backup:
    """Returns the newest sound backup that a restore did not itself make."""
    stores = call.core.stores
    is_registry = op.registry or (stores.is_aside(REGISTRY) and not call.chosen_instance)
    name = REGISTRY if is_registry else call.instance
    found = stores.backups.sound(name)
    is_meant = is_registry or call.chosen_instance or stores.is_aside(name)
    if not (is_meant or (found and call.checkout.use >= Use.FILLED)):
        found = [*_of_lost_project(call), *found]
    for backup in found:
        if backup.reason != _REPLACED and not _flaw(backup):
            return backup
    way = "`margent backup list` shows all"
    if stores.is_aside(name):
        way = "`margent repair --yes` saves every row that can still be read"
    raise NotFoundError(f"there is no sound backup of {name}; {way}")


def _of_lost_project(call: Call) -> list[Backup]:
    """The backups of this folder's former project, which the registry has lost or forgotten."""
    folder = call.path(".")
    repository = git.find(folder, call.home)
    known = {project.id for project in registry.projects(call.registry())}
    return [
        backup
        for backup in call.core.stores.backups.sound()
        if any(
            checkout.root == repository.root if repository else is_within(folder, checkout.root)
            for checkout in bindings.noted(backup.path)
            if checkout.root and checkout.project.id not in known
        )
    ]


def _flaw(backup: Backup) -> str | None:
    try:
        with snapshots.connect(backup.path) as db:
            snapshots.verify(db)
            is_ours = db.table_exists("main", "records") or db.table_exists("main", "checkouts")
    except apsw.Error as error:
        return str(error)
    return None if is_ours else "it is not a Margent store"


def _destination(op: ops.Restore, call: Call, backup: Backup) -> str:
    with snapshots.connect(backup.path) as db:
        if db.table_exists("main", "checkouts"):
            return REGISTRY
    if op.registry:
        raise InputError(f"{backup.id} is an instance's backup, not the registry's")
    if call.caller.instance is not None:
        return checked_name(call.caller.instance)
    return backup.store if backup in call.core.stores.backups.sound() else call.instance


def _syncs(call: Call, name: str) -> bool:
    with contextlib.suppress(StoreError), call.core.stores.open(REGISTRY).reading() as db:
        return name != REGISTRY and sync_state.find(db) is not None
    return False


def _changes(call: Call, name: str, backup: Backup) -> str:
    with snapshots.connect(backup.path) as db:
        text = f"It holds {_content(db)}. "
    try:
        if not (current := call.read(name)):
            return f"{text}There is no such store now."
        return f"{text}The store now holds {_content(current)}, and is kept as a backup."
    except (StoreError, apsw.Error):
        return f"{text}The damaged store is kept."


def _content(db: Db) -> str:
    queries = {
        "project": ("projects", "claimed"),
        "record": ("records", "state = 'live'"),
        "message": ("chat_messages", "1"),
    }
    return " and ".join(
        counted(db.execute(f"SELECT count(*) FROM {table} WHERE {condition}").get, noun)
        for noun, (table, condition) in queries.items()
        if db.table_exists("main", table)
    )
