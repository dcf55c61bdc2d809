"""A stored memory as a result, and as the text that a reader gets."""

from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.anchors.freshness import source_now, staleness
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.store.records import State
from margent_daemon.store.stores import GLOBAL, is_mirror
from margent_daemon.text.clock import day_of, for_reading
from margent_daemon.text.layout import columns, gist, one_line, printable
from margent_protocol.operations.memory import Memory

Stored = Found[MemoryBody]

_LISTED_VALUE_CHARS = 160
_NAMED_TERM_CHARS = 80


def shown(call: Call, found: Stored) -> Memory:
    record, body = found.record, secrets.readable(call, found.record.body)
    stale_reason = staleness(call, found)
    return Memory(
        id=record.id,
        kind=body.kind,
        term=body.term,
        value=body.value,
        category=body.category,
        source=source_now(call, body),
        stale=stale_reason is not None,
        stale_reason=stale_reason,
        paths=list(body.paths),
        commands=list(body.commands),
        cues=list(body.cues),
        hold=body.hold,
        forbid=body.forbid,
        polarity=body.polarity,
        weight=body.weight,
        muted=body.muted,
        forgotten=record.state == State.FORGOTTEN,
        origin=body.origin,
        instance=call.instance if is_mirror(found.instance) else found.instance,
        project=call.project_name(record.project),
        created=record.created,
        updated=record.updated,
        shared=body.shared,
        revision=record.revision,
    )


def listed(memory: Memory) -> str:
    marks = [
        *([memory.polarity] if memory.polarity else []),
        *([f"weight {memory.weight:g}"] if memory.weight != 1 else []),
        *([", ".join(memory.paths)] if memory.paths else []),
        *(f"`{command}`" for command in memory.commands),
        *(["holds"] if memory.hold else []),
        *([f"forbids /{memory.forbid}/"] if memory.forbid else []),
        *([GLOBAL] if memory.instance == GLOBAL else []),
        *(["shared"] if memory.shared else []),
        *(["muted"] if memory.muted else []),
    ]
    ending = f"  [{gist('; '.join(marks), _LISTED_VALUE_CHARS)}]" if marks else ""
    if memory.stale_reason:
        ending += f"  [{stale_mark(memory.stale_reason)}]"
    value = gist(memory.value, _LISTED_VALUE_CHARS)
    return f"{memory.id}  {memory.kind}  {_titled(memory, value)}{ending}"


def stale_mark(reason: str) -> str:
    return f"STALE: {one_line(reason)}"


def statement(memory: Memory) -> str:
    """Its term and its whole value."""
    return _titled(memory, printable(memory.value))


def named(memory: Memory) -> str:
    return f'{memory.kind} "{gist(memory.term, _NAMED_TERM_CHARS)}" ({memory.id})'


def provenance(memory: Memory) -> str:
    """Where it comes from. Without a source, that is who stored it and when.

    An agent's is always marked, since the agent chose its source.

    It carries the mark of a stale memory, so that nothing cites a source without it.
    """
    author = "an agent" if memory.origin == "agent" else "the user"
    source = one_line(memory.source or memory.shared or "")
    if not source:
        source = f"stored by {author} on {day_of(memory.updated)}"
    elif memory.origin == "agent":
        source += f"; stored by {author}"
    return f"{source}; {stale_mark(memory.stale_reason)}" if memory.stale_reason else source


def in_full(memory: Memory) -> str:
    state = "forgotten" if memory.forgotten else "muted" if memory.muted else None
    if memory.shared and memory.forgotten:
        state = f"its file is not in use here; `margent unshare {memory.id}` brings it back"
    details = {
        "id": memory.id,
        "kind": memory.kind,
        "state": state,
        "polarity": memory.polarity,
        "weight": f"{memory.weight:g}" if memory.weight != 1 else None,
        "category": memory.category,
        "source": provenance(memory),
        "shared in": memory.source and memory.shared,
        "paths": ", ".join(memory.paths),
        "commands": ", ".join(memory.commands),
        "cues": "; ".join(memory.cues),
        "hold": "denies the first uninformed edit" if memory.hold else None,
        "forbid": memory.forbid,
        "project": memory.project or "every project",
        "updated": for_reading(memory.updated),
    }
    rows = [(f"  {name}", one_line(text)) for name, text in details.items() if text]
    return f"{statement(memory)}\n{columns(rows)}"


def _titled(memory: Memory, value: str) -> str:
    return value if memory.term == memory.value else f"{one_line(memory.term)}: {value}"
