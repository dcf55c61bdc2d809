"""A record as a line, which people may edit or write themselves.

The line shows the record as it is now, and its revisions after that. A merge goes by revisions
alone, so an edit, which the checksum gives away, becomes one more revision.
"""

import zlib
from typing import Any, get_args

import msgspec
from msgspec import UNSET, Struct, UnsetType

from margent_daemon.sources.memory import fields
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.lineage import Id, Lineage, Version
from margent_daemon.store.merge import History, Kinds
from margent_daemon.store.portable import in_utc
from margent_daemon.store.records import Stamp, State, id_for
from margent_daemon.text import globs
from margent_daemon.transfer.export.file_format import ProjectId
from margent_protocol.errors import InputError
from margent_protocol.operations.memory import Kind


class Revision(Struct):
    id: Id
    parents: list[Id]
    machine: str
    at: str
    change: str
    state: State
    body: dict[str, Any] | UnsetType = UNSET  # left out where it is the record's own

    def __post_init__(self) -> None:
        self.at = in_utc("at", self.at)


class RecordLine(Struct, kw_only=True):
    type: str
    id: Id | UnsetType = UNSET
    project: ProjectId | UnsetType | None = UNSET
    state: State = State.LIVE
    body: dict[str, Any]
    revisions: list[Revision] = []
    checksum: str | UnsetType = UNSET


def line_of(history: History) -> RecordLine:
    now = history.revisions[0] if len(history.revisions) == 1 else history.current()
    revisions = [
        Revision(
            v.id, v.parents, v.machine, v.at, v.change, v.state, UNSET if v.id == now.id else v.body
        )
        for v in history.revisions
    ]
    line = RecordLine(
        type=history.type,
        id=history.id,
        project=history.project,
        state=now.state,
        body=now.body,
        revisions=revisions,
    )
    line.checksum = _checksum(line)
    return line


def history_of(line: RecordLine, kinds: Kinds, stamp: Stamp, project: str | None) -> History:
    """Turns a line into a record, in `project` if it names none. Raises InputError."""
    project = project if line.project is UNSET else line.project
    versions = [
        Version(
            r.id,
            r.parents,
            r.machine,
            r.at,
            r.change,
            r.state,
            line.body if r.body is UNSET else r.body,
        )
        for r in line.revisions
    ]
    if versions and line.id is UNSET:
        raise InputError("a record with `revisions` needs its `id`")
    id_ = line.id or id_for(line.type, project or "", _content(line).decode())
    if not versions or line.checksum != _checksum(line):
        try:
            _check_as_typed(line, kinds)
            earlier = [Lineage(versions).current()] if versions else []
        except ValueError as error:
            raise InputError(str(error)) from None
        parents = [version.id for version in earlier]
        revision = id_for("typed", id_, *parents, _content(line).decode())
        change = "edited in an export" if earlier else "added"
        versions += [version for version in earlier if version not in versions]
        versions.append(Version(revision, parents, *stamp, change, line.state, line.body))
    return History(id_, line.type, project, versions)


def _check_as_typed(line: RecordLine, kinds: Kinds) -> None:
    """Refuses an edited line as `add` would. An untouched one may be a newer version's."""
    if line.type not in kinds:
        raise InputError(f"{line.type[:80]!r} is not a type of record: {', '.join(sorted(kinds))}")
    if line.state == State.PURGED:
        return
    body = msgspec.convert(line.body, kinds[line.type].body)
    if line.type == MEMORIES.name:
        if body.kind not in get_args(Kind):
            raise InputError(f"`kind` must be one of {', '.join(get_args(Kind))}")
        fields.required("term", body.term)
        fields.required("value", body.value)
        fields.ban(body.forbid or "")
        for glob in body.paths:
            globs.check(glob)


def _content(line: RecordLine) -> bytes:
    return msgspec.json.encode([line.state, line.body], order="sorted")


def _checksum(line: RecordLine) -> str:
    return f"{zlib.crc32(_content(line)):08x}"
