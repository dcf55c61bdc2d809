"""Renaming, merging and removing instances.

Each holds the old store's writer while it copies, rebinds the projects, and only then deletes.
Cut short at any point, every project still has a whole store, and a merge finishes the job.
"""

import contextlib
from collections.abc import Iterator

import apsw

from margent_daemon.admin.erasure import sweep
from margent_daemon.projects import registry, sync_state
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime import backups, plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import copy
from margent_daemon.store import merge as store_merge
from margent_daemon.store.database import Db
from margent_daemon.store.portable import Arrival
from margent_daemon.store.stores import GLOBAL, REGISTRY, checked_name, free_name, restore_command
from margent_daemon.text.layout import counted, plan
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.messages import suggesting
from margent_protocol.operations import instances as ops
from margent_protocol.system.disk import flush


def rename(op: ops.InstancesRename, call: Call) -> Reply[ops.InstanceChange]:
    old, new, stores = _existing(call, op.old), _not_global(op.new), call.core.stores
    if new == old:
        raise InputError(f"it is called {new} already; letter case does not matter")
    if new in _names(call):
        raise InputError(
            f"there is an instance {new} already. `margent instances merge {old} {new}` joins them."
        )
    result = _contents(call, old, new, done=True)
    note = _make_room(call, new)
    with _leaving(call, old, new) as db:
        _copy_store(call, db, new)
    with call.core.stores.backups.lock:
        stores.backups.rename(old, new)
    _clear_folder(call, old, new)
    return Reply(result, f"The instance {old} is now {new}.{note}{_variable_note(call, old)}")


def merge(op: ops.InstancesMerge, call: Call) -> Reply[ops.InstanceChange]:
    old, into = _existing(call, op.source), _existing(call, op.into)
    if old == into:
        raise InputError("an instance cannot be merged into itself")
    result = _contents(call, old, into, done=op.yes)
    what = f"{_described(result)} from the instance {old} into {into}"
    note = _left_out(call, old, into)
    plans.settle(call, old, into, result.projects, plans.memories_in(call.read(old)))
    if not op.yes:
        return Reply(result, plan(f"move {what}, and remove {old}", note.strip()))
    with _leaving(call, old, into) as source:
        result.backup = _back_up(call, old, "before-instances-merge")
        result.conflicts = _pour(call, source, into)
    _clear_folder(call, old, into)
    text = f"Moved {what}, and removed {old}.{note}{_variable_note(call, old)}"
    if result.conflicts:
        text += f" `margent review` shows {counted(result.conflicts, 'conflict')}."
    return Reply(result, text)


def remove(op: ops.InstancesRemove, call: Call) -> Reply[ops.InstanceChange]:
    name = _existing(call, op.name)
    result = _contents(call, name, None, done=op.yes)
    if not call.core.stores.exists(name):
        raise NotFoundError(f"nothing is stored in {name}")
    what = f"the instance {name}, with {_described(result)}"
    remarks = ["Your other machines keep theirs."] if sync_state.find(call.registry()) else []
    plans.settle(call, name, result.projects, plans.memories_in(call.read(name)))
    if not op.yes:
        return Reply(result, plan(f"remove {what}, after a backup", *remarks))
    with _leaving(call, name, None) as store:
        result.backup = _back_up(call, name, "before-instances-remove")
        with call.core.stores.open(REGISTRY).writing() as db:
            sync_state.leave_out(db, sync_state.held_in(store))
    _clear_folder(call, name, None)
    text = f"Removed {what}. `{restore_command(name)}` brings it back."
    return Reply(result, "\n".join([text, *sweep.of_instance(call, name)]))


def _names(call: Call) -> set[str]:
    """Returns the names that `instances` lists, the caller's included even if it is empty."""
    stores, here = call.core.stores, None
    with contextlib.suppress(Ignored):
        here = call.checkout.project.id
    bound = {p.instance for p in registry.projects(call.registry()) if p.claimed or p.id == here}
    return {*stores.names(), *stores.aside(), *bound} - {GLOBAL, REGISTRY}


