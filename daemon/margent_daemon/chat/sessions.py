"""Conversations as wholes: `chat sessions`, and one session's turns."""

import json
import math
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.call import Call, Reply
from margent_daemon.chat import population, references, selection
from margent_daemon.chat.ladder import NONE_STORED
from margent_daemon.clock import for_reading
from margent_daemon.store.database import Db
from margent_daemon.store.sql import AMONG
from margent_daemon.text.layout import columns, counted, gist
from margent_protocol.operations import browsing as ops

_OPENING_CHARS = 200
_TITLE_CHARS = 70


class Moment(NamedTuple):
    """A message without its text."""

    n: int
    at: str
    kind: str
    agent: str | None
    tool: str | None = None


def list_(op: ops.ChatSessions, call: Call) -> Reply[ops.Sessions]:
    chosen = selection.within(call, op.project, None, None)
    sources = selection.sources(call, op.project)
    if op.match is not None:
        chosen = population.matching(chosen, op.match)
        chosen = selection.readable(call, [db for _, db in sources], chosen)
    query = "SELECT ended, n FROM chat_sessions"
    if chosen != selection.EVERYTHING:
        query += f" WHERE n IN (SELECT session FROM chat_messages m WHERE {chosen.condition})"
    found = [(ended, n, db) for _, db in sources for ended, n in db.execute(query, chosen.values)]
    found.sort(key=lambda row: row[:2], reverse=True)
    page = found[(op.page - 1) * op.page_size : op.page * op.page_size]
    sessions = [described(call, db, n) for _, n, db in page]
    pages = math.ceil(len(found) / op.page_size)
    rows = [
        (
            references.short(db, session.id),
            for_reading(session.ended),
            counted(session.messages, "message"),
            gist(session.title or session.opening or "", _TITLE_CHARS),
        )
        for (_, _, db), session in zip(page, sessions, strict=True)
    ]
    footer = f"{counted(len(found), 'conversation')}, page {op.page} of {pages}."
    footer += f" For more: --page {op.page + 1}" if op.page < pages else ""
    nothing = NONE_STORED if chosen == selection.EVERYTHING else "No stored conversation matches."
    text = f"{columns(rows)}\n{footer}".lstrip() if found else nothing
    return Reply(ops.Sessions(len(found), op.page, pages, sessions), text)


def described(call: Call, db: Db, session: int) -> ops.Session:
    id_, title, opening, host, project, *rest = db.execute(
        "SELECT id, title, (SELECT text FROM chat_messages WHERE session = ?1 AND kind = 'human'"
        " ORDER BY n LIMIT 1), host, project, branch, started, ended, messages"
        " FROM chat_sessions WHERE n = ?1",
        (session,),
    ).get
    opening = opening and gist(opening, _OPENING_CHARS)
    return ops.Session(id_, title, opening, host, call.project_name(project), *rest)


def moments(call: Call, db: Db, session: str) -> list[Moment]:
    """By time, which puts a subagent's messages where it was working."""
    chosen = selection.readable(call, [db], selection.EVERYTHING.in_session(session))
    query = f"SELECT n, at, kind, agent, tool FROM chat_messages m WHERE {chosen.condition}"
    return [Moment(*row) for row in db.execute(f"{query} ORDER BY at, n", chosen.values)]


def turns(db: Db, numbers: Iterable[int]) -> dict[int, ops.Turn]:
    rows = db.execute(
        "SELECT n, uuid, part, at, kind, tool, agent, text FROM chat_messages"
        f" WHERE n {AMONG} ORDER BY at, n",
        (json.dumps(list(numbers)),),
    )
    return {n: ops.Turn(*fields) for n, *fields in rows}
