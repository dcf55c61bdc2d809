"""Changing and forgetting memories."""

import contextlib
from typing import Any

from msgspec.structs import asdict, replace

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory import (
    answered_gaps,
    fields,
    gaps,
    ids,
    overlaps,
    permissions,
    scope,
    secrets,
    view,
)
from margent_daemon.sources.memory.anchors import anchor
from margent_daemon.sources.memory.anchors.freshness import Unreadable
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, State
from margent_daemon.store.stores import GLOBAL
from margent_protocol.errors import ClashError, InputError
from margent_protocol.operations import hooks
from margent_protocol.operations import memory as ops

_LONGEST_TERM = 1_000


def edit(op: ops.Edit, call: Call) -> Reply[ops.Memory]:
    typed = asdict(op)
    del typed["id"], typed["source"], typed["revision"]
    given = fields.cleaned(call, typed)
    if not given and op.source is None:
        raise InputError("say what to change, such as --value")
    db, old = live(call, op.id, op.revision)
    body = fields.coherent(replace(old.record.body, **_implied(old.record.body, given) | given))
    if body.value != old.record.body.value:
        secrets.refuse(body, op.value)
    if given.keys() & {"term", "kind", "paths", "commands"} or body.term != old.record.body.term:
        refuse_twin(db, old.record, body)
    remark = ""
    if op.source is not None:
        body, remark = anchor.sourced(call, body, op.source)
    elif "value" in given and body.anchor:
        with contextlib.suppress(Unreadable):  # then it stays stale, and says why
            body, remark = anchor.anchored_again(call, body)
    found = Found(old.instance, revised(call, db, old.record, "edited", body))
    memory = view.shown(call, found)
    _, warnings = overlaps.reported(call, db, found)
    closed = gaps.told_closed(gaps.close_answered(call, found))
    return Reply(memory, "\n".join(filter(None, [view.in_full(memory), remark, *warnings, closed])))


def forget(op: ops.Forget, call: Call) -> Reply[ops.Memory]:
    if op.keeping is not None:
        _require_kept(call, op.id, op.keeping)
    memory = _put_in_state(call, op, State.FORGOTTEN, "forgotten")
    return Reply(
        memory, f"Forgot {view.named(memory)}. `margent unforget {memory.id}` brings it back."
    )


def unforget(op: ops.Unforget, call: Call) -> Reply[ops.Memory]:
    memory = _put_in_state(call, op, State.LIVE, "restored")
    return Reply(memory, f"Brought back {view.named(memory)}.")


def mute(op: hooks.Mute | hooks.Unmute, call: Call) -> Reply[ops.Memory]:
    muted = isinstance(op, hooks.Mute)
    change = "muted" if muted else "unmuted"
    db, found = live(call, op.id)
    record = revised(call, db, found.record, change, replace(found.record.body, muted=muted))
    memory = view.shown(call, Found(found.instance, record))
    return Reply(memory, f"{change.capitalize()} {view.named(memory)}.")


def live(call: Call, typed: str, revision: str | None = None) -> tuple[Db, view.Stored]:
    db, found = ids.for_change(call, typed, revision)
    if found.record.state != State.LIVE:
        raise InputError(f"it is forgotten; `margent unforget {found.record.id}` brings it back")
    return db, found


def revised(
    call: Call, db: Db, record: Record[MemoryBody], change: str, body: MemoryBody
) -> Record[MemoryBody]:
    """Stores a new version unless nothing differs, so that no session is shown it again."""
    if body == record.body:
        return record
    old = record.body
    gains_limit = (body.hold and not old.hold) or body.forbid not in (None, old.forbid)
    if gains_limit or (body.kind, body.value) != (old.kind, old.value):
        body = replace(body, origin=call.caller.author)
    return permissions.revise(call, db, record, change, body)


def _implied(old: MemoryBody, given: dict[str, Any]) -> dict[str, Any]:
    """What else an edit changes."""
    implied: dict[str, Any] = {}
    if given.get("value", old.value) != old.value:
        implied["beside"] = ()
        if old.is_untitled:
            implied["term"] = given["value"][:_LONGEST_TERM]
    if given.get("kind", "lesson") != "lesson":
        implied["polarity"] = None
    return implied


def _require_kept(call: Call, dropped: str, kept: str) -> None:
    """Holds the stores of both, so that two callers cannot each forget the one the other keeps."""
    instances = {ids.by_id(call, typed).instance for typed in (dropped, kept)}
    for instance in (call.instance, GLOBAL):
        if instance in instances:
            call.write(instance)
    if (record := ids.by_id(call, kept).record).state != State.LIVE:
        raise ClashError(f"the one to keep, {record.id}, is forgotten, so this one stays")


def _put_in_state(
    call: Call, op: ops.Forget | ops.Unforget, state: State, change: str
) -> ops.Memory:
    db, found = ids.for_change(call, op.id, op.revision)
    record = found.record
    if record.state != state:
        if state == State.LIVE:
            refuse_twin(db, record, record.body)
        record = permissions.revise(call, db, record, change, state=state)
        answered_gaps.reopen(call, found)
    return view.shown(call, Found(found.instance, record))


def refuse_twin(db: Db, record: Record[MemoryBody], body: MemoryBody) -> None:
    for twin in scope.twins(db, record.project, body):
        if twin.id != record.id:
            raise InputError(f"the {body.kind} {twin.id} has that term; forget or rename it first")
