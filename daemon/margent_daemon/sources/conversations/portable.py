"""Conversations and their erasures as items for export and sync. In whatever order they are merged,
what was erased stays out.

Message numbers are used again after an erasure, so a cursor holds a mark for each session.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from margent_daemon.sources.conversations import (
    command_runs,
    copy,
    documents,
    erasure,
    tombstones,
    writer,
)
from margent_daemon.sources.conversations.erasure import Choice
from margent_daemon.sources.conversations.readers.commands import kept_texts
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.store import receipts
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.portable import Arrival, Cursor, ItemT, Portable, in_utc
from margent_daemon.store.records import Stamp
from margent_daemon.text.redaction import redact
from margent_protocol.operations.continuity import UseKind

# Removes the chosen messages of these sessions, with all that was made of them.
Erase = Callable[[Db, Choice, list[str], Stamp], bool]

_UUIDS_PER_ITEM = 20_000
_ABOUT = "host, project, folder, branch, title, is_scripted"
_MARKS = f"""
SELECT id, json_array({_ABOUT}, started, ended, messages) FROM chat_sessions
UNION ALL SELECT session_id, json_array(count(*), max(at)) FROM chat_uses GROUP BY session_id
UNION ALL SELECT session_id, json_array(count(*), max(at), sum(has_failed), count(error))
    FROM chat_commands GROUP BY session_id
