"""How far each transcript has been read. A cursor is kept beside the messages that it covers."""

import json
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import holders
from margent_daemon.sources.conversations.transcript import Cursor
from margent_daemon.store.database import AMONG, Db

_DECODER = msgspec.msgpack.Decoder(Cursor)


def of_instance(call: Call, paths: Sequence[str] | None = None) -> dict[str, Cursor]:
    return _latest(call, [call.instance], "1", paths)


def of_filed(call: Call, paths: Sequence[str] | None = None) -> dict[str, Cursor]:
    """Returns the cursors of transcripts that went to their own project, in any instance."""
    return _latest(call, holders.of(call, "chat_cursors", paths), "is_filed", paths)


def save(db: Db, cursor: Cursor, project: str, *, is_filed: bool) -> None:
    """Saves a cursor without any text, which would outlive a conversation that is erased.

    So a transcript that stops at an open question, plan or command is next read from its start.
    """
    offset = 0 if cursor.context.proposed or cursor.context.running else cursor.offset
    context = replace(cursor.context, title="", summaries={}, proposed={}, running={})
    cursor = replace(cursor, offset=offset, context=context)
    db.execute(
        "INSERT OR REPLACE INTO chat_cursors VALUES (?, ?, ?, ?)",
        (cursor.path, is_filed, project, msgspec.msgpack.encode(cursor)),
    )


def _latest(
    call: Call, instances: list[str], condition: str, paths: Sequence[str] | None
) -> dict[str, Cursor]:
    """Returns the latest cursors of a few transcripts, without reading all the others."""
    values = () if paths is None else (json.dumps(paths),)
    condition += f" AND path {AMONG}" if values else ""
    found: list[Cursor] = []
    for instance in instances:
        if db := call.read(instance):
            rows = db.execute(f"SELECT state FROM chat_cursors WHERE {condition}", values)
            found += (_DECODER.decode(state) for (state,) in rows)
        call.commit()
    found.sort(key=lambda cursor: (cursor.modified, cursor.offset))
    return {cursor.path: cursor for cursor in found}
