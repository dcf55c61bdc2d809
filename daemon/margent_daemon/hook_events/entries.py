"""A memory as one line of injected context.

Injected text carries the host's authority, so it is labelled, dated, sourced and kept to its line.
"""

from margent_daemon.hook_events.ledger import Entry
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory import index, secrets, view
from margent_daemon.sources.memory.anchors import freshness
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist, one_line

LABEL = "Margent stored notes"

_TERM_CHARS = 80
_SOURCE_CHARS = 80
_STALE_CHARS = 120
_SHORTEST_GIST = 40
_LONGEST_FILE_GIST = 400  # more of a file's opening says little about the rest
_POINTER_ID_CHARS = 8
_POINTER_FILE_CHARS = 160


def entry_for(call: Call, found: Stored, reason: str, room: int) -> Entry:
    """Writes a memory whole if it fits in `room`, or else its gist and where the rest is."""
    record, body = found.record, found.record.body
    db = call.read(found.instance)
    if not db or index.holds_secret(db, record.n):  # a hook has no time to search long rules
        body = secrets.masked(body)
    kind = f"{body.kind}, {body.polarity}" if body.polarity else body.kind
    head = f"- [{kind}] " + ("" if body.is_untitled else f"{gist(body.term, _TERM_CHARS)}: ")
    source = _provenance(call, found)
    if not body.imported:  # the day of an import says nothing of a rule's age
        source = f"{day_of(record.updated)}, {source}"
    if why_stale := freshness.staleness(call, found):
        source += f"; {view.stale_mark(gist(why_stale, _STALE_CHARS))}"
    line = f"{head}{one_line(body.value[: 8 * room])} ({source})"
    if len(line) > room or len(body.value) > 8 * room:
        if file := not why_stale and _imported_file(call, found):
            tail = f" (in full: {file})"
        else:
            tail = f" ({source}; in full: margent show {record.id[:_POINTER_ID_CHARS]})"
        text, length = body.value, max(room - len(head + tail), _SHORTEST_GIST)
        if body.imported:
            text, length = body.imported.summary or text, min(length, _LONGEST_FILE_GIST)
        line = min(line, head + gist(text, length) + tail, key=len)
    return Entry(record.revision, line, reason, found.instance, record.id)


def _provenance(call: Call, found: Stored) -> str:
    """Says where a memory comes from. No source that it claims makes it the user's."""
    record, body = found.record, found.record.body
    parts = [gist(freshness.source_now(call, body) or "", _SOURCE_CHARS)]
    if body.shared:
        parts.append(f"shared in {gist(body.shared, _SOURCE_CHARS)}")
    elif body.origin == "agent":
        parts.append("from the agent")
    elif not body.source:
        parts.append("from the user")
    if not body.occasions and record.project not in (None, call.checkout.project.id):
        parts.append(f"in {gist(call.project_name(record.project) or '', _SOURCE_CHARS)}")
    return "; ".join(filter(None, parts))


def _imported_file(call: Call, found: Stored) -> str | None:
    """Returns an imported rule's file, as the agent can open it from the project's root."""
    body = found.record.body
    path = freshness.path_of(call, body) if body.imported and body.anchor else None
    name = path and (call.checkout.relative(path) or path)
    return name if name and name.isprintable() and len(name) <= _POINTER_FILE_CHARS else None
