"""Counting what agents use, off the hook's path and without a word."""

import functools
import os
import threading
from collections import defaultdict
from collections.abc import Iterator

from margent_daemon.hook_events.payload import Event, ToolCall
from margent_daemon.indexing import skip_list
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import session_state, use_counts, uses
from margent_daemon.sources.conversations.router import Router
from margent_daemon.sources.conversations.use_counts import JOB, KEPT_DAYS
from margent_daemon.store.records import new_id
from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.redaction import redact
from margent_daemon.text.shell import SHELLS
from margent_protocol.errors import InputError
from margent_protocol.operations.continuity import UseKind

_Use = tuple[str, str, UseKind, str]
_Made = tuple[str, ToolCall]  # by a session


class _Uncounted:
    """The tool calls that wait to be counted, by job."""

    def __init__(self) -> None:
        self.calls: dict[str, list[_Made]] = {}
        self.lock = threading.Lock()


def count(call: Call, event: Event, *_: object) -> None:
    """Queues an event's tool calls to be counted. One that a batch repeats counts once."""
    made = event.tool_calls or [ToolCall(event.tool_name, event.tool_input, event.tool_use_id)]
    if counted := [each for each in made if each.tool_name in uses.COUNTED_TOOLS]:
        key = job_key(call)
        with (uncounted := call.core.state(_Uncounted)).lock:
            waiting = uncounted.calls.setdefault(key, [])
            waiting += [(event.session_id, each) for each in counted]
        call.in_background(key, functools.partial(_count, key))


def job_key(call: Call) -> str:
    """Names a job that callers share if all that decides where and whether they count is equal."""
    skipped = call.caller.variables.get(skip_list.VARIABLE)
    return f"{JOB} {call.caller.folder, call.home, call.instance, skipped}"


def _count(key: str, job: Call) -> None:
    if key not in (uncounted := job.core.state(_Uncounted)).calls:
        return
    job.core.jobs.gather()
    with uncounted.lock:
        taken = uncounted.calls.pop(key)
    found = defaultdict[str, list[_Use]](list)
    for session, made in taken:
        job.core.scheduler.give_way()
        found[session] += _uses_of(job, made)
    if any(found.values()) and is_recorded(job):
        job.claim()
        db = job.write(job.instance, durable=False)
        for session, own in found.items():
            if not session_state.is_forgotten(db, session):
                use_counts.add(db, session, job.now(), own)
        session_state.erase_older(db, timestamp(job.core.clock() - KEPT_DAYS * DAY))


def is_recorded(call: Call) -> bool:
    """Whether conversations are kept in the caller's folder."""
    shelf = call.settings.capture and Router(call, is_here=False).shelf_for(call.path("."))
    return bool(shelf)


def _uses_of(call: Call, made: ToolCall) -> Iterator[_Use]:
    if not isinstance(made.tool_input, dict):
        return
    call_id = made.tool_use_id or new_id()
    for kind, text in uses.of_call(made.tool_name, made.tool_input):
        if kind != "file":
            yield call_id, call.checkout.project.id, kind, redact(text)
            continue
        try:
            path = call.path(text)
            # A command's words are only taken for files if they are.
            if made.tool_name in SHELLS and not os.path.isfile(path):
                continue
            checkout = call.checkout_of_file(path)
        except InputError:  # it is ignored, or no path
            continue
        if checkout and (name := checkout.relative(path)):
            yield call_id, checkout.project.id, kind, redact(name)
