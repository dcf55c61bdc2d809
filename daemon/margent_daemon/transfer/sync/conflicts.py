"""Records that were changed in different ways on two machines: finding and settling them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import permissions, secrets
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store import merge
from margent_daemon.store.database import Db
from margent_daemon.store.lineage import SETTLED, STATE, Lineage, Version
from margent_daemon.store.records import Record, RecordType, State, new_id
from margent_daemon.text.clock import for_reading
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import gist, one_line
from margent_protocol.operations import sync as ops
from margent_protocol.operations.review import Side

_TITLES = ("term", "text", "name", "title", "word", "file")
_TEXTS = ("value", "text", "description", "rationale")
_TITLE_CHARS = 80
_MERGED = (
    "SELECT id, type FROM records WHERE id IN (SELECT record FROM revisions WHERE machine = '')"
)


class Conflict(NamedTuple):
    instance: str
    kind: RecordType[Any]
    record: Record[Any]
    current: Version
    fields: list[str]  # on which the sides differ
    sides: list[Version]  # the record as it would be with each, under the id of its revision

    def as_records(self) -> list[Record[Any]]:
        return [
            replace(self.record, state=side.state, body=msgspec.convert(side.body, self.kind.body))
            for side in self.sides
        ]

    @property
    def title(self) -> str:
        title = next((self.current.body[f] for f in _TITLES if f in self.current.body), "")
        return gist(str(title), _TITLE_CHARS)

    def differences(self) -> list[Side]:
        def text(value: Any) -> str | None:
            if isinstance(value, list | tuple):
                return ", ".join(map(str, value))
            return None if value is None else str(value)

        disputed = [field for field in self.fields if field != STATE]
        fields = disputed or [field for field in _TEXTS if field in self.current.body]
        return [
            Side(side.at, side.state != State.LIVE, {f: text(side.body.get(f)) for f in fields})
            for side in self.sides
        ]

    def told(self) -> list[str]:
        """A line for the record, and one for each side."""
        lines = [f"{self.record.id}  {self.kind.name}  {self.title}".rstrip()]
        fields = [field for field in self.fields if field != STATE] or _TEXTS
        for n, side in enumerate(self.sides, 1):
            values = [f"{f}: {one_line(str(side.body[f]))}" for f in fields if f in side.body]
            said = "; ".join(values) or f"no {' or '.join(filter(None, self.fields)) or 'deletion'}"
            said = said if side.state == State.LIVE else "deleted"
            lines.append(f"  ({n}) {for_reading(side.at)}{', in force' if n == 1 else ''}: {said}")
        return lines


def in_store(call: Call, instance: str, db: Db, prefix: str = "") -> Iterator[Conflict]:
    for id_, type_ in list(db.execute(_MERGED)):
        if id_.startswith(prefix) and (kind := call.core.schema.kinds.get(type_)):
            lineage = Lineage(merge.versions_of(db, id_))
            if clashes := lineage.conflicts(kind.minor):
                current, (record,) = lineage.current(), kind.select(db, "id = ?", (id_,))
                sides = _sides(lineage, current, clashes)
                yield Conflict(instance, kind, record, current, sorted(clashes), sides)


def count(call: Call) -> int:
    sources = ((name, db) for name in call.core.stores.names() if (db := call.read(name)))
    return sum(1 for instance, db in sources for _ in in_store(call, instance, db))


def settle(op: ops.Settle, call: Call) -> Reply[ops.Settled]:
    prefix = op.id.strip().lower()
    instance = _only(call, prefix, op.id).instance
    db, conflict = call.write(instance), _only(call, prefix, op.id)
    wanted = conflict.sides[0].id if op.keep is None else op.keep.strip().lower()
    sides = {side.id: side for side in conflict.sides}
    missing = f"--keep takes one of the versions that `review` shows: {', '.join(sides)}"
    side = the_one(wanted, sides.items(), missing)
    record, current = conflict.record, conflict.current
    for version in conflict.as_records() if conflict.kind is MEMORIES else ():
        words = ("settle", record.id, "--keep", side.id)
        permissions.protect(call, version.body, *words)
        if secrets.is_secret(version.body):
            permissions.refuse_agent(call, "settle a value that looks like a secret", *words)
    ending = Version(new_id(), [current.id], *call.stamp(), SETTLED, side.state, side.body)
    history = merge.History(record.id, conflict.kind.name, record.project, [current, ending])
    merge.merge(db, [history], call.core.schema.kinds)
    text = f"Kept version {side.id} of the {conflict.kind.name} {record.id}."
    return Reply(ops.Settled(record.id, side.id), text)


def _only(call: Call, prefix: str, typed: str) -> Conflict:
    found = [each for name, db in call.stores() for each in in_store(call, name, db, prefix)]
    missing = f"nothing with a conflict has an id that starts {typed!r}"
    return the_one(typed, ((each.record.id, each) for each in found), missing)


def _sides(lineage: Lineage, current: Version, clashes: dict[str, list[Version]]) -> list[Version]:
    """Picks the version in force, and as few others as show every value in dispute."""
    disputed = {field for field in clashes if field != STATE}
    agreed = {field: value for field, value in current.body.items() if field not in disputed}
    first = next(iter(clashes.values()))[0]
    sides = [msgspec.structs.replace(first, id=current.id, state=current.state, body=current.body)]
    for version in reversed(lineage.versions.values()):
        its_fields = [field for field, versions in clashes.items() if version in versions]
        if any(all(s.value_of(f) != version.value_of(f) for s in sides) for f in its_fields):
            body = agreed | {f: value for f, value in version.body.items() if f in disputed}
            state = version.state if STATE in clashes else current.state
            sides.append(msgspec.structs.replace(version, state=state, body=body))
    return sides
