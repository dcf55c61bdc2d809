"""One todo for each open finding."""

from msgspec.structs import replace

from margent_daemon.sources.memory.notes import TODOS, NoteBody
from margent_daemon.store import records
from margent_daemon.store.database import Db
from margent_daemon.store.records import Stamp
from margent_daemon.text.layout import one_line
from margent_daemon.workflow.test_alerts import view
from margent_daemon.workflow.test_alerts.records import Run, alerts_of

_SOURCE = "test-map "
_RESOLVED = "resolved"


def keep_in_step(db: Db, project: str, run: Run, stamp: Stamp) -> tuple[int, int]:
    """Returns how many it added and closed. One that someone marked as done stays done."""
    known = {todo.id: todo for todo in TODOS.of_project(db, project)}
    undone = {
        source: todo
        for todo in known.values()
        if not todo.body.done and (source := todo.body.source or "").startswith(_SOURCE)
    }
    added = 0
    for finding, alert in zip(run.findings, alerts_of(db, project, run), strict=True):
        if alert.dismissed:
            continue
        task = "Update the tests of" if alert.kind == "stale_pair" else "Add a test for"
        opening = one_line(f"{task} {alert.file}:")
        if (source := _SOURCE + alert.id) not in undone:  # another machine may have another id
            alike = (key for key, todo in undone.items() if todo.body.text.startswith(opening))
            source = next(alike, source)
        body = TODOS.redacted(NoteBody(one_line(f"{opening} {view.problem(alert)}"), source))
        id_ = records.id_for(TODOS.name, alert.id, finding.code)
        if id_ not in known and TODOS.select(db, "id = ?", (id_,)):  # a fork's, in this instance
            id_ = records.id_for(id_, project)
        if todo := undone.pop(source, None):
            if todo.body != body:
                TODOS.revise(db, todo, "edited", stamp, body)
        elif id_ not in known:
            TODOS.create(db, project, body, stamp, id_)
            added += 1
        elif [each.change for each in records.history(db, id_) if each.machine][-1] == _RESOLVED:
            TODOS.revise(db, known[id_], "reopened", stamp, body)
            added += 1
    for todo in undone.values():
        TODOS.revise(db, todo, _RESOLVED, stamp, replace(todo.body, done=True))
    return added, len(undone)
