"""`verify` and `confirm`."""

from collections.abc import Iterator

from msgspec.structs import replace

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found, by_id
from margent_daemon.sources.memory import edit, permissions, view
from margent_daemon.sources.memory.anchors import anchor, freshness
from margent_daemon.sources.memory.anchors.anchor import Anchored
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.layout import counted, listing
from margent_protocol.errors import InputError
from margent_protocol.operations import review as ops
from margent_protocol.operations.memory import Memory

_BATCH = 500
# By file, so that each is read once.
_ANCHORED = """
SELECT n FROM records WHERE body GLOB '*"anchor":{*' AND +type = 'memory' AND +state = 'live'
    AND coalesce(project = ?, 1) ORDER BY body ->> '$.anchor.file', n
"""


def verify(op: ops.Verify, call: Call) -> Reply[ops.Verified]:
    checked, total, stale = 0, 0, list[Memory]()
    for found in anchored(call, call.narrowed_to(op.project)):
        checked += 1
        if freshness.staleness(call, found):
            total += 1
            stale += [view.shown(call, found)] if total <= op.limit else []
    amount = counted(checked, "memory", "memories")
    empty = f"Nothing is stale among {amount} with a file as source."
    empty = empty if checked else "No memory has a file as its source."
    text = listing([*map(view.listed, stale)], total, empty)
    if total:
        text += (
            "\nIf one still holds: margent confirm ID. "
            "If not: margent edit ID --value NEW, or margent forget ID."
        )
    return Reply(ops.Verified(checked, total, stale), text, status=int(total > 0))


def anchored(call: Call, project: str | None) -> Iterator[view.Stored]:
    for instance, db in memory_stores(call):
        numbers = [n for (n,) in db.execute(_ANCHORED, (project,))]
        for at in range(0, len(numbers), _BATCH):
            call.progress("Checking sources", at, len(numbers))
            for record in MEMORIES.numbered(db, numbers[at : at + _BATCH]):
                yield Found(instance, record)


def confirm(op: ops.Confirm, call: Call) -> Reply[Memory]:
    db, found = edit.live(call, op.id, op.revision)
    body, remark = found.record.body, ""
    if op.beside is not None:
        other = by_id(call, MEMORIES, op.beside).record.id
        if other == found.record.id:
            raise InputError("--beside takes the id of another memory")
        body = replace(body, beside=tuple(dict.fromkeys([*body.beside, other])))
        remark = f"It stands beside {other}."
    try:
        if op.source is not None:
            body, remark = anchor.sourced_again(call, body, op.source)
        elif op.beside is None:
            body, remark = _anchored_again(call, found.record.id, body)
    except anchor.LinesLost as why:
        file = op.source or (body.anchor and body.anchor.file)
        raise InputError(
            f"{file} {why}. Say which lines support it now: `margent confirm {found.record.id} "
            '--source PATH:FIRST-LAST`, or give `--source ""` to keep it without a source'
        ) from None
    record = permissions.revise(call, db, found.record, "confirmed", body)
    memory = view.shown(call, Found(found.instance, record))
    return Reply(memory, f"Confirmed {view.named(memory)}. {remark}".strip())


def _anchored_again(call: Call, id_: str, body: MemoryBody) -> Anchored:
    if body.anchor is None:
        is_from_here = body.source and body.source_project == call.checkout.project.id
        return anchor.sourced(call, body, body.source or "") if is_from_here else Anchored(body)
    try:
        return anchor.anchored_again(call, body)
    except anchor.LinesLost:
        raise
    except freshness.Unreadable as why:
        raise InputError(
            f"{body.anchor.file} {why}. Say where it stands now: `margent confirm {id_} "
            '--source PATH`, or give `--source ""` to keep it without one'
        ) from None