"""


class File(Struct):
    project: str
    file: str
    is_change: bool = False


class Said(Struct, omit_defaults=True):
    uuid: str
    at: str
    kind: str
    text: str
    part: int = 0
    agent: str | None = None
    tool: str | None = None
    call: str | None = None
    files: list[File] = []

    def __post_init__(self) -> None:
        self.at = in_utc("at", self.at)


class Use(Struct):
    call: str
    project: str
    kind: UseKind
    text: str
    at: str

    def __post_init__(self) -> None:
        self.at = in_utc("at", self.at)


class Command(Struct, omit_defaults=True):
    call: str
    project: str
    at: str
    command: str
    agent: str | None = None
    folder: str = ""
    has_failed: bool = False
    error: str | None = None
    is_after_edit: bool = False

    def __post_init__(self) -> None:
        self.at = in_utc("at", self.at)


class Conversation(Struct, omit_defaults=True):
    """A session as it is exported. One whose transcript was not read yet has no messages."""

    id: str
    host: str
    project: str
    folder: str | None = None
    branch: str | None = None
    title: str | None = None
    is_scripted: bool = False
    messages: list[Said] = []
    uses: list[Use] = []
    commands: list[Command] = []


class Erasure(Struct, omit_defaults=True):
    sessions: list[str] = []
    messages: list[str] = []
    before: str | None = None

    def __post_init__(self) -> None:
        if self.before is not None:
            self.before = in_utc("before", self.before)


def erasures(erase: Erase) -> Portable[Erasure]:
    """Returns the portable for tombstones, which travel even when conversations do not."""

    def merge(db: Db, item: Erasure, arrival: Arrival) -> bool:
        changes = db.total_changes()
        for choice in _choices(db, item, arrival):
            sessions = [choice.session] if choice.session else erasure.extent(db, choice).sessions
            if erase(db, choice, sessions, arrival.stamp):
                receipts.erase_all(db)
        db.executemany("INSERT OR IGNORE INTO chat_erased VALUES (?)", zip(item.messages))
        command_runs.erase(db, f"{command_runs.TOMBSTONE} {AMONG}", (json.dumps(item.messages),))
        return db.total_changes() > changes

    return Portable("erasure", Erasure, _read_erasures, merge, is_erasure=True)


def _choices(db: Db, item: Erasure, arrival: Arrival) -> Iterator[Choice]:
    yield from (Choice(id_) for id_ in item.sessions if id_ and not tombstones.has_session(db, id_))
    if item.messages and erasure.extent(db, chosen := Choice(uuids=item.messages)).messages:
        yield chosen
    if item.before and min(item.before, arrival.stamp.at) > tombstones.pruned_before(db):
        # A date covers a whole store, so another instance's may not take messages from this one.
        older = Choice(before=item.before)
        if arrival.is_replica or not erasure.extent(db, older).messages:
            yield older


def _read_erasures(db: Db, cursor: Cursor) -> Iterator[Erasure]:
    sessions = [id_ for (id_,) in db.execute("SELECT id FROM chat_erased_sessions")]
    count, before = db.execute("SELECT count(*) FROM chat_erased").get, tombstones.pruned_before(db)
    if cursor.get("erased") == (mark := f"{len(sessions)} {count} {before}"):
        return
    if sessions or before:
        yield Erasure(sessions, before=before or None)
    uuids = [uuid for (uuid,) in db.execute("SELECT uuid FROM chat_erased")]
    for start in range(0, count, _UUIDS_PER_ITEM):
        yield Erasure(messages=uuids[start : start + _UUIDS_PER_ITEM])
    cursor["erased"] = mark


def _read_conversations(db: Db, cursor: Cursor) -> Iterator[Conversation]:
    marks: dict[str, int] = defaultdict(int)
    for id_, state in db.execute(_MARKS):
        marks[id_] = zlib.crc32(state.encode(), marks[id_])
    for id_ in sorted(marks):
        if cursor.get(id_) != (mark := f"{marks[id_]:08x}"):
            yield _conversation(db, id_)
            cursor[id_] = mark


def _conversation(db: Db, id_: str) -> Conversation:
    query = "SELECT call, project, kind, text, at FROM chat_uses WHERE session_id = ?"
    uses = [Use(*row) for row in db.execute(query, (id_,))]
    runs = command_runs.of_session(db, id_)
    commands = [msgspec.convert(run._asdict(), Command) for run in runs]
    if not (row := db.execute(f"SELECT n, {_ABOUT} FROM chat_sessions WHERE id = ?", (id_,)).get):
        return Conversation(id_, "", (uses or commands)[0].project, uses=uses, commands=commands)
    n, host, project, folder, branch, title, is_scripted = row
    files = defaultdict(list)
    query = "SELECT message, project, file, is_change FROM chat_files WHERE session = ?"
    for message, owner, file, is_change in db.execute(query, (n,)):
        files[message].append(File(owner, file, bool(is_change)))
    query = (
        "SELECT n, uuid, at, kind, text, part, agent, tool, call FROM chat_messages"
        " WHERE session = ? ORDER BY n"
    )
    said = [Said(*row[1:], files=files[row[0]]) for row in db.execute(query, (n,))]  # type: ignore[misc]
    return Conversation(
        id_, host, project, folder, branch, title, bool(is_scripted), said, uses, commands
    )


def without_withheld(screen: documents.Screen, db: Db, item: ItemT) -> ItemT:
    """An item as it may leave its store: a conversation goes without its withheld documents."""
    if not isinstance(item, Conversation):
        return item
    query = (
        f"SELECT n FROM chat_messages WHERE {documents.IS_DOCUMENT}"
        " AND session = (SELECT n FROM chat_sessions WHERE id = ?)"
    )
    numbers = [n for (n,) in db.execute(query, (item.id,))]
    withheld = {(copy.uuid, "tool_result_doc") for copy in screen.withheld(db, numbers)}
    return replace(item, messages=[m for m in item.messages if (m.uuid, m.kind) not in withheld])


def _merge_conversation(db: Db, item: Conversation, arrival: Arrival) -> bool:
    if tombstones.has_session(db, item.id):
        return False
    changes, pruned = db.total_changes(), tombstones.pruned_before(db)
    uuids = [said.uuid for said in item.messages]
    erased, stored = tombstones.among(db, uuids), writer.stored_among(db, uuids)
    kept = [said for said in item.messages if said.uuid not in erased and said.at >= pruned]
    # The title and the uses may quote a message that was erased here.
    is_whole = len(kept) == len(item.messages)
    title = redact(item.title) if item.title and is_whole else None
    project = arrival.project(item.project)
    about = writer.Session(
        item.id, item.host, project, item.folder, item.branch, title, item.is_scripted
    )
    if new := [said for said in kept if (said.uuid, said.part) not in stored]:
        copy.weave_in(db, about, [_for_storing(said, arrival) for said in new])
        writer.describe(db, about._replace(folder=None))  # this machine's is of more use
    db.executemany(
        "INSERT OR IGNORE INTO chat_uses VALUES (?, ?, ?, ?, ?, ?)",
        [
            (item.id, use.call, arrival.project(use.project), use.kind, redact(use.text), use.at)
            for use in item.uses
            if is_whole and use.at >= pruned
        ],
    )
    if is_whole:
        command_runs.add(db, [_run_of(item.id, each, arrival) for each in item.commands])
    return db.total_changes() > changes


def _run_of(session: str, each: Command, arrival: Arrival) -> command_runs.Run:
    where = (arrival.project(each.project), each.at, each.agent, each.folder)
    line, error = kept_texts(each.command, each.error)
    return command_runs.Run(
        session, each.call, *where, line, each.has_failed, error, each.is_after_edit
    )


def _for_storing(said: Said, arrival: Arrival) -> tuple[Message, list[writer.File]]:
    message = Message(said.kind, redact(said.text), said.tool, uuid=said.uuid, part=said.part)
    message.at, message.agent, message.call = said.at, said.agent, said.call
    return message, [
        writer.File(arrival.project(f.project), f.file, f.is_change) for f in said.files
    ]


CONVERSATIONS = Portable(
    "conversation", Conversation, _read_conversations, _merge_conversation, is_conversation=True
)
