"""Keeping how each command ended, off the hook's path and without a word."""

import functools
import threading
from typing import NamedTuple

from margent_daemon.hook_events.payload import EDITING_TOOLS, Event, ToolCall
from margent_daemon.hook_events.use_counter import is_recorded, job_key
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import command_runs
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.conversations.readers import commands
from margent_daemon.sources.conversations.readers.outcomes import Ending, Outcome
from margent_daemon.store.records import new_id
from margent_daemon.text.shell import SHELLS

_MOST_REMEMBERED = 1_000

_Agent = tuple[str, str | None]  # a session, and one of its subagents


class _Heard(NamedTuple):
    agent: _Agent
    outcome: Outcome
    at: str
    folder: str
    is_after_edit: bool


class _Edited(NamedTuple):
    """A command that its batch shows to have come after an edit."""

    session: str
    call: str


class _Log:
    """What hooks have reported, and is not stored yet."""

    def __init__(self) -> None:
        self.waiting: dict[str, list[_Heard | _Edited]] = {}  # by job
        self.editors: dict[_Agent, bool] = {}  # that edited since their last command
        self.folders: dict[tuple[_Agent, str | None], str] = {}  # where each command began
        self.lock = threading.Lock()


def note_start(call: Call, event: Event, *_: object) -> None:
    """Remembers where a command begins, since its result names the folder that it moved to."""
    if event.command and event.tool_use_id:
        with (log := call.core.state(_Log)).lock:
            log.folders[(event.session_id, event.agent_id), event.tool_use_id] = call.path(".")
            if len(log.folders) > _MOST_REMEMBERED:
                del log.folders[next(iter(log.folders))]


def record(call: Call, event: Event, *_: object) -> None:
    """Queues an event's finished commands to be stored, and notes its edits."""
    if not (call.settings.capture and event.session_id):
        return
    agent, outcomes = (event.session_id, event.agent_id), event.outcomes
    heard: list[_Heard | _Edited] = []
    with (log := call.core.state(_Log)).lock:
        for outcome in outcomes:
            folder = log.folders.pop((agent, outcome.call), None) or call.path(".")
            heard.append(_Heard(agent, outcome, call.now(), folder, log.editors.pop(agent, False)))
        if any(made.tool_name in EDITING_TOOLS for made in event.tool_calls):
            log.editors.pop(agent, None)  # its edits were reported singly, and now come in order
        for made in event.tool_calls or [ToolCall(event.tool_name)]:
            if made.tool_name in EDITING_TOOLS and event.name != "PostToolUseFailure":
                log.editors[agent] = True
            elif made.tool_name in SHELLS and made.tool_use_id and log.editors.pop(agent, False):
                heard.append(_Edited(event.session_id, made.tool_use_id))
        if len(log.editors) > _MOST_REMEMBERED:
            del log.editors[next(iter(log.editors))]
    if heard:
        key = f"{job_key(call)} commands"
        with log.lock:
            log.waiting.setdefault(key, []).extend(heard)
        call.in_background(key, functools.partial(_store, key))


def _store(key: str, job: Call) -> None:
    if key not in (log := job.core.state(_Log)).waiting:
        return
    job.core.jobs.gather()
    with log.lock:
        taken = log.waiting.pop(key)
    if not is_recorded(job):
        return
    runs, checkout = [], job.checkout
    for (session, agent), outcome, at, began_in, is_after_edit in (
        t for t in taken if isinstance(t, _Heard)
    ):
        job.core.scheduler.give_way()
        line, error = commands.kept_of(outcome.command, Ending(outcome.output, outcome.has_failed))
        id_ = outcome.call or command_runs.UNNAMED + new_id()
        where = (checkout.project.id, at, agent, checkout.relative(began_in) or "")
        runs.append(Run(session, id_, *where, line, outcome.has_failed, error, is_after_edit))
    job.claim()
    command_runs.add(db := job.write(job.instance, durable=False), runs)
    command_runs.mark_after_edit(db, [each for each in taken if isinstance(each, _Edited)])
