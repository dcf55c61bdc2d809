"""`chat forget` and `chat prune`: erasing conversations from every file that holds them."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

import apsw

from margent_daemon.admin.erasure import copies, sweep
from margent_daemon.admin.erasure.logs import Clues, Erased
from margent_daemon.runtime import plans
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import feeds
from margent_daemon.sources.concepts.bodies import CONCEPTS, LINKS
from margent_daemon.sources.conversations import erasure, periods
from margent_daemon.sources.conversations.erasure import Choice
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store import receipts
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import RecordType, Stamp
from margent_daemon.text.clock import for_reading
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import counted, gist, plan
from margent_daemon.text.phrases import Phrases
from margent_protocol.errors import InputError
from margent_protocol.operations import chat_upkeep as ops

_SESSIONS_NAMED = 3
_IDS_CHARS = 300
_SHORTEST_QUOTE = 12  # characters: a shorter value is in a message by chance
_CONCEPT_KINDS: tuple[RecordType[Any], ...] = (CONCEPTS, LINKS)
_EMPTY_CONCEPTS = "DELETE FROM concepts; DELETE FROM concept_links; DELETE FROM concept_words"


def forget(op: ops.ChatForget, call: Call) -> Reply[ops.ChatErased]:
    given = [text for text in (op.id, op.session, op.match, *op.messages) if text is not None]
    if not all(map(str.strip, given)):
        raise InputError("an empty id or text would match everything")
    has_ids = bool(op.id or op.session or op.messages)
    if not (has_ids or op.match):
        raise InputError("say what to forget: a session's id, --message UUID or --match TEXT")
    if op.id and op.session:
        raise InputError("give one session at a time")
    instances = _instances(call, everywhere=op.all or (has_ids and not call.chosen_instance))
    stores = [*filter(None, map(call.read, instances))]

    def sessions(prefix: str) -> set[str]:
        return {id_ for db in stores for id_ in erasure.sessions_starting(db, prefix)}

    def messages(prefix: str) -> set[str]:
        return {uuid for db in stores for uuid in erasure.uuids_starting(db, prefix)}

    session = op.session and _only("conversation", op.session, sessions(op.session))
    uuids = [_only("message", typed, messages(typed)) for typed in op.messages]
    if op.id and (found := sessions(op.id)):
        session = _only("conversation", op.id, found)
    elif op.id:
        uuids.append(_only("conversation or message", op.id, messages(op.id)))
    return _erase(call, instances, Choice(session, tuple(uuids), op.match), op.yes)


def prune(op: ops.ChatPrune, call: Call) -> Reply[ops.ChatErased]:
    before, _ = periods.bounds("--before", op.before, call.core.clock())
    return _erase(call, _instances(call, everywhere=op.all), Choice(before=before), op.yes)


def _instances(call: Call, *, everywhere: bool) -> list[str]:
    return call.core.stores.names() if everywhere else [call.instance]


def _only(noun: str, typed: str, found: set[str]) -> str:
    return the_one(typed, ((id_, id_) for id_ in found), f"there is no {noun} {typed!r}")


def _erase(call: Call, instances: list[str], choice: Choice, yes: bool) -> Reply[ops.ChatErased]:
    extents = {name: erasure.extent(db, choice) for name in instances if (db := call.read(name))}
    sessions = [*dict.fromkeys(id_ for extent in extents.values() for id_ in extent.sessions)]
    commands = {
        name: erasure.commands_holding(db, choice)
        for name, db in call.stores(*extents)
        if name in extents
    }
    holders = [name for name, extent in extents.items() if extent.messages or commands.get(name)]
    plans.settle(call, holders, set(sessions), choice._replace(before=None))
    found, present = _holding(call, choice), call.core.stores.names()
    backups = [each for each in found if each.store in extents and not each.is_damaged]
    # A merge leaves backups under a name that is gone. Another instance's are its own affair.
    left = [b for b in found if b not in backups and (b.store in extents or b.store not in present)]
    erased = Erased(holders)
    count = sum(extent.messages for extent in extents.values())
    result = ops.ChatErased(yes, count, len(sessions), holders, len(backups))
    result.commands = sum(commands.values())
    is_any = bool(count or result.commands or backups)
    what = _described(result, sessions)
    if choice.before:
        what += f", all from before {for_reading(choice.before)}"
    if not yes:
        text = plan(f"erase {what}", "It cannot be undone.")
        result.remains = copies.told(call, left, erased)
        text = text if is_any else "No stored message matches."
        return Reply(result, "\n".join([text, *result.remains]))
    clues, quoting = _clues(call, holders, choice, sessions), _quoting(call, holders, choice)
    with call.core.stores.backups.lock:
        left += [b for b in backups if not _erase_in_backup(b, choice, sessions, call.stamp())]
    changed = []
    for name in extents:
        db = call.write(name)
        # An earlier erasure, which this may repeat, can have been killed before its sweep.
        if _erase_in(db, choice, sessions, call.stamp()) or erasure.has_happened(db):
            changed.append(name)
        call.commit()
    lines = sweep.clear(call, clues._replace(instances=instances), erased, left, changed)
    result.remains = [*lines, *quoting]
    text = f"Erased {what}." if is_any else "No stored message matches."
    return Reply(result, "\n".join([text, *result.remains]))


def _texts(call: Call, instances: list[str], choice: Choice) -> Iterator[tuple[str, str]]:
    """The kind and the text of each chosen message."""
    for db in filter(None, map(call.read, instances)):
        uuids = json.dumps(erasure.uuids_of(db, choice))
        yield from db.execute(f"SELECT kind, text FROM chat_messages WHERE uuid {AMONG}", (uuids,))


def _clues(call: Call, holders: list[str], choice: Choice, sessions: list[str]) -> Clues:
    if choice.before:
        return Clues(holders, before=choice.before)
    said = [text for kind, text in _texts(call, holders, choice) if kind in ("human", "tool_call")]
    return Clues(holders, Phrases(filter(None, [choice.holding])), said, sessions=sessions)


def _quoting(call: Call, holders: list[str], choice: Choice) -> list[str]:
    """Names the memories that keep a chosen message's words. With --match, a search names them."""
    lines = []
    for name, db in call.stores(*holders) if holders and not choice.holding else ():
        kept = MEMORIES.select(db, "length(body ->> 'value') >= ?", (_SHORTEST_QUOTE,))
        values = Phrases(record.body.value for record in kept)
        texts = _texts(call, holders, choice) if values else iter(())
        quoted = {value for _, text in texts for value in values.within(text)}
        if ids := [record.id for record in kept if record.body.value in quoted]:
            lines.append(
                f"Some of the words stay in {call.core.stores.path_of(name)}, as "
                f"{counted(len(ids), 'memory', 'memories')}: {gist(', '.join(ids), _IDS_CHARS)}. "
                "`margent forget` and `purge` erase a memory."
            )
    return lines


