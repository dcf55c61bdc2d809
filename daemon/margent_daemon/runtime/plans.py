"""Binds a `yes` to the plan that was shown."""

import hashlib

import msgspec

from margent_daemon.runtime.call import Call
from margent_daemon.store.database import Db
from margent_protocol.errors import InputError

_MEMORIES = (
    "SELECT id FROM records WHERE type = 'memory' AND state != 'purged'"
    " AND (?1 IS NULL OR project = ?1) ORDER BY id"
)


def settle(call: Call, *targets: object) -> None:
    """Names what would be destroyed, and refuses if the caller agreed to something else.

    Every destructive handler calls it before it writes. Times, and counts of what hooks add, are
    no targets: with them a plan would go stale while it is read.
    """
    call.plan = hashlib.sha256(msgspec.json.encode(targets, order="sorted")).hexdigest()
    if call.caller.agreed_plan not in (None, call.plan):
        raise InputError("this would no longer do what its plan said, so nothing was changed")


def memories_in(db: Db | None, project: str | None = None) -> list[str]:
    """The ids of a store's memories, which stand for its contents among a plan's targets."""
    return [id_ for (id_,) in db.execute(_MEMORIES, (project,))] if db else []
