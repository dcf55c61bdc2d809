"""Erases forgotten memories for good."""

from margent_daemon.admin.erasure import sweep
from margent_daemon.admin.erasure.copies import of_records, told
from margent_daemon.admin.erasure.logs import Clues, Erased
from margent_daemon.runtime import plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found, by_id
from margent_daemon.sources.concepts import feeds
from margent_daemon.sources.memory import view
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store import records
from margent_daemon.store.records import State
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.layout import counted, plan
from margent_daemon.text.phrases import Phrases
from margent_protocol.errors import InputError
from margent_protocol.operations import memory as ops

_SHORTEST_PHRASE = 6  # characters: a shorter one turns up elsewhere by chance
_LONGEST_PHRASE = 200  # what quotes a line may have cut it


def purge(op: ops.Purge, call: Call) -> Reply[ops.Purged]:
    if op.yes:
        for instance, _ in call.stores():
            call.write(instance)
    doomed = [by_id(call, MEMORIES, op.id)] if op.id is not None else _forgotten(call)
    if any(found.record.state == State.LIVE for found in doomed):
        raise InputError(f"only a forgotten memory can be purged: `margent forget {op.id}` first")
    result = ops.Purged(op.yes, [found.record.id for found in doomed])
    plans.settle(call, set(result.ids))
    if not doomed:
        return Reply(result, "Nothing is forgotten.")
    amount = counted(len(doomed), "memory", "memories")
    erased = Erased(sorted({found.instance for found in doomed}), result.ids)
    backups = of_records(call, result.ids)
    if not op.yes:
        result.remains = told(call, backups, erased)
        lines = [*(view.listed(view.shown(call, found)) for found in doomed), *result.remains]
        return Reply(result, "\n".join([*lines, plan(f"erase {amount} for good")]))
    clues, copies = _clues(call, doomed), told(call, [], erased)
    for instance in erased.instances:
        _erase(call, instance, [found for found in doomed if found.instance == instance])
    left = sweep.clear(call, clues, erased, backups, erased.instances)
    result.remains = [*dict.fromkeys([*left, *copies])]
    return Reply(result, "\n".join([f"Erased {amount}.", *result.remains]))


def _erase(call: Call, instance: str, doomed: list[view.Stored]) -> None:
    db, stamp = call.write(instance), call.stamp()
    feeds.erase_memories(db, [found.record.id for found in doomed], stamp)
    for found in doomed:
        MEMORIES.purge(db, found.record, stamp)


def _clues(call: Call, doomed: list[view.Stored]) -> Clues:
    """The terms and values that the memories have ever had."""
    texts = {
        str(revision.body.get(field, ""))
        for found in doomed
        for revision in records.history(call.write(found.instance), found.record.id)
        for field in ("term", "value")
    }
    lines = (line.strip()[:_LONGEST_PHRASE] for text in texts for line in text.splitlines())
    phrases = Phrases(line for line in lines if len(line) >= _SHORTEST_PHRASE)
    own = {found.instance for found in doomed}
    instances = call.core.stores.names() if GLOBAL in own else sorted(own)
    return Clues(instances, phrases, [*texts], [found.record.id for found in doomed])


def _forgotten(call: Call) -> list[view.Stored]:
    return [
        Found(instance, record)
        for instance, db in call.stores()
        for record in MEMORIES.in_state(db, State.FORGOTTEN)
        if not record.body.shared
    ]
