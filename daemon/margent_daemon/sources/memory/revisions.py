"""A memory's versions: what each changed, and going back to one."""

from collections.abc import Iterable
from typing import Any

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory import (
    answered_gaps,
    edit,
    fields,
    ids,
    overlaps,
    permissions,
    view,
)
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.secrets import WITHHELD, is_kept_from, is_secret
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.store import records
from margent_daemon.store.database import Db
from margent_daemon.store.records import Revision, State
from margent_daemon.text.clock import for_reading
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import columns, one_line
from margent_daemon.text.redaction import redact_within
from margent_protocol.errors import InputError
from margent_protocol.operations import memory as ops

# Those that a person sets, with the value that a body leaves out.
_DEFAULTS = {
    field.name: None if field.required else msgspec.to_builtins(field.default)
    for field in msgspec.structs.fields(MemoryBody)
    if field.name in (*ops.Edit.__struct_fields__, "muted", "shared")
}


def history(op: ops.History, call: Call) -> Reply[ops.Revisions]:
    id_ = ids.by_id(call, op.id).record.id
    # A shared memory's history is its author's up to the move, and git's from then on.
    db = next(db for _, db in memory_stores(call) if MEMORIES.select(db, "id = ?", (id_,)))
    versions = records.history(db, id_)
    stored = {r.id: r for r in (_masked(versions) if is_kept_from(call) else versions)}
    revisions = [_shown(revision, _parent(revision, stored)) for revision in stored.values()]
    rows = [
        (
            for_reading(r.at),
            r.id,
            f"{r.change}{permissions.BY_AN_AGENT}" if r.by_agent else r.change,
            one_line(f"{r.term}: {r.value}"),
        )
        for r in revisions
    ]
    return Reply(ops.Revisions(id_, revisions), columns(rows))


def undo(op: ops.Undo, call: Call) -> Reply[ops.Memory]:
    db, found = ids.for_change(call, op.id, op.revision)
    record = found.record
    stored = {revision.id: revision for revision in records.history(db, record.id)}
    if op.to is not None and op.change is not None:
        raise InputError("give --to or --change, not both")
    current = stored[record.revision]
    undone = current if op.change is None else _named(op.change, stored)
    target = _parent(undone, stored) if op.to is None else _named(op.to, stored)
    if target is None:
        raise InputError(f"it has no earlier version; `margent forget {record.id}` drops it")
    # What changed between the two goes back. What later revisions changed besides stays.
    touched = {f for f in target.body | undone.body if target.body.get(f) != undone.body.get(f)}
    kept = {f: value for f, value in current.body.items() if f not in touched}
    restored = {f: value for f, value in target.body.items() if f in touched}
    body = fields.coherent(msgspec.convert(kept | restored, MemoryBody))
    if body.shared:
        raise InputError(f"that version was moved to {body.shared}; use `margent share` instead")
    was, became = _state(db, target), _state(db, undone)
    state = State(record.state) if was == became else was
    if state == State.LIVE:
        edit.refuse_twin(db, record, body)
    if (body, state) != (record.body, record.state):
        if call.caller.is_agent and body.value in _secrets(stored.values()) - {record.body.value}:
            words = ["undo", record.id, "--to", target.id]
            raise permissions.refusal(call, "that version holds what looks like a secret", *words)
        record = permissions.revise(call, db, record, "reverted", body, state)
        answered_gaps.reopen(call, found)  # `gaps` closes again those that it still answers
    found = Found(found.instance, record)
    warnings = overlaps.reported(call, db, found)[1] if state == State.LIVE else []
    memory = view.shown(call, found)
    return Reply(memory, "\n".join([view.in_full(memory), *warnings]))


def _shown(revision: Revision, parent: Revision | None) -> ops.Revision:
    id_, parents, machine, at, name, body = revision
    change = name.removesuffix(permissions.BY_AN_AGENT)
    by_agent = change != name or (parent is None and body.get("origin") == "agent")
    texts = body["term"], body["value"]
    return ops.Revision(
        id_, parents, machine, at, change, *texts, _changes(parent, revision), by_agent
    )


def _secrets(versions: Iterable[Revision]) -> set[str]:
    """The values that are secrets in any of these versions, whatever others call them."""
    bodies = (msgspec.convert(version.body, MemoryBody) for version in versions if version.body)
    return {body.value for body in bodies if is_secret(body)}


def _masked(versions: list[Revision]) -> list[Revision]:
    secrets = _secrets(versions)

    def masked(body: dict[str, Any]) -> dict[str, Any]:
        hidden = {"value": WITHHELD} if body.get("value") in secrets else {}
        return {**redact_within(body, sparing=MEMORIES.patterns), **hidden}

    return [version._replace(body=masked(version.body)) for version in versions]


def _parent(revision: Revision, stored: dict[str, Revision]) -> Revision | None:
    return next((stored[id_] for id_ in revision.parents if id_ in stored), None)


def _state(db: Db, revision: Revision) -> State:
    return State(db.execute("SELECT state FROM revisions WHERE id = ?", (revision.id,)).get)


def _named(typed: str, stored: dict[str, Revision]) -> Revision:
    missing = f"{typed!r} does not start exactly one of the versions in its history"
    return the_one(typed, stored.items(), missing)


def _changes(old: Revision | None, new: Revision) -> list[ops.Change]:
    if old is None:
        return []
    before: dict[str, Any] = _DEFAULTS | old.body
    after: dict[str, Any] = _DEFAULTS | new.body
    return [ops.Change(f, before[f], after[f]) for f in _DEFAULTS if before[f] != after[f]]
