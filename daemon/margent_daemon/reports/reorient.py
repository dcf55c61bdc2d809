"""Where work on a project stopped: on request, and unasked after a long absence."""

from collections.abc import Sequence

from margent_daemon.projects.registry import Project
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import (
    choices,
    latest,
    open_todos,
    outline,
    recent,
    summary,
)
from margent_daemon.sources.memory import notes
from margent_daemon.text.budget import in_turns
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import cost, gist
from margent_daemon.text.redaction import redact
from margent_protocol.operations import continuity as ops

_BUDGET_CHARS = 840  # under 300 tokens even at three characters each, as paths and ids take
_SESSIONS = 3
_MOST_ITEMS = 8
NAME_CHARS = 40
_ITEM_CHARS = 140
_OUTCOME_CHARS = 200
_TITLE_CHARS = 80


def reorient(op: ops.Reorient, call: Call) -> Reply[ops.Orientation]:
    project = call.checkout.project if op.project is None else call.project_named(op.project)
    is_own = project.id == call.checkout.project.id
    instances = [call.instance] if is_own else [project.instance, call.instance]
    found = orientation_of(call, project, instances, recent.calling_session(call))
    if not (found.sessions or found.todos):
        advice = "`margent index-chat` reads the hosts' history."
        return Reply(found, f"No earlier conversations in {project.name}. {advice}", 1)
    return Reply(found, as_text(found, f"Where work on {gist(project.name, NAME_CHARS)} stopped:"))


def orientation_of(
    call: Call, project: Project, instances: Sequence[str], without: str | None
) -> ops.Orientation:
    held = recent.newest(call, instances, _SESSIONS, without, project.id)
    decisions, files = [], []
    for (_, db), session in held:
        chosen = summary.beyond([outline.title(db, session.n)], choices.of_session(db, session.n))
        decisions += [said.text for said in reversed(chosen)]
        files += latest.files_of(db, session.n, project.id, _MOST_ITEMS)
    # An earlier conversation's list may have been finished in a later one.
    todos = [t for (_, db), session in held[:1] for t in open_todos.of_session(db, session.n)]
    todos += [
        redact(record.body.text)
        for _, db in call.stores(*instances)
        for record in notes.TODOS.in_state(db)
        if record.project == project.id and not record.body.done
    ]
    sessions = [recent.described(call, each) for each in held]
    outcome = outline.outcome(held[0].source.db, held[0].session.n).text if held else ""
    lists = _first_few(decisions), _first_few(files), _first_few(todos)
    return ops.Orientation(project.name, sessions, *lists, outcome or None)


def _first_few(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))[:_MOST_ITEMS]


def as_text(found: ops.Orientation, header: str) -> str:
    lists = {
        "Recent work:": [_session_line(session) for session in found.sessions],
        "How the last one ended:": [gist(found.outcome, _OUTCOME_CHARS)] if found.outcome else [],
        "Decisions:": [choices.shortened(text, _ITEM_CHARS) for text in found.decisions],
        "Files:": [gist(file, _ITEM_CHARS) for file in found.files],
        "Open todos:": [gist(text, _TITLE_CHARS) for text in found.todos],
    }
    return "\n".join([header, *in_turns(lists, _BUDGET_CHARS - cost(header))])


def _session_line(session: ops.RecentSession) -> str:
    marks = [session.session[: recent.SHORT_ID], gist(session.branch or "", NAME_CHARS)]
    title = gist(session.title, _TITLE_CHARS)
    return f"{day_of(session.ended)} {title} ({', '.join(filter(None, marks))})"
