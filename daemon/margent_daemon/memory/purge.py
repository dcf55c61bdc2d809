"""Erases forgotten memories for good."""

from margent_daemon.area import Erased
from margent_daemon.backups import traces
from margent_daemon.call import Call, Reply
from margent_daemon.lookup import Found, by_id
from margent_daemon.memory import view
from margent_daemon.memory.index import MEMORIES
from margent_daemon.store import receipts
from margent_daemon.store.records import State
from margent_daemon.text.layout import counted, plan
from margent_protocol.errors import InputError
from margent_protocol.operations import memory as ops


def purge(op: ops.Purge, call: Call) -> Reply[ops.Purged]:
    if op.yes:
        for instance, _ in call.sources():
            call.write(instance)
    doomed = [by_id(call, MEMORIES, op.id)] if op.id is not None else _forgotten(call)
    if any(found.record.state == State.LIVE for found in doomed):
        raise InputError(f"only a forgotten memory can be purged: `margent forget {op.id}` first")
    result = ops.Purged(op.yes, [found.record.id for found in doomed])
    if not doomed:
        return Reply(result, "Nothing is forgotten.")
    amount = counted(len(doomed), "memory", "memories")
    erased = Erased(sorted({found.instance for found in doomed}), result.ids)
    result.remains = traces.told(call, traces.of_records(call, result.ids), erased)
    if not op.yes:
        lines = [*(view.listed(view.shown(call, found)) for found in doomed), *result.remains]
        return Reply(result, "\n".join([*lines, plan(f"erase {amount} for good")]))
    for found in doomed:
        MEMORIES.purge(call.write(found.instance), found.record, call.stamp())
    for instance, db in call.sources():
        receipts.erase_all(db)
        call.after_commit(call.core.stores.open(instance).scrub)
    return Reply(result, "\n".join([f"Erased {amount}.", *result.remains]))


def _forgotten(call: Call) -> list[view.Stored]:
    return [
        Found(instance, record)
        for instance, db in call.sources()
        for record in MEMORIES.in_state(db, State.FORGOTTEN)
        if not record.body.shared
    ]
