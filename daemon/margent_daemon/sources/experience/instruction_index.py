"""The index of the user's instructions, in which wordings of one instruction share a topic.

Triggers queue each new or changed message, and remove what came from an erased one.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.sources.experience.gists import Gist, gist_of, relation
from margent_daemon.sources.experience.instructions import Instruction, Kind, instructions_in
from margent_daemon.store.database import Db
from margent_daemon.store.records import id_for

TABLES = ("instruction_queue", "instruction_picks", "instruction_reversals", "instructions")

_BATCH = 100
_MOST_COMPARED = 500  # of a project's latest instructions
_UNMISTAKABLE_CHARS = 120  # a text this long is not written twice alike
_OWN_WORDS = (None, replies.REJECTION, replies.APPROVAL, replies.ANSWER)

_QUEUED = """
SELECT m.n, uuid, part, session, project, at, tool, text, is_scripted
FROM instruction_queue q CROSS JOIN chat_messages m ON m.n = q.message
CROSS JOIN chat_sessions s ON s.n = m.session ORDER BY q.message LIMIT ?
"""


class _Message(NamedTuple):
    n: int
    uuid: str
    part: int
    session: int
    project: str
    at: str
    tool: str | None
    text: str
    is_scripted: bool


def catch_up(call: Call, instance: str) -> set[str]:
    """Reads the queued messages, and returns their projects. It commits the call."""
    projects = set[str]()
    for _ in paced(call, itertools.count()):
        db = call.read(instance)
        if not (db and db.execute("SELECT 1 FROM instruction_queue LIMIT 1").get):
            break
        db = call.write(instance, durable=False)
        batch = [_Message(*row) for row in db.execute(_QUEUED, (_BATCH,))]
        for message in batch:
            _read(db, message)
            projects.add(message.project)
        last = batch[-1].n if batch else None
        db.execute("DELETE FROM instruction_queue WHERE coalesce(message <= ?, 1)", (last,))
    return projects


def start_over(db: Db) -> None:
    """Empties the index, and queues every message of the user's."""
    for table in TABLES:
        db.execute(f"DELETE FROM {table}")
    db.execute(
        "INSERT INTO instruction_queue"
        " SELECT n FROM chat_messages WHERE kind = 'human' AND agent IS NULL"
    )


def stored_gist(wanted: str, forbidden: str) -> Gist:
    return Gist(frozenset(wanted.splitlines()), frozenset(forbidden.splitlines()))


def _read(db: Db, message: _Message) -> None:
    if message.is_scripted or message.tool not in _OWN_WORDS:
        return
    for found in instructions_in(message.text):
        if found.kind != Kind.CORRECTION and (gist := gist_of(found.clause)).words:
            _add(db, message, found, gist)


def _add(db: Db, message: _Message, found: Instruction, gist: Gist) -> None:
    id_ = id_for("instruction", message.uuid, str(message.part), str(found.position))
    same: str | None = None
    opposed: dict[str, str] = {}
    for other_id, topic, other in _latest(db, message.project):
        match relation(gist, other):
            case "same":
                same = same or topic
            case "opposite":
                opposed.setdefault(topic, other_id)
    topic = same if same and same not in opposed else id_
    words = ("\n".join(sorted(side)) for side in gist)
    place = (message.n, message.uuid, message.session, message.project, message.at)
    db.execute(
        "REPLACE INTO instructions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (id_, topic, *place, _origin(db, message), found.kind.name, found.text, *words),
    )
    # Both ways, since conversations are not always read in the order in which they were held.
    pairs = [(other, id_) for other in opposed] + [(topic, other) for other in opposed.values()]
    db.executemany("INSERT OR IGNORE INTO instruction_reversals VALUES (?, ?)", pairs)


def _latest(db: Db, project: str) -> Iterator[tuple[str, str, Gist]]:
    query = (
        "SELECT id, topic, wanted, forbidden FROM instructions WHERE project = ?"
        " ORDER BY at DESC LIMIT ?"
    )
    for id_, topic, *words in db.execute(query, (project, _MOST_COMPARED)).fetchall():
        yield str(id_), str(topic), stored_gist(*map(str, words))


def _origin(db: Db, message: _Message) -> str:
    """Returns a key that a message shares with its copies in resumed and forked sessions."""
    if len(message.text) >= _UNMISTAKABLE_CHARS:
        return id_for(message.text)
    query = "SELECT text FROM chat_messages WHERE session = ? AND n < ? ORDER BY n DESC LIMIT 1"
    before = db.execute(query, (message.session, message.n)).get or ""
    return id_for(before, message.text) if len(before) >= _UNMISTAKABLE_CHARS else message.at
