"""Records in a portable form, and merging them into a store.

A merge unites two sets of revisions, and the record becomes what they add up to (see `lineage`).
So merging twice changes nothing, and the order of merges does not matter.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import replace

from margent_daemon.store.database import Db
from margent_daemon.store.lineage import DERIVED, Id, Lineage, Version
from margent_daemon.store.portable import in_utc
from margent_daemon.store.records import Record, RecordType, State
from margent_daemon.text.redaction import redact_within
from margent_protocol.errors import InputError

StructT = TypeVar("StructT", bound=msgspec.Struct)
Kinds = Mapping[str, RecordType[Any]]  # by name, as in `Core.kinds`


class History(msgspec.Struct, frozen=True):
    """A record with all its revisions, parents first."""

    id: Id
    type: str
    project: str | None
    revisions: Annotated[list[Version], msgspec.Meta(min_length=1)]

    def is_new(self) -> bool:
        """Whether the record was never changed, and so needs no `Lineage`."""
        first = self.revisions[0]
        return len(self.revisions) == 1 and not first.parents and first.state != State.PURGED

    def current(self) -> Version:
        if len(self.revisions) == 1:
            return self.revisions[0]
        return Lineage(self.revisions).current()


@dataclass
class Merged:
    """Counts of records. Those with a conflict are also among the first three."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    conflicts: int = 0


def histories(db: Db, condition: str = "1", values: Sequence[Any] = ()) -> Iterator[History]:
    """Reads records by id, with purged and unknown ones. `condition` is SQL over `records`."""
    query = f"SELECT id, type, project FROM records WHERE {condition} ORDER BY id"
    for id_, type_, project in list(db.execute(query, values)):
        versions = _authored(versions_of(db, id_))
        ordered = versions if len(versions) == 1 else list(Lineage(versions).versions.values())
        yield History(id_, type_, project, ordered)


def versions_of(db: Db, record_id: str) -> list[Version]:
    rows = db.execute(
        "SELECT id, parents, machine, at, change, state, body FROM revisions WHERE record = ?",
        (record_id,),
    )
    decode = msgspec.json.decode
    return [
        Version(id_, decode(parents), machine, at, change, State(state), decode(body))
        for id_, parents, machine, at, change, state, body in rows
    ]


def admitted(history: History, kinds: Kinds) -> History:
    """Checks and redacts a record from outside. Raises InputError."""
    kind = kinds.get(history.type)
    try:
        erased = () if history.is_new() else Lineage(history.revisions).erased
        for version in history.revisions:
            in_utc("at", version.at)
            if kind and version.id not in erased:
                msgspec.convert(version.body, kind.body)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"the {history.type} {history.id} is not valid: {error.args[0]}") from None
    if not kind:
        return history
    clean = [
        replace(v, body=redact_within(v.body, sparing=kind.patterns)) for v in history.revisions
    ]
    return replace(history, revisions=clean)


def with_projects(item: StructT, ids: Mapping[str, str]) -> StructT:
    """Returns a history with other ids for its projects, also where a body names one."""
    text = before = msgspec.json.encode(item)
    for theirs, ours in ids.items():
        text = text.replace(msgspec.json.encode(theirs), msgspec.json.encode(ours))
    return item if text == before else msgspec.json.decode(text, type=type(item))


def merge(db: Db, incoming: Iterable[History], kinds: Kinds) -> Merged:
    """Merges records in the caller's transaction. One that the store has keeps its project."""
    counts = Merged()
    for history in incoming:
        stored = {version.id: version for version in versions_of(db, history.id)}
        if all(version.id in stored for version in _authored(history.revisions)):
            counts.unchanged += 1
            continue
        if not stored and history.is_new():
            (current,) = history.revisions
            _write_revisions(db, history.id, stored, {current.id: current})
            _write_record(db, history, current.at, current, kinds)
            counts.added += 1
            continue
        lineage = Lineage(_authored([*history.revisions, *stored.values()]))
        current = lineage.current()
        _write_revisions(db, history.id, stored, lineage.versions | {current.id: current})
        _unindex(db, history.id, kinds)
        _write_record(db, history, lineage.created(), current, kinds)
        counts.changed += bool(stored)
        counts.added += not stored
        if current.machine == DERIVED and (kind := kinds.get(history.type)):
            counts.conflicts += bool(lineage.conflicts(kind.minor))
    return counts


def remove(db: Db, record_id: str, kinds: Kinds) -> None:
    """Removes any record without a trace, when it now lives in another store."""
    _unindex(db, record_id, kinds)
    db.execute("DELETE FROM revisions WHERE record = ?", (record_id,))
    db.execute("DELETE FROM records WHERE id = ?", (record_id,))


def _authored(versions: Sequence[Version]) -> list[Version]:
    """Drops the merges that nothing was built on, since they can be derived again."""
    parents = {parent for version in versions for parent in version.parents}
    return [v for v in versions if v.machine != DERIVED or v.id in parents or not v.parents]


def _write_revisions(
    db: Db, record_id: str, stored: Mapping[str, Version], wanted: Mapping[str, Version]
) -> None:
    for id_ in stored.keys() - wanted.keys():
        db.execute("DELETE FROM revisions WHERE id = ?", (id_,))
    for v in wanted.values():
        body = msgspec.json.encode(v.body).decode()
        if v.id not in stored:
            db.execute(
                "INSERT INTO revisions (id, record, parents, machine, at, change, state, body)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (v.id, record_id, json.dumps(v.parents), v.machine, v.at, v.change, v.state, body),
            )
        elif v.body != stored[v.id].body:
            db.execute("UPDATE revisions SET body = ? WHERE id = ?", (body, v.id))


def _write_record(db: Db, history: History, created: str, current: Version, kinds: Kinds) -> None:
    columns = (current.state, current.id, created, current.at)
    # No RETURNING: it opens a savepoint, at which FTS5 would write a segment for each record.
    db.execute(
        "INSERT INTO records (id, type, project, state, revision, created, updated, body)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
        " SET (state, revision, created, updated, body) = (?4, ?5, ?6, ?7, ?8)",
        (history.id, history.type, history.project, *columns, _text_of(current)),
    )
    query = "SELECT n, project, type FROM records WHERE id = ?"
    n, project, type_ = db.execute(query, (history.id,)).get
    if current.state == State.LIVE and (kind := kinds.get(type_)):
        body = msgspec.convert(current.body, kind.body)
        kind.index(db, Record(n, history.id, project, *columns, body))


def _text_of(version: Version) -> str:
    return msgspec.json.encode(version.body).decode()


def _unindex(db: Db, record_id: str, kinds: Kinds) -> None:
    query = "SELECT type FROM records WHERE id = ? AND state = 'live'"
    if kind := kinds.get(db.execute(query, (record_id,)).get):
        kind.unindex(db, *kind.select(db, "id = ?", (record_id,)))
