"""Todos and findings. They differ only in name."""

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import for_change
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.fields import required
from margent_daemon.store.records import Record, RecordType
from margent_daemon.text.layout import listing, one_line
from margent_daemon.text.redaction import redact
from margent_protocol.operations import notes as ops


class NoteBody(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    source: str | None = None
    done: bool = False


NoteType = RecordType[NoteBody]
TODOS: NoteType = RecordType("todo", NoteBody, minor=["text", "source"])  # only test-map edits
FINDINGS: NoteType = RecordType("finding", NoteBody)


def todo(op: ops.Todo, call: Call) -> Reply[ops.Note]:
    return add(call, TODOS, op.text)


def finding(op: ops.Finding, call: Call) -> Reply[ops.Note]:
    return add(call, FINDINGS, op.text, op.source)


def add(call: Call, kind: NoteType, text: str, source: str | None = None) -> Reply[ops.Note]:
    body = NoteBody(required("text", call.redacted(text)), call.redacted(source or "") or None)
    project = call.claim().id
    record = kind.create(call.write(call.instance), project, body, call.stamp())
    return Reply(_shown(call, record), f"Noted {kind.name} {record.id}.")


def done(op: ops.TodoDone | ops.FindingDone, call: Call) -> Reply[ops.Note]:
    kind = TODOS if isinstance(op, ops.TodoDone) else FINDINGS
    db, found = for_change(call, kind, op.id)
    record, change = found.record, "reopened" if op.undo else "done"
    if record.body.done == op.undo:
        body = msgspec.structs.replace(record.body, done=not op.undo)
        record = kind.revise(db, record, change, call.stamp(), body)
    note = _shown(call, record)
    return Reply(note, f"{change.capitalize()}: {one_line(note.text)}")


def todos(op: ops.Todos, call: Call) -> Reply[ops.TodoList]:
    total, notes, text = _list(call, TODOS, op)
    return Reply(ops.TodoList(total, notes), text)


def findings(op: ops.Findings, call: Call) -> Reply[ops.FindingList]:
    total, notes, text = _list(call, FINDINGS, op)
    return Reply(ops.FindingList(total, notes), text)


def stored(
    call: Call, kind: NoteType, project: str | None = None, *, with_done: bool = False
) -> list[Record[NoteBody]]:
    """Returns the todos or findings that a call reads, newest first."""
    return [
        record
        for _, db in call.stores()
        for record in kind.in_state(db)
        if (with_done or not record.body.done) and project in (None, record.project)
    ]


def _list(
    call: Call, kind: NoteType, op: ops.Todos | ops.Findings
) -> tuple[int, list[ops.Note], str]:
    found = stored(call, kind, call.narrowed_to(op.project), with_done=op.all)
    notes = [_shown(call, record) for record in found[: op.limit]]
    return len(found), notes, listing([*map(_line, notes)], len(found), f"No open {kind.name}s.")


def _line(note: ops.Note) -> str:
    source = f"({note.source})" if note.source else ""
    return one_line(f"{note.id} [{'x' if note.done else ' '}] {note.text} {source}")


def _shown(call: Call, record: Record[NoteBody]) -> ops.Note:
    body, project = record.body, call.project_name(record.project)
    text = redact(body.text) if secrets.is_kept_from(call) else body.text
    return ops.Note(record.id, text, body.source, body.done, project, record.created)
