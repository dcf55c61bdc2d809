"""Where work on a project stopped: on request, and unasked after a long absence."""

import shlex
from collections.abc import Sequence

from margent_daemon.briefing import gates, ledger, recent
from margent_daemon.briefing.entries import LABEL
from margent_daemon.briefing.event import Event, Response
from margent_daemon.briefing.fitting import in_turns
from margent_daemon.briefing.ledger import Entry, Ledger
from margent_daemon.call import Call, Reply
from margent_daemon.chat import extracts, latest, open_todos
from margent_daemon.clock import DAY, day_of, timestamp
from margent_daemon.memory import notes
from margent_daemon.places.registry import Project
from margent_daemon.places.resolve import Ignored
from margent_daemon.text.layout import cost, gist
from margent_daemon.text.redaction import redact
from margent_protocol.operations import continuity as ops

_BUDGET_CHARS = 840  # under 300 tokens even at three characters each, as paths and ids take
_SESSIONS = 3
_MOST_ITEMS = 8
_NAME_CHARS = 40
_ITEM_CHARS = 140
_TITLE_CHARS = 80


def reorient(op: ops.Reorient, call: Call) -> Reply[ops.Orientation]:
    project = call.checkout.project if op.project is None else call.project_named(op.project)
    is_own = project.id == call.checkout.project.id
    instances = [call.instance] if is_own else [project.instance, call.instance]
    found = _gathered(call, project, instances, recent.calling_session(call))
    if not (found.sessions or found.todos):
        advice = "`margent index-chat` reads the hosts' history."
        return Reply(found, f"No earlier conversations in {project.name}. {advice}", 1)
    return Reply(
        found, _written(found, f"Where work on {gist(project.name, _NAME_CHARS)} stopped:")
    )


def after_absence(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    """Reorients on the project of the file that a tool touches, or else on the session's.

    A project of another instance is only named.
    """
    days = call.settings.reorient_after_days
    if event.agent_id or not days or event.source == "compact":
        return
    try:
        checkout = call.checkout_of_file(call.path(event.file)) if event.file else call.checkout
    except Ignored:
        return
    if not checkout:
        return
    project, instances = checkout.project, [*call.instances_of(checkout), call.instance]
    is_elsewhere = instances[0] != call.instance
    ends = [latest.last_held(db, project.id) for _, db in call.sources(*instances)]
    last, since = max(filter(None, ends), default=None), timestamp(call.core.clock() - days * DAY)
    if not last or last > since or any(gates.are_paused(call, name) for name in instances):
        return
    key = f"reorient:{project.id}"
    # A scripted run does not end an absence, so it must not use up what the person would be told.
    # Nor must a session that is only told where to look.
    if call.caller.is_scripted or is_elsewhere:
        key += f":{event.session_id}"
    if ledger.anyone_was_shown(call.registry(), key, since):
        return
    held = recent.newest(call, instances, 1, event.session_id, project.id)
    if not held or held[0].session.ended > since or shown.has_shown(key):
        return
    name, day = gist(project.name, _NAME_CHARS), day_of(last)
    if is_elsewhere:
        command = shlex.join(["margent", "reorient", name])
        text = f"Margent keeps conversations on {name} up to {day}. For a summary: `{command}`"
    else:
        found = _gathered(call, project, instances, event.session_id)
        text = _written(found, f"{LABEL} on {name}, quoted from conversations up to {day}:")
    shown.record([Entry(key, text, "first touch after a long absence", instances[0])])
    response.context.append(text)


def _gathered(
    call: Call, project: Project, instances: Sequence[str], without: str | None
) -> ops.Orientation:
    held = recent.newest(call, instances, _SESSIONS, without, project.id)
    decisions, files = [], []
    for (_, db), session in held:
        decisions += [said.text for said in reversed(extracts.decisions_of(db, session.n))]
        files += latest.files_of(db, session.n, project.id, _MOST_ITEMS)
    # An earlier conversation's list may have been finished in a later one.
    todos = [t for (_, db), session in held[:1] for t in open_todos.of_session(db, session.n)]
    todos += [
        redact(record.body.text)
        for _, db in call.sources(*instances)
        for record in notes.TODOS.in_state(db)
        if record.project == project.id and not record.body.done
    ]
    sessions = [recent.described(call, each) for each in held]
    return ops.Orientation(project.name, sessions, *map(_first_few, (decisions, files, todos)))


def _first_few(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))[:_MOST_ITEMS]


def _written(found: ops.Orientation, header: str) -> str:
    lists = {
        "Recent work:": [_session_line(session) for session in found.sessions],
        "Decisions:": [gist(text, _ITEM_CHARS) for text in found.decisions],
        "Files:": [gist(file, _ITEM_CHARS) for file in found.files],
        "Open todos:": [gist(text, _TITLE_CHARS) for text in found.todos],
    }
    return "\n".join([header, *in_turns(lists, _BUDGET_CHARS - cost(header))])


def _session_line(session: ops.RecentSession) -> str:
    marks = [session.session[: recent.SHORT_ID], gist(session.branch or "", _NAME_CHARS)]
    title = gist(session.title, _TITLE_CHARS)
    return f"{day_of(session.ended)} {title} ({', '.join(filter(None, marks))})"
