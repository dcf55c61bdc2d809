"""Finding a record by the start of its id, in every store that a call reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.store.database import Db
from margent_daemon.store.records import BodyT, Record, RecordType
from margent_daemon.text.id_prefix import MOST_NAMED, the_one

_LISTED_BY = {"memory": "list", "todo": "todos", "finding": "findings", "bridge": "bridges"}


@dataclass(frozen=True, slots=True)
class Found(Generic[BodyT]):
    instance: str
    record: Record[BodyT]


def by_id(
    call: Call, kind: RecordType[BodyT], typed: str, sources: Sequence[InstanceStore] | None = None
) -> Found[BodyT]:
    """Finds a record by a unique start of its id, in the first store that has it."""
    prefix = typed.strip().lower()
    found = [
        Found(instance, record)
        for instance, db in (call.stores() if sources is None else sources)
        for record in kind.starting_with(db, prefix, MOST_NAMED)
    ]
    missing = f"no {kind.name} in {call.instance} has an id that starts {typed!r}"
    if verb := _LISTED_BY.get(kind.name):
        missing += f". `margent {verb}` shows the ids."
    return the_one(typed, ((each.record.id, each) for each in found), missing)


def for_change(call: Call, kind: RecordType[BodyT], typed: str) -> tuple[Db, Found[BodyT]]:
    """The record as it is now that nobody else can write, and the transaction to change it in."""
    seen = by_id(call, kind, typed)
    return call.write(seen.instance), by_id(call, kind, seen.record.id)
