"""What people and agents wrote, in a form that can be merged between machines.

A record has a random id and a JSON body. Each change, deletion included, appends a revision that
names its parent. Fields that this version does not know stay in the body. An area's own tables
are only an index of the live records, which it keeps through its RecordType. No body is
written before it has been redacted.
"""

import enum
import hashlib
import json
import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.redaction import redact_within

BodyT = TypeVar("BodyT", bound=msgspec.Struct)

DROPPED = "dropped"  # a purge that erases only the revisions that it knows of

_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # none that look alike
_ID_LENGTH = 12
_RECORD = "id, type, project, state, revision, created, updated, body"
_REVISION = "id, record, parents, machine, at, change, state, body"


class State(enum.StrEnum):
    LIVE = "live"
    FORGOTTEN = "forgotten"
    PURGED = "purged"  # only the id is left, so that a merge cannot bring the record back


class Stamp(NamedTuple):
    machine: str
    at: str


class Revision(NamedTuple):
    id: str
    parents: list[str]
    machine: str
    at: str
    change: str
    body: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Record(Generic[BodyT]):
    n: int  # the key of the area's index, in this store only
    id: str
    project: str | None
    state: str
    revision: str
    created: str
    updated: str
    body: BodyT


def new_id() -> str:
    return "".join(_ID_ALPHABET[byte % 32] for byte in secrets.token_bytes(_ID_LENGTH))


def id_for(*identity: str) -> str:
    """Derives an id from what a record is called, so that every machine gives the same."""
    digest = hashlib.sha256("\0".join(identity).encode()).digest()
    return "".join(_ID_ALPHABET[byte % 32] for byte in digest[:_ID_LENGTH])


def _no_index(db: Db, record: Record[Any]) -> None:
    """Indexes nothing, for a type whose few records are read straight from `records`."""