def _erase_in(db: Db, choice: Choice, sessions: list[str], stamp: Stamp) -> bool:
    if held_any := feeds.erase(db, choice, sessions, stamp):
        receipts.erase_all(db)
    return held_any


def _erase_in_backup(backup: Backup, choice: Choice, sessions: list[str], stamp: Stamp) -> bool:
    """Erases the chosen messages in a backup, and returns whether that worked."""

    def erase(db: Db) -> bool:
        with _concepts_indexed(db):
            _erase_in(db, choice, sessions, stamp)
        return True

    try:
        copies.erase_in(backup, erase)
    except (apsw.Error, OSError):
        return False
    return True


@contextlib.contextmanager
def _concepts_indexed(backup: Db) -> Iterator[None]:
    """Fills a backup's index of concepts for the block, since backups leave it empty."""
    backup.execute(_EMPTY_CONCEPTS)
    for kind in _CONCEPT_KINDS:
        for record in kind.in_state(backup):
            kind.index(backup, record)
    yield
    backup.execute(_EMPTY_CONCEPTS)


def _holding(call: Call, choice: Choice) -> list[Backup]:
    def holds(db: Db) -> bool:
        return erasure.extent(db, choice).messages + erasure.commands_holding(db, choice) > 0

    marks = filter(None, [choice.holding, choice.session, *choice.uuids])
    return copies.holding(call, holds, Phrases(marks))


def _described(result: ops.ChatErased, sessions: list[str]) -> str:
    text = f"{counted(result.messages, 'message')} of {counted(len(sessions), 'conversation')}"
    if sessions:
        named = ", ".join(sessions[:_SESSIONS_NAMED]) + (
            ", ..." if len(sessions) > _SESSIONS_NAMED else ""
        )
        text += f" ({named}) in {', '.join(result.instances)}"
    if result.commands:
        outcomes = f"the outcome of {counted(result.commands, 'command')}"
        text = f"{text}, with {outcomes}" if sessions else outcomes
    return text + (
        f", and the copies in {counted(result.backups, 'backup')}" if result.backups else ""
    )
