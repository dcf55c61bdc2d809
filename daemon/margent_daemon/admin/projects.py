"""Listing, joining, parting, forgetting and ignoring projects."""

import os
import shlex

from margent_daemon.admin import project_splits
from margent_daemon.admin.backups.synced_restore import WITH_ITS_PROJECT
from margent_daemon.admin.erasure import sweep
from margent_daemon.projects import homes, registry, sync_state
from margent_daemon.projects.registry import Checkout, Project, Use
from margent_daemon.projects.resolver import Ignored, Unidentified
from margent_daemon.runtime import plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import index
from margent_daemon.store import receipts
from margent_daemon.store.database import Db
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.text.layout import columns, counted, plan
from margent_daemon.transfer.sync import automatic
from margent_protocol.errors import InputError
from margent_protocol.messages import megabytes
from margent_protocol.operations import admin as ops

_HELD = """
SELECT (SELECT count(*) FROM records WHERE project = ?1 AND state != 'purged'), count(*)
FROM chat_sessions WHERE project = ?1
"""
_MARK_PURGE = """
UPDATE revisions SET change = ?
WHERE id = (SELECT revision FROM records WHERE id = ?) AND change = 'purged'
"""
_ONLY_HERE = "This is for this machine only: your others keep theirs, unless you give --everywhere."
_EVERYWHERE = (
    "The next sync erases the records on your other machines too. They keep their conversations."
)


def list_(op: ops.Projects, call: Call) -> Reply[ops.ProjectList]:
    instance = _current_instance(call)
    here = instance and call.checkout.project.id
    projects = [
        _shown(call, project)
        for project in registry.projects(call.registry())
        if (project.claimed or project.id == here) and (op.all or project.instance == instance)
    ]
    ignored = registry.ignored(call.registry())
    rows = [(p.name, f"in {p.instance}", ", ".join(p.folders)) for p in projects]
    rows += [("(ignored)", "", folder) for folder in ignored]
    lines = [columns(rows) or "No projects.", *([] if instance else _why_no_project(call))]
    return Reply(ops.ProjectList(projects, ignored), "\n".join(lines))


def add(op: ops.ProjectsAdd, call: Call) -> Reply[ops.ProjectAdded]:
    """Copies, rebinds, then erases: if it is cut short, nothing is lost and it can run again."""
    instance = call.instance
    if instance == GLOBAL:
        raise InputError("the global store belongs to every project, and holds none")
    folder = call.folder(op.dir)
    checkout = call.checkout_at(folder)
    if op.apart:
        return _part(call, checkout, folder)
    old = checkout.project
    new = old._replace(instance=instance, claimed=True)
    if not call.chosen_instance:
        call.claim()
    moved, stores = 0, call.core.stores
    if old.instance != instance and (source := stores.find(old.instance)):
        with source.writing() as origin:
            with stores.open(instance).writing() as target:
                moved = _copy(call, origin, target, old.id)
            with stores.open(REGISTRY).writing() as db:
                registry.bind(db, old.id, instance)
            _erase(call, origin, old.id, leave_tombstones=False)
    registry.bind(call.write(REGISTRY), old.id, instance)
    if checkout.use == Use.ALONE:
        registry.set_use(call.write(REGISTRY), checkout.root, Use.FILLED)
    text = f"{new.name} is in the instance {instance}; {counted(moved, 'record')} came along."
    if others := _joined_with(call, checkout, folder):
        text += (
            f" It includes {', '.join(others)}."
            f" `margent projects add {shlex.quote(op.dir)} --apart` parts this folder from that."
        )
    return Reply(ops.ProjectAdded(_shown(call, new), moved), text)


def forget(op: ops.ProjectsForget, call: Call) -> Reply[ops.ProjectForgotten]:
    project = call.project_named(op.project)
    shown, instance = _shown(call, project), call.chosen_instance or project.instance
    syncs = sync_state.find(call.registry()) is not None
    if op.everywhere and not syncs:
        raise InputError("this machine does not sync, so --everywhere would reach no other")
    db = call.read(instance)
    count, conversations = db.execute(_HELD, (project.id,)).get if db else (0, 0)
    result = ops.ProjectForgotten(op.yes, shown, count)
    what = counted(count, "record")
    what += f" and {counted(conversations, 'conversation')}" if conversations else ""
    what += f" of {project.name} from the instance {instance}"
    remarks = [_EVERYWHERE if op.everywhere else _ONLY_HERE] if syncs else []
    plans.settle(call, instance, project.id, remarks, plans.memories_in(db, project.id))
    if not op.yes:
        return Reply(result, plan(f"erase {what}", *remarks))
    if db:
        store = call.write(instance)
        held = sync_state.held_in(store, project.id)
        _erase(call, store, project.id, leave_tombstones=op.everywhere)
        sync_state.leave_out(call.write(REGISTRY), held)
    if instance == project.instance:
        registry.drop_project(call.write(REGISTRY), project.id)
    copies = sweep.of_project(call, project.id, instance)
    if op.everywhere:
        automatic.soon(call)
    lines = [" ".join([f"Erased {what}.", *remarks]), *copies]
    if backup := call.backups.get(instance):
        lines.append(f"`margent restore {backup.id}` brings it back. The backup is {backup.path}")
    return Reply(result, "\n".join(lines))


