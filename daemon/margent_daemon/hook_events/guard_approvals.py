"""The edits that the user allowed, so that a session is asked once for each file."""

import os
import threading
from typing import NamedTuple, TypeVar

from margent_daemon.hook_events.hosts.dialects import dialect_of
from margent_daemon.hook_events.payload import EDITING_TOOLS, Event
from margent_daemon.runtime.call import Call
from margent_protocol.errors import InputError
from margent_protocol.operations.guard import Objection

_MOST_REMEMBERED = 1_000

_Edit = tuple[str, str]  # a session, and a file's real path
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Question(NamedTuple):
    objections: list[Objection]
    stamp: tuple[int, int] | None  # of the file when it was asked


class _Approvals:
    def __init__(self) -> None:
        self.asked: dict[tuple[_Edit, str | None], _Question] = {}  # with the tool call's id
        self.allowed: dict[_Edit, list[Objection]] = {}
        self.lock = threading.Lock()


def still_open(call: Call, event: Event, found: list[Objection]) -> list[Objection]:
    """Leaves out the questions that the user has said yes to, and notes the others."""
    if not (edit := _edit_of(call, event)):
        return found
    dialect = dialect_of(call.caller.variables)
    with (approvals := call.core.state(_Approvals)).lock:
        left = [each for each in found if each not in approvals.allowed.get(edit, ())]
        if left and left[0].outcome == "ask" and (not dialect or dialect.can_ask):
            questions = [each for each in found if each.outcome == "ask"]
            _put(approvals.asked, (edit, event.tool_use_id), _Question(questions, _stamp(edit)))
    return left


def note_answer(call: Call, event: Event, *_: object) -> None:
    """Takes an edit that was asked about, and then ran, as allowed."""
    approvals = call.core.state(_Approvals)
    if not (approvals.asked and (edit := _edit_of(call, event))):
        return
    # Only Claude Code is known to report no edit that was refused.
    needs_change = dialect_of(call.caller.variables) is not None
    with approvals.lock:
        question = approvals.asked.pop((edit, event.tool_use_id), None)
        if question and not (needs_change and question.stamp == _stamp(edit)):
            _put(approvals.allowed, edit, question.objections)


def _edit_of(call: Call, event: Event) -> _Edit | None:
    if not (event.session_id and event.tool_name in EDITING_TOOLS and event.file):
        return None
    try:
        return event.session_id, call.path(event.file)
    except (InputError, OSError, ValueError):
        return None


def _stamp(edit: _Edit) -> tuple[int, int] | None:
    try:
        status = os.stat(edit[1])
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _put(table: dict[_Key, _Value], key: _Key, value: _Value) -> None:
    table[key] = value
    if len(table) > _MOST_REMEMBERED:
        del table[next(iter(table))]
