"""A memory by its id, among the user's own and those that the checkout's files share."""

from margent_daemon.runtime import lookup
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.store.database import Db
from margent_daemon.store.records import State
from margent_daemon.store.stores import is_mirror
from margent_protocol.errors import ClashError, InputError


def by_id(call: Call, typed: str) -> Found[MemoryBody]:
    """Finds a memory by id. A team file goes before a set-aside record, not a live one."""
    sources = sorted(memory_stores(call), key=lambda source: not is_mirror(source.instance))
    found = lookup.by_id(call, MEMORIES, typed, sources)
    if is_mirror(found.instance):
        for instance, db in call.stores():
            for own in MEMORIES.select(db, "id = ?", (found.record.id,)):
                if own.state == State.LIVE:
                    return Found(instance, own)
    return found


def for_change(call: Call, typed: str, revision: str | None = None) -> tuple[Db, Found[MemoryBody]]:
    """Finds one of the user's own memories, and the transaction to change it in.

    Raises ClashError if `revision` is given, and is not its latest.
    """
    found = by_id(call, typed)
    if is_mirror(found.instance):
        raise in_a_file(found.record.id, found.record.body)
    if file := found.record.body.shared:
        raise InputError(
            f"it was moved to {file}, which is not in use in this checkout; "
            f"`margent unshare {found.record.id}` makes it yours again"
        )
    db, found = lookup.for_change(call, MEMORIES, found.record.id)
    if revision not in (None, found.record.revision):
        raise ClashError(
            "it has changed since that revision, so nothing was done; "
            f"`margent history {found.record.id}` shows how"
        )
    return db, found


def in_a_file(id_: str, body: MemoryBody) -> InputError:
    return InputError(
        f"the {body.kind} {id_} is shared with the team: edit or delete {body.shared}, which "
        f"takes effect at once. `margent mute {id_}` silences it for you only"
    )
