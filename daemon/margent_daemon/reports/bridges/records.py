"""A bridge is a record, which changes only when someone changes it.

Its strength is this machine's own bookkeeping, in a table beside it, so use adds no revisions.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from margent_daemon.reports.bridges import strength
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import graph, usage
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.portable import of_table
from margent_daemon.store.records import Record, RecordType, id_for
from margent_daemon.text.clock import seconds_of
from margent_protocol.errors import NotFoundError
from margent_protocol.operations.concepts import Concept


class BridgeBody(msgspec.Struct, frozen=True):
    concept: str
    node: str
    rationale: str | None = None

    @property
    def id(self) -> str:
        """The bridge's id, which is the same on every machine."""
        return id_for("bridge", self.concept, self.node)


def _index(db: Db, record: Record[BridgeBody]) -> None:
    row = (record.n, record.body.concept, record.body.node)
    db.execute("INSERT INTO bridges VALUES (?, ?, ?)", row)


def _unindex(db: Db, record: Record[BridgeBody]) -> None:
    db.execute("DELETE FROM bridges WHERE n = ?", (record.n,))


BRIDGES = RecordType("bridge", BridgeBody, _index, _unindex, minor=["concept", "node"])


class Wear(msgspec.Struct):
    id: str
    project: str | None
    strength: float
    at: float
    uses: int


WEAR = of_table("bridge wear", Wear, "bridge_wear", "excluded.at > at")


class Worn(NamedTuple):
    record: Record[BridgeBody]
    strength: float  # now
    at: float  # when it was last used, or made
    uses: int


def find(db: Db, body: BridgeBody) -> Record[BridgeBody] | None:
    """Returns the record of the bridge between these ends, even if it was removed."""
    return next(iter(BRIDGES.select(db, "id = ?", (body.id,))), None)


def create(call: Call, body: BridgeBody) -> Record[BridgeBody]:
    project = call.claim().id
    return BRIDGES.create(call.write(call.instance), project, body, call.stamp(), id_=body.id)


def touching(call: Call, concepts: Iterable[str], nodes: Iterable[str]) -> list[Worn]:
    ends = json.dumps(list(concepts)), json.dumps(list(nodes))
    return _where(call, f"concept {AMONG} OR node {AMONG}", ends)


def every(call: Call) -> list[Worn]:
    return _where(call, "1", ())


def count(call: Call) -> int:
    db = call.read(call.instance)
    return int(db.execute("SELECT count(*) FROM bridges").get) if db else 0


def worn(db: Db, record: Record[BridgeBody], now: float) -> Worn:
    is_by_hand = record.body.rationale is not None
    row = db.execute("SELECT strength, at, uses FROM bridge_wear WHERE id = ?", (record.id,)).get
    made = seconds_of(record.updated)
    then, at, uses = row or (strength.at_first(is_by_hand=is_by_hand), made, 0)
    return Worn(record, strength.after_idling(then, now - at, is_by_hand=is_by_hand), at, uses)


def keep(db: Db, bridge: Worn) -> None:
    record, *wear = bridge
    db.execute(
        "REPLACE INTO bridge_wear VALUES (?, ?, ?, ?, ?)", (record.id, record.project, *wear)
    )


def _where(call: Call, condition: str, values: tuple[str, ...]) -> list[Worn]:
    """Returns the bridges that meet a condition, the strongest first."""
    if (db := call.read(call.instance)) is None:
        return []
    numbers = [n for (n,) in db.execute(f"SELECT n FROM bridges WHERE {condition}", values)]
    found = (worn(db, record, call.core.clock()) for record in BRIDGES.numbered(db, numbers))
    return sorted(found, key=lambda bridge: -bridge.strength)


def concept_named(call: Call, typed: str) -> Concept:
    if concept := graph.of(call).find(typed):
        return concept
    raise NotFoundError(f"there is no concept {typed!r}. `margent concepts add` adds one.")


def with_merged(call: Call, ids: Sequence[str]) -> list[str]:
    """Returns these concepts, and those that were merged into them."""
    db, query = call.read(call.instance), f"SELECT id FROM concepts WHERE merged_into {AMONG}"
    return [*ids, *(id_ for (id_,) in (db.execute(query, (json.dumps(ids),)) if db else ()))]


def confirm(call: Call, id_: str) -> None:
    if concept := graph.of(call).find(id_):
        usage.confirm(call, concept.id)
