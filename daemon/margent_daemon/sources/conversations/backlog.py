"""Catching up on the replies and commands of transcripts that were read before those were kept.

A reply goes straight after the message that it follows in its transcript, and only if that one is
stored. So it stays out of a conversation that was erased, forgotten or never kept.
"""

import contextlib
import itertools
import json
import os
from collections import defaultdict
from collections.abc import Generator, Sequence

from margent_daemon.indexing import workers
from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import (
    command_import,
    copy,
    holders,
    tombstones,
    transcript,
    transcript_files,
    writer,
)
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.sources.conversations.router import Router
from margent_daemon.sources.conversations.transcript import Cursor, Piece
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.words import stems_of, telling_terms

_IN_PROCESS_BYTES = 256 * 2**10  # less work than starting a worker
_MARK = """
UPDATE chat_messages SET tool = ? WHERE uuid = ? AND part = ? AND kind = 'human' AND tool IS NULL
"""
_PLACE = """
SELECT s.id, m.n FROM chat_messages m JOIN chat_sessions s ON s.n = m.session
WHERE uuid = ? AND part = ?
"""


def catch_up(call: Call, filing: Router, paths: Sequence[str] | None) -> dict[str, int]:
    """Reads these waiting transcripts, or all. Returns how many messages each session gained."""
    waiting = _waiting(call, paths)
    cursors = [cursor for path in waiting if (cursor := _start_of(call, path))]
    for gone in (path for path in waiting if not os.path.lexists(path)):
        _strike_off(call, gone, waiting[gone])
    cursors = [c for c in cursors if filing.wants(c.context.folder)]
    cursors = [c for c in cursors if filing.shelf_for(c.context.folder)]
    gained = defaultdict[str, int](int)
    with contextlib.closing(_read(cursors)) as read:
        for done, piece in enumerate(paced(call, read)):
            call.progress("Catching up on conversations", done, len(cursors))
            if piece.problem:
                continue
            path, messages = piece.cursor.path, piece.messages
            for instance in dict.fromkeys([*waiting[path], *call.core.stores.names()]):
                if piece.commands:
                    _add_commands(call, instance, filing, piece)
                if any(map(replies.is_reply, messages)):
                    for session, count in _add(call, instance, filing, messages):
                        gained[session] += count
            _strike_off(call, path, waiting[path])
    return gained


def _waiting(call: Call, paths: Sequence[str] | None) -> dict[str, list[str]]:
    """The instances that list each transcript."""
    query = "SELECT path FROM chat_backlog" + ("" if paths is None else f" WHERE path {AMONG}")
    found = defaultdict(list)
    for instance in holders.of(call, "chat_backlog", paths):
        if db := call.read(instance):
            for (path,) in db.execute(query, () if paths is None else (json.dumps(paths),)):
                found[path].append(instance)
        call.commit()
    return found


def _start_of(call: Call, path: str) -> Cursor | None:
    with contextlib.suppress(OSError):
        if os.path.isfile(path) and (opening := transcript_files.context_of(call, path)):
            status = os.stat(path)
            return Cursor(path, opening, status.st_size, status.st_mtime_ns)
    return None


def _read(cursors: list[Cursor]) -> Generator[Piece, None, None]:
    if sum(cursor.size for cursor in cursors) <= _IN_PROCESS_BYTES:
        yield from map(transcript.read_whole, cursors)
    else:
        yield from workers.mapped(
            transcript.read_whole,
            cursors,
            lambda cursor: Piece(cursor, problem="its reader crashed"),
        )


def _strike_off(call: Call, path: str, instances: list[str]) -> None:
    for instance in instances:
        db = call.write(instance, durable=False)
        db.execute("DELETE FROM chat_backlog WHERE path = ?", (path,))
        call.commit()


def _add_commands(call: Call, instance: str, filing: Router, piece: Piece) -> None:
    """Adds a transcript's commands to a store that has its conversation."""
    query = "SELECT project FROM chat_sessions WHERE id = ?"
    project = (db := call.read(instance)) and db.execute(query, (piece.cursor.context.session,)).get
    call.commit()
    if project:
        runs = command_import.runs_of(piece.commands, filing, project)
        command_import.store(call.write(instance, durable=False), runs, piece.messages)
        call.commit()


def _add(
    call: Call, instance: str, filing: Router, messages: list[Message]
) -> list[tuple[str, int]]:
    """Each session of a store that gained replies, with their number."""
    following = defaultdict[tuple[str, int], list[Message]](list)
    before = ("", 0)
    for said in messages:
        if not replies.is_reply(said):
            before = (said.uuid, said.part)
        elif filing.shelf_for(said.folder):
            following[before].append(said)
    uuids = [*(uuid for uuid, _ in following), *(m.uuid for m in messages if replies.is_reply(m))]
    holds_any = (db := call.read(instance)) and writer.stored_among(db, uuids)
    call.commit()
    if not holds_any:
        return []
    db = call.write(instance, durable=False)
    erased = _erased_phrases(db, messages)
    additions = defaultdict[str, dict[int, list[Message]]](dict)
    for before, own in following.items():
        # A plan that opened a session was stored as a prompt.
        marks = [(said.tool, said.uuid, said.part) for said in own]
        db.executemany(_MARK, marks)
        place = db.execute(_PLACE, before).get
        new = [said for said, _ in writer.new_among(db, [(said, []) for said in own])]
        if place and (new := [said for said in new if not _echoes(db, said, erased)]):
            additions[place[0]][place[1]] = new
    gained = [(id_, copy.insert_after(db, id_, new)) for id_, new in additions.items()]
    call.commit()
    return gained


def _erased_phrases(db: Db, messages: list[Message]) -> set[str]:
    erased = tombstones.among(db, (said.uuid for said in messages))
    pruned = tombstones.pruned_before(db)
    texts = (said.text for said in messages if said.uuid in erased and said.at >= pruned)
    return {phrase for text in texts for phrase in _phrases(text)}


def _echoes(db: Db, reply: Message, erased: set[str]) -> bool:
    """Whether a reply would bring back words that only erased messages had.

    The text of a `chat forget --match` is not kept, so this is all that is known of it.
    """
    query = "SELECT 1 FROM chat_words WHERE chat_words MATCH ? LIMIT 1"
    shared = erased and erased & _phrases(reply.text)
    return any(not db.execute(query, (f'"{phrase}"',)).get for phrase in shared)


def _phrases(text: str) -> set[str]:
    """The stems of a text's telling words, alone and in the pairs that stand together."""
    telling = {term.stem for term in telling_terms(text) if '"' not in term.stem}
    pairs = itertools.pairwise(stems_of(text))
    return telling | {" ".join(pair) for pair in pairs if telling.issuperset(pair)}
