"""Conversations as wholes: `chat sessions`, and one session's turns."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import ids, latest, listings, outline, recall, selection
from margent_daemon.sources.conversations.excerpts import NONE_STORED
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.clock import for_reading
from margent_daemon.text.layout import columns, counted, gist
from margent_daemon.text.page import Page
from margent_daemon.text.words import stems_of
from margent_protocol.operations import browse as ops

_TITLE_CHARS = 70
_MATCH_CHARS = 240


class Moment(NamedTuple):
    """A message without its text."""

    n: int
    at: str
    kind: str
    agent: str | None
    tool: str | None = None
    call: str | None = None


def list_(op: ops.ChatSessions, call: Call) -> Reply[ops.Sessions]:
    chosen = selection.within(call, op.project, None, None)
    sources = selection.sources(call, op.project)
    if op.match is not None:
        chosen = listings.matching(chosen, op.match)
        chosen = selection.readable(call, [db for _, db in sources], chosen)
    condition = "1"
    if chosen != selection.EVERYTHING:
        condition = f"n IN (SELECT session FROM chat_messages m WHERE {chosen.condition})"
    stores = [db for _, db in selection.sources(call, op.project)]
    found = [(one, db) for db in stores for one in latest.sessions(db, condition, chosen.values)]
    stored = len(found)
    if op.match is None:
        found = [(one, db) for one, db in found if not outline.is_empty(db, one.n)]
    found.sort(key=lambda each: each[0].ended, reverse=True)
    page = Page(len(found), op.page, op.page_size)
    sessions = [_described(call, db, one) for one, db in page.of(found)]
    for (one, db), session in zip(page.of(found), sessions, strict=True):
        session.match = _match(db, one.n, chosen, op.match) if op.match else None
    rows = [
        (
            ids.short(db, session.id),
            for_reading(session.ended),
            counted(session.messages, "message"),
            gist(session.title or session.opening or "", _TITLE_CHARS),
        )
        for (_, db), session in zip(page.of(found), sessions, strict=True)
    ]
    footer = f"{counted(len(found), 'conversation')}, page {op.page} of {page.last}.{page.more}"
    nothing = NONE_STORED if chosen == selection.EVERYTHING else "No stored conversation matches."
    text = f"{columns(rows)}\n{footer}".lstrip() if found else nothing
    if empty := stored - len(found):
        note = f"Left out {counted(empty, 'session')} in which nothing was asked or done."
        text = f"{text}\n{note}" if found else note
    return Reply(ops.Sessions(len(found), op.page, page.last if found else 0, sessions), text)


def _match(db: Db, session: int, chosen: selection.Selection, typed: str) -> ops.Match:
    """Quotes a session's first chosen message. What was said comes before what was done."""
    query = (
        f"SELECT uuid, text FROM chat_messages m WHERE m.session = ? AND {chosen.condition}"
        f" ORDER BY NOT {selection.IS_SPOKEN}, n LIMIT 1"
    )
    uuid, text = db.execute(query, (session, *chosen.values)).get
    return ops.Match(uuid, recall.excerpt(text, set(stems_of(typed)), _MATCH_CHARS))


def described(call: Call, db: Db, session: int) -> ops.Session:
    return _described(call, db, latest.sessions(db, "n = ?", (session,))[0])


def _described(call: Call, db: Db, one: latest.Session) -> ops.Session:
    said = outline.first_request(db, one.n) or outline.outcome(db, one.n).report
    opening = said.text if said else None
    place = one.host, call.project_name(one.project), one.branch
    return ops.Session(
        one.id, one.title, opening, *place, one.started, one.ended, one.messages, one.project
    )


def moments(call: Call, db: Db, session: str) -> list[Moment]:
    """Lists a session's messages by time, which puts a subagent's where it was working."""
    chosen = selection.readable(call, [db], selection.EVERYTHING.in_session(session))
    query = f"SELECT n, at, kind, agent, tool, call FROM chat_messages m WHERE {chosen.condition}"
    return [Moment(*row) for row in db.execute(f"{query} ORDER BY at, n", chosen.values)]


def turns(db: Db, numbers: Iterable[int]) -> dict[int, ops.Turn]:
    rows = db.execute(
        "SELECT n, uuid, part, at, kind, tool, agent, text, call FROM chat_messages"
        f" WHERE n {AMONG} ORDER BY at, n",
        (json.dumps(list(numbers)),),
    )
    return {n: ops.Turn(*fields) for n, *fields in rows}