@dataclass(frozen=True)
class RecordType(Generic[BodyT]):
    name: str
    body: type[BodyT]
    index: Callable[[Db, Record[BodyT]], None] = _no_index
    unindex: Callable[[Db, Record[BodyT]], None] = _no_index
    patterns: Sequence[str] = ()  # fields that describe secrets, and that redaction would break
    minor: Sequence[str] = ()  # fields for which either machine's value will do
    from_files: Sequence[str] = ()  # fields that mark a record which each machine reads from a file
    is_learnt: bool = False  # then a purge may be housekeeping, and spares an edit made elsewhere

    def redacted(self, body: BodyT) -> BodyT:
        """As it would be stored."""
        fields = msgspec.to_builtins(body)
        clean = redact_within(fields, sparing=self.patterns)
        return body if clean == fields else msgspec.convert(clean, self.body)

    def create(
        self, db: Db, project: str | None, body: BodyT, stamp: Stamp, id_: str | None = None
    ) -> Record[BodyT]:
        """Stores a new record. If its id is a purged record's, that history goes on."""
        body = self.redacted(body)
        revive = "DELETE FROM records WHERE id = ? AND state = 'purged' RETURNING revision"
        parents = [parent for (parent,) in db.execute(revive, (id_,))] if id_ else []
        id_, revision, text = id_ or new_id(), new_id(), msgspec.json.encode(body).decode()
        db.execute(
            f"INSERT INTO records ({_RECORD}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (id_, self.name, project, State.LIVE, revision, stamp.at, stamp.at, text),
        )
        n = db.last_insert_rowid()
        record = Record(n, id_, project, State.LIVE, revision, stamp.at, stamp.at, body)
        _append(db, record, parents, stamp, "added", text)
        self.index(db, record)
        return record

    def revise(
        self,
        db: Db,
        record: Record[BodyT],
        change: str,
        stamp: Stamp,
        body: BodyT | None = None,
        state: State | None = None,
    ) -> Record[BodyT]:
        revised = replace(
            record,
            body=self.redacted(body or record.body),
            state=state or record.state,
            revision=new_id(),
            updated=stamp.at,
        )
        stored = json.loads(db.execute("SELECT body FROM records WHERE n = ?", (record.n,)).get)
        old, new = msgspec.to_builtins(record.body), msgspec.to_builtins(revised.body)
        # What has not changed stays as stored, with whatever a newer version put in it.
        kept = {name: value for name, value in stored.items() if old.get(name) == new.get(name)}
        text = msgspec.json.encode(new | kept).decode()
        self._replace(db, record, revised, stamp, change, text)
        return revised

    def purge(self, db: Db, record: Record[BodyT], stamp: Stamp) -> None:
        db.execute("UPDATE revisions SET body = '{}' WHERE record = ?", (record.id,))
        purged = replace(record, state=State.PURGED, revision=new_id(), updated=stamp.at)
        self._replace(db, record, purged, stamp, DROPPED if self.is_learnt else "purged", "{}")

    def select(
        self, db: Db, condition: str, values: Sequence[Any] = (), rest: str = ""
    ) -> list[Record[BodyT]]:
        """Reads records. `condition` and `rest` are SQL, and never hold a user's text."""
        rows = db.execute(
            "SELECT n, id, project, state, revision, created, updated, body FROM records "
            f"WHERE +type = ? AND +state != 'purged' AND {condition} {rest}",
            (self.name, *values),
        )
        return [self._record(*row) for row in rows]

    def in_state(self, db: Db, state: State = State.LIVE) -> list[Record[BodyT]]:
        """Reads the records in one state, newest first."""
        order = "ORDER BY updated DESC, n DESC"
        return self.select(db, "type = ? AND state = ?", (self.name, state), order)

    def numbered(self, db: Db, numbers: Iterable[int]) -> list[Record[BodyT]]:
        """Reads the records with these numbers, in that order."""
        wanted = list(numbers)
        rows = self.select(db, f"n {AMONG}", (json.dumps(wanted),))
        found = {record.n: record for record in rows}
        return [found[n] for n in wanted if n in found]

    def starting_with(self, db: Db, prefix: str, limit: int) -> list[Record[BodyT]]:
        if not re.fullmatch(f"[{_ID_ALPHABET}]+", prefix):
            return []
        return self.select(db, "id >= ? AND id < ?", (prefix, f"{prefix}~"), f"LIMIT {limit}")

    def of_project(self, db: Db, project: str) -> list[Record[BodyT]]:
        return self.select(db, "project = ?", (project,))

    def copy(self, source: Db, target: Db, record: Record[BodyT]) -> None:
        """Copies a record with its id and history, in place of any earlier copy."""
        for earlier in self.select(target, "id = ?", (record.id,)):
            self.remove(target, earlier)
        for table, columns, key in (("revisions", _REVISION, "record"), ("records", _RECORD, "id")):
            query = f"SELECT {columns} FROM {table} WHERE {key} = ? ORDER BY n"
            target.executemany(
                f"INSERT OR REPLACE INTO {table} ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                source.execute(query, (record.id,)).fetchall(),
            )
        if record.state == State.LIVE:
            self.index(target, replace(record, n=target.last_insert_rowid()))

    def remove(self, db: Db, record: Record[BodyT]) -> None:
        """Removes a record without a trace, when it now lives in another store."""
        if record.state == State.LIVE:
            self.unindex(db, record)
        db.execute("DELETE FROM revisions WHERE record = ?", (record.id,))
        db.execute("DELETE FROM records WHERE n = ?", (record.n,))

    def _record(self, n: int, *row: Any) -> Record[BodyT]:
        id_, project, state, revision, created, updated, text = row
        body = msgspec.json.decode(text, type=self.body)
        return Record(n, id_, project, state, revision, created, updated, body)

    def _replace(
        self, db: Db, old: Record[BodyT], new: Record[BodyT], stamp: Stamp, change: str, text: str
    ) -> None:
        if old.state == State.LIVE:
            self.unindex(db, old)
        db.execute(
            "UPDATE records SET state = ?, revision = ?, updated = ?, body = ? WHERE n = ?",
            (new.state, new.revision, new.updated, text, new.n),
        )
        _append(db, new, [old.revision], stamp, change, text)
        if new.state == State.LIVE:
            self.index(db, new)


def history(db: Db, record_id: str) -> list[Revision]:
    """Returns a record's revisions, oldest first."""
    rows = db.execute(
        "SELECT id, parents, machine, at, change, body FROM revisions WHERE record = ? ORDER BY n",
        (record_id,),
    )
    return [
        Revision(id_, json.loads(parents), machine, at, change, json.loads(body))
        for id_, parents, machine, at, change, body in rows
    ]


def _append(
    db: Db, record: Record[Any], parents: list[str], stamp: Stamp, change: str, text: str
) -> None:
    db.execute(
        f"INSERT INTO revisions ({_REVISION}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (record.revision, record.id, json.dumps(parents), *stamp, change, record.state, text),
    )
