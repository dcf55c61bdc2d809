"""Decisions under ids that can be typed: the message's, and `@2` for its second decision."""

import re
from collections import Counter

from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import choices, completion, ids
from margent_daemon.sources.conversations.outline import Said
from margent_daemon.store.database import Db
from margent_daemon.text.clock import day_of
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.chat import Quote

_PLACE = re.compile(r"@\d+$")


def decisions_in(db: Db, session: int, session_id: str) -> list[Quote]:
    places: Counter[str] = Counter()
    found = []
    for said in choices.of_session(db, session):
        places[said.uuid] += 1
        place = f"@{places[said.uuid]}" if places[said.uuid] > 1 else ""
        found.append(quote(db, said, ids.short(db, said.uuid) + place, session_id))
    return found


def quote(db: Db, said: Said, id_: str, session_id: str) -> Quote:
    whole = completion.whole(db, said.uuid, said.text)
    return Quote(id_, session_id, said.uuid, said.at, said.kind, said.text, whole)


def decision(call: Call, typed: str) -> Quote:
    (_, db), session, session_id, message = ids.resolve(call, message_of(typed))
    if message is None:
        raise InputError(f"{typed} is a session; `margent decisions {typed}` lists its decisions")
    uuid = db.execute("SELECT uuid FROM chat_messages WHERE n = ?", (message,)).get
    wanted = ids.short(db, uuid) + "".join(_PLACE.findall(typed))
    for found in decisions_in(db, session, session_id):
        if wanted in (found.id, f"{found.id}@1"):
            return found
    raise NotFoundError(
        f"{typed} states no decision; `margent add --kind decision` stores any text"
    )


def message_of(typed: str) -> str:
    return _PLACE.sub("", typed)


def line(quote: Quote) -> str:
    return f"[{quote.id}] {day_of(quote.at)} {quote.kind}: {quote.text}"
