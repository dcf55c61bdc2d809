"""What follows when a folder leaves a project: its conversations go along, and the user is told."""

import json

from margent_daemon.projects import registry, sync_state
from margent_daemon.projects.registry import Checkout, Project, is_within
from margent_daemon.runtime.call import Call
from margent_daemon.store import receipts
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.stores import REGISTRY


def on_session_start(call: Call, *_: object) -> None:
    """Starts to move the conversations of the folders that have parted."""
    if call.registry().execute("SELECT 1 FROM partings WHERE NOT is_moved LIMIT 1").get:
        call.in_background("partings", _finish_unasked)


def news(call: Call) -> list[str]:
    """Tells why the caller's folder has no project yet or, once, that it has left one."""
    if refusal := call.core.projects.refusal(call.checkout):
        return [str(refusal)]
    root, own = call.checkout.root, call.checkout.project
    query = "SELECT former FROM partings WHERE root = ? AND NOT is_told"
    if not (former := _project(call, call.registry().execute(query, (root,)).get)):
        return []
    call.write(REGISTRY).execute("UPDATE partings SET is_told = 1 WHERE root = ?", (root,))
    return [
        f"This clone's remote now differs from that of {former.name}, so it is the project "
        f"{own.name}. What was stored before stays in the instance {former.instance}. "
        f"`margent projects add . --instance {former.instance}` shares that again."
    ]


def finish(call: Call) -> int:
    """Moves the conversations of every folder that has parted, and returns their number."""
    call.commit()
    pending = "SELECT root, former FROM partings WHERE NOT is_moved"
    moved = 0
    for root, id_ in list(call.registry().execute(pending)):
        former = _project(call, id_)
        for checkout in registry.checkouts(call.registry(), "root = ? AND project != ?", root, id_):
            moved += _move(call, former, checkout) if former else 0
        call.write(REGISTRY).execute("UPDATE partings SET is_moved = 1 WHERE root = ?", (root,))
        call.commit()
    return moved


def _finish_unasked(call: Call) -> None:
    finish(call)


def _project(call: Call, id_: str | None) -> Project | None:
    known = registry.projects(call.registry()) if id_ else []
    return next((project for project in known if project.id == id_), None)


def _move(call: Call, former: Project, checkout: Checkout) -> int:
    """Copies, then erases: if it is cut short, nothing is lost and it can run again."""
    stores, new = call.core.stores, checkout.project
    if not (source := stores.find(former.instance)):
        return 0
    roots = [each.root for each in registry.checkouts(call.registry(), "project = ?", former.id)]
    inner = [root for root in roots if is_within(root, checkout.root)]
    outer = [] if checkout.common else [root for root in roots if is_within(checkout.root, root)]
    prefix = Checkout(former, outer[-1]).relative(checkout.root) if outer else None
    held = "SELECT id, folder FROM chat_sessions WHERE project = ? AND folder IS NOT NULL"
    with source.writing() as origin:
        sessions = [
            id_
            for id_, folder in origin.execute(held, (former.id,))
            if is_within(folder, checkout.root) and not any(is_within(folder, r) for r in inner)
        ]
        if not sessions:
            return 0
        _refile(origin, sessions, former.id, new.id, f"{prefix}/" if prefix else "")
        if new.instance != former.instance:
            with stores.open(new.instance).writing() as target:
                call.core.schema.copy_project(origin, target, new.id)
            call.core.schema.erase_project(origin, new.id)
            receipts.erase_all(origin)
        with stores.open(REGISTRY).writing() as db:
            registry.claim(db, checkout, registry.Use.CONVERSED)
            sync_state.leave_out(db, [(id_, None) for id_ in sessions])
    return len(sessions)


def _refile(db: Db, sessions: list[str], former: str, new: str, prefix: str) -> None:
    """Files conversations under the new project, whose root is `prefix` in the former one."""
    values = (new, former, json.dumps(sessions))
    db.execute(
        "UPDATE OR REPLACE chat_files SET project = ?1, file = substr(file, length(?4) + 1)"
        " WHERE project = ?2 AND substr(file, 1, length(?4)) = ?4 AND session IN"
        " (SELECT n FROM chat_sessions WHERE id IN (SELECT value FROM json_each(?3)))",
        (*values, prefix),
    )
    db.execute(
        "UPDATE chat_commands SET folder = substr(folder, length(?4) + 1)"
        " WHERE project = ?2 AND substr(folder || '/', 1, length(?4)) = ?4"
        " AND session_id IN (SELECT value FROM json_each(?3))",
        (*values, prefix),
    )
    side_tables = ("chat_uses", "chat_places", "chat_commands")
    keys = {"chat_sessions": "id", **dict.fromkeys(side_tables, "session_id")}
    for table, key in keys.items():
        update = f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ? AND {key} {AMONG}"
        db.execute(update, values)