def ignore(op: ops.ProjectsIgnore, call: Call) -> Reply[ops.Ignoring]:
    folder = call.path(op.dir) if op.undo else call.folder(op.dir)
    if op.undo and folder not in registry.ignored(call.registry()):
        raise InputError(f"{folder} is not on the list that `margent projects` shows")
    registry.set_ignored(call.write(REGISTRY), folder, not op.undo)
    text = "works again in" if op.undo else "now records and says nothing in"
    return Reply(ops.Ignoring(folder, not op.undo), f"Margent {text} {folder}.")


def instances(_: ops.Instances, call: Call) -> Reply[ops.InstanceList]:
    current, stores = _current_instance(call), call.core.stores
    here = current and call.checkout.project.id
    projects = [p for p in registry.projects(call.registry()) if p.claimed or p.id == here]
    names = {*stores.names(), *(p.instance for p in projects), *filter(None, [current])}
    found = [
        ops.Instance(
            name,
            [call.project_name(p.id) or "" for p in projects if p.instance == name],
            sum(map(os.path.getsize, stores.path_of(name).parent.glob("margent.db*"))),
        )
        for name in sorted(names)
    ]
    rows = [
        ("*" if i.name == current else "", i.name, megabytes(i.bytes), ", ".join(i.projects))
        for i in found
    ]
    return Reply(ops.InstanceList(current, found), columns(rows) or "No instances.")


def _part(call: Call, checkout: Checkout, folder: str) -> Reply[ops.ProjectAdded]:
    """Makes a folder a project of its own. Memories name no folder, so they stay behind."""
    former = checkout.project
    if not _joined_with(call, checkout, folder):
        if checkout.common:
            raise InputError(
                f"{checkout.root} is a project of its own already, with its subfolders and "
                "worktrees. `margent projects add . --instance NAME` there moves it to an instance."
            )
        registry.set_use(call.write(REGISTRY), checkout.root, Use.ALONE)
        text = f"Each folder below {checkout.root} is now a project of its own."
        return Reply(ops.ProjectAdded(_shown(call, former), 0), text)
    # MARGENT_INSTANCE may well name the instance that it is leaving.
    instance = call.chosen_instance if call.caller.instance else None
    new = call.core.projects.part(checkout, folder, instance).project
    conversations = counted(project_splits.finish(call), "conversation")
    text = (
        f"{new.name} is now a project of its own, in the instance {new.instance}, with "
        f"{conversations} held there. The memories stay with {former.name}, in {former.instance}."
    )
    return Reply(ops.ProjectAdded(_shown(call, new), 0), text)


def _joined_with(call: Call, checkout: Checkout, folder: str) -> list[str]:
    """The other clones of a folder's project, or the plain folder that has taken it in."""
    if not checkout.common:
        return [checkout.root] if checkout.root != folder else []
    others = "project = ? AND common IS NOT ?"
    clones = registry.checkouts(call.registry(), others, checkout.project.id, checkout.common)
    return [clone.root for clone in clones if os.path.isdir(clone.root)]


def _why_no_project(call: Call) -> list[str]:
    try:
        call.checkout_at(call.path("."))
    except Ignored as reason:
        return [f"Margent {reason}"] if isinstance(reason, Unidentified) else []
    return []


def _current_instance(call: Call) -> str | None:
    try:
        return call.instance
    except Ignored:
        return None


def _shown(call: Call, project: Project) -> ops.Project:
    checkouts = registry.checkouts(call.registry(), "project = ?", project.id)
    name, folders = call.project_name(project.id), [checkout.root for checkout in checkouts]
    folder = homes.present(call.registry(), project.id)
    home = folder or homes.stand_in(call.core.data, project.id)
    return ops.Project(project.id, name or "", project.instance, folders, home, bool(folder))


def _copy(call: Call, source: Db, target: Db, project: str) -> int:
    count = 0
    for kind in call.core.schema.kinds.values():
        for record in kind.of_project(source, project):
            kind.copy(source, target, record)
            count += 1
    call.core.schema.copy_project(source, target, project)
    return count


def _erase(call: Call, db: Db, project: str, *, leave_tombstones: bool) -> None:
    stamp = call.stamp()
    call.core.schema.erase_project(db, project)
    with index.erasing_project(db, project):
        for kind in call.core.schema.kinds.values():
            for record in kind.of_project(db, project):
                if leave_tombstones:
                    kind.purge(db, record, stamp)
                    db.execute(_MARK_PURGE, (WITH_ITS_PROJECT, record.id))
                else:
                    kind.remove(db, record)
    receipts.erase_all(db)