def _make_room(call: Call, name: str) -> str:
    """Frees a name that a visited folder or a removed instance's backups still have."""
    shelf = call.core.stores.backups
    taken = {project.instance for project in registry.projects(call.registry())}
    free = free_name(name, taken | _names(call) | {each.store for each in shelf.files()})
    if free == name:
        return ""
    registry.move_instance(call.write(REGISTRY), name, free)
    call.commit()
    with call.core.stores.backups.lock:
        shelf.rename(name, free)
    return (
        f" The backups of an earlier {name} are now those of {free}." if shelf.files(free) else ""
    )


def _not_global(typed: str) -> str:
    if (name := checked_name(typed)) == GLOBAL:
        raise InputError("the global store belongs to every instance, and stays as it is")
    return name


def _existing(call: Call, typed: str) -> str:
    if (name := _not_global(typed)) not in (names := _names(call)):
        raise NotFoundError(suggesting(f"there is no instance {name!r}", name, sorted(names)))
    return name


def _contents(call: Call, name: str, into: str | None, *, done: bool) -> ops.InstanceChange:
    query = (
        "SELECT (SELECT count(*) FROM records WHERE state != 'purged'), count(*) FROM chat_sessions"
    )
    records, conversations = db.execute(query).get if (db := call.read(name)) else (0, 0)
    projects = [p.name for p in registry.projects(call.registry()) if p.instance == name]
    return ops.InstanceChange(done, name, into, projects, records, conversations)


def _described(result: ops.InstanceChange) -> str:
    text = (
        f"{counted(result.records, 'record')} and {counted(result.conversations, 'conversation')}"
    )
    return f"{text} of {', '.join(result.projects)}" if result.projects else text


def _left_out(call: Call, old: str, into: str) -> str:
    source, target = call.read(old), call.read(into)
    count = sum(each.erased for each in copy.compare(source, target)) if source else 0
    return (
        f" Left out, as erased or pruned in {into}: {counted(count, 'message')}." if count else ""
    )


def _variable_note(call: Call, old: str) -> str:
    is_named = call.caller.variables.get("MARGENT_INSTANCE", "").lower() == old
    return f" MARGENT_INSTANCE still says {old}: change it." if is_named else ""


def _back_up(call: Call, name: str, reason: str) -> str | None:
    backups.back_up(call, REGISTRY, reason)
    backup = backups.back_up(call, name, reason)
    return str(backup.path) if backup else None


@contextlib.contextmanager
def _leaving(call: Call, old: str, new: str | None) -> Iterator[Db]:
    """Holds the old store's writer, and afterwards rebinds its rows and deletes it."""
    call.commit()
    with call.core.stores.retiring(old) as db:
        yield db
        with call.core.stores.open(REGISTRY).writing() as names:
            call.core.schema.move_instance(names, old, new)
            registry.move_instance(names, old, new)


def _copy_store(call: Call, source: Db, name: str) -> None:
    """Copies a store under a new name, so that one is there while projects are rebound."""
    path = call.core.stores.path_of(name)
    path.parent.mkdir(0o700, exist_ok=True)
    partial = path.with_name("renaming.partial")
    partial.unlink(missing_ok=True)
    try:
        with (
            contextlib.closing(apsw.Connection(str(partial))) as target,
            target.backup("main", source, "main") as pages,
        ):
            pages.step()
        call.core.stores.adopt(name, partial)
    finally:
        partial.unlink(missing_ok=True)
    flush(path.parent)


def _pour(call: Call, source: Db, into: str) -> int:
    """Merges a store into an instance, commits, and returns the number of conflicts."""
    arrival = Arrival(call.stamp(), is_replica=False)
    known = [project.id for project in registry.projects(call.registry())]
    with call.transaction():
        target = call.write(into)
        merged = store_merge.merge(target, store_merge.histories(source), call.core.schema.kinds)
        for portable in sorted(call.core.schema.portables, key=lambda each: not each.is_erasure):
            for item in portable.read(source, {}):
                call.end_if_cancelled()
                portable.merge(target, item, arrival)
        # Indexes, and what else does not travel between machines.
        for project in known:
            call.core.schema.copy_project(source, target, project)
    return merged.conflicts


def _clear_folder(call: Call, old: str, new: str | None) -> None:
    """Moves an instance's logs to its successor, and removes its folder if it is empty."""
    folder = call.core.stores.path_of(old).parent
    for log in folder.glob("*.log"):
        if new:
            with call.core.stores.path_of(new).with_name(log.name).open("ab") as kept:
                kept.write(log.read_bytes())
        log.unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
