"""`chat turns`: a conversation, with each injection beside the turn that brought it about.

A tool call is found by its id. Prompts, and the calls of a host that gives none, are found by time.
"""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import asdict

from margent_daemon.guard import log
from margent_daemon.hook_events import ledger, why
from margent_daemon.hook_events.ledger import Row
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import ids, pages, sessions
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.sources.conversations.sessions import Moment
from margent_daemon.store import records
from margent_daemon.text.layout import counted, gist, one_line
from margent_daemon.text.page import Page
from margent_protocol.errors import InputError
from margent_protocol.operations import browse as ops

# A host stamps a prompt just before or just after its hooks, of which other tools' may be slow.
_PROMPT_SECONDS = 60
_VALUE_CHARS = 200
_IN_MID_TURN = (replies.REJECTION, replies.APPROVAL, replies.ANSWER)  # so no prompts
_OPENING_EVENTS = ("SessionStart", "SubagentStart")
_STOPS = {"block": "Blocked by the guard", "ask": "The guard asked first"}


class Timeline:
    """One session's messages, by who was working and by kind."""

    def __init__(self, moments: Sequence[Moment], heard: Iterable[str | None] = ()) -> None:
        """`heard` are the ids of tool calls as the hooks were given them."""
        self._calls = {moment.call: moment for moment in reversed(moments) if moment.call}
        self._shares_ids = not self._calls.keys().isdisjoint(heard)
        self._lanes = defaultdict[tuple[str, str | None], list[Moment]](list)
        for moment in moments:
            is_in_mid_turn = moment.kind == "human" and moment.tool in _IN_MID_TURN
            for kind in (None,) if is_in_mid_turn else (moment.kind, None):
                self._lanes[moment.agent or "", kind].append(moment)
        self._end = moments[-1].at if moments else ""

    def turn_of(self, row: Row) -> Moment | None:
        """Finds the message that brought an injection about, unless that is not stored."""
        if own := self._calls.get(row.tool_use_id or ""):
            return own
        near = self._by_time(row)
        is_anothers = near and near.call and row.tool_use_id and self._shares_ids
        return None if is_anothers else near

    def _by_time(self, row: Row) -> Moment | None:
        if row.event in _OPENING_EVENTS:
            return self._around(row, None)[1]
        if row.event == "UserPromptSubmit":
            prompts = filter(None, self._around(row, "human"))
            near = [prompt for prompt in prompts if _apart(prompt.at, row.at) <= _PROMPT_SECONDS]
            return min(near, key=lambda prompt: _apart(prompt.at, row.at), default=None)
        if row.at > self._end and _apart(row.at, self._end) > _PROMPT_SECONDS:
            return None
        call = self._around(row, "tool_call")[0] if "Tool" in row.event else None
        prompt = self._around(row, "human")[0]
        # Not every tool's calls are stored, and one before the last prompt is another turn's.
        if call and (prompt is None or call.at >= prompt.at):
            return call
        return self._around(row, None)[0]

    def _around(self, row: Row, kind: str | None) -> tuple[Moment | None, Moment | None]:
        lane = self._lanes[row.agent, kind]
        at = bisect.bisect_right(lane, row.at, key=lambda moment: moment.at)
        return lane[at - 1] if at else None, lane[at] if at < len(lane) else None


def turns(op: ops.ChatTurns, call: Call) -> Reply[ops.Turns]:
    (_, db), session, id_, message = ids.resolve(call, op.session)
    moments, rows = sessions.moments(call, db, id_), ledger.rows_of(call, id_)
    rows = sorted([*rows, *map(_as_row, log.stops_of(call, id_))], key=lambda row: row.at)
    timeline = Timeline(moments, (row.tool_use_id for row in rows))
    beside = defaultdict[int | None, list[Row]](list)
    for row in rows:
        moment = timeline.turn_of(row)
        beside[moment.n if moment else None].append(row)
    if op.call:
        message = next((moment.n for moment in moments if moment.call == op.call), message)
    numbers = [moment.n for moment in moments if moment.n in beside or not op.injected]
    number = op.page or (numbers.index(message) // op.page_size + 1 if message in numbers else 1)
    if number > (page := Page(len(numbers), number, op.page_size)).last:
        raise InputError(f"session {ids.short(db, id_)} has only {counted(page.last, 'page')}")
    shown = sessions.turns(db, page.of(numbers))
    for n, turn in shown.items():
        turn.injections = [_note(call, row) for row in beside[n]]
    result = ops.Turns(
        sessions.described(call, db, session),
        len(numbers),
        number,
        page.last,
        list(shown.values()),
        injections=len(rows),
        tokens=sum(row.tokens + row.heading_tokens for row in rows),
        unplaced=[_note(call, row) for row in beside[None]] if number == page.last else [],
    )
    return Reply(result, _text(result))


def _as_row(stop: log.Stop) -> Row:
    reason = f"{stop.reason} ({stop.rule})"
    return Row(
        stop.outcome, "", "", None, "PreToolUse", reason, 0, 0, stop.at, None, stop.tool_use_id
    )


def _note(call: Call, row: Row) -> ops.Note:
    note = ops.Note(**asdict(why.as_given(call, row)))
    if row.key in _STOPS:
        note.kind, note.title = "guard", _STOPS[row.key]
    for _, db in call.stores(row.instance, call.instance) if row.record else ():
        for revision in records.history(db, row.record or ""):
            if revision.id == row.key and (value := revision.body.get("value")):
                note.value = gist(value, _VALUE_CHARS)
    return note


def _apart(one: str, other: str) -> float:
    return abs((datetime.fromisoformat(one) - datetime.fromisoformat(other)).total_seconds())


def _text(result: ops.Turns) -> str:
    lines = [f"Session {one_line(result.session.id)}, page {result.page} of {result.pages}"]
    for turn in result.turns:
        lines += [pages.verbatim(replies.speaker(turn.kind, turn.tool), turn.text)]
        lines += map(_line, turn.injections)
    if result.unplaced:
        lines += ["At turns that are not stored:", *map(_line, result.unplaced)]
    return "\n".join(lines)


def _line(injection: ops.Note) -> str:
    return one_line(f"+ [{injection.kind}] {injection.title}: {injection.reason}")
