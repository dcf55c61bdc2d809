"""`add`, `lesson` and `prefer`: a new memory, or a new version of one that is there."""

from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.conversations import decisions
from margent_daemon.sources.memory import fields, gaps, ids, overlaps, scope, secrets, view
from margent_daemon.sources.memory.anchors import anchor
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.edit import revised
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import shared_store
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist, one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import memory as ops
from margent_protocol.operations.chat import Promote
from margent_protocol.operations.memory import Add, Added

_QUOTED_CHARS = 200


class _Change(NamedTuple):
    name: str  # in the history
    old: Record[MemoryBody] | None
    body: MemoryBody


def add(op: ops.Add, call: Call, owner: str | None = None) -> Reply[ops.Added]:
    """Stores a memory for the caller's project, or for `owner`, another of its instance."""
    typed = asdict(op) | {name: getattr(op, name) or None for name in ("paths", "commands", "cues")}
    del typed["is_global"], typed["source"], typed["replaces"]
    given = fields.cleaned(call, typed)
    new = fields.coherent(MemoryBody(**given, origin=call.caller.author))
    secrets.refuse(new, op.value)
    is_global = call.instance == GLOBAL or _is_global(call, op.is_global, new)
    instance, project = (GLOBAL, None) if is_global else (call.instance, owner or call.claim().id)
    if not is_global:
        _refuse_shared_term(call, new)
    db = call.write(instance)
    change, old, body = _change(call, db, project, new, given)
    body, remark = (body, "") if op.source is None else anchor.sourced(call, body, op.source)
    is_replacement = old and change != "reinforced" and body != old.body
    if old and is_replacement and op.replaces not in (None, old.revision):
        return _refused(view.shown(call, Found(instance, old)))
    if old:
        record = revised(call, db, old, change, body)
    else:
        record = MEMORIES.create(db, project, body, call.stamp())
    found = Found(instance, record)
    memory = view.shown(call, found)
    alike, warnings = overlaps.reported(call, db, found)
    closed = gaps.close_answered(call, found)
    superseded = secrets.readable(call, old.body).value if old and change == "superseded" else None
    is_reinforced, change = change == "reinforced", "unchanged" if record is old else change
    outcome = _outcome(change, memory, superseded)
    stale = f"{view.stale_mark(memory.stale_reason)}." if memory.stale_reason else ""
    lines = filter(None, [outcome, remark, stale, *warnings, gaps.told_closed(closed)])
    result = ops.Added(memory.id, memory, superseded, is_reinforced, alike, closed, change)
    return Reply(result, "\n".join(lines))


def _refused(holder: ops.Memory) -> Reply[ops.Added]:
    """An answer and no error, so that the caller has the memory which is in the way."""
    text = f"Nothing was stored: revision {holder.revision} of {view.named(holder)} has that term."
    return Reply(ops.Added(holder.id, holder, None, False, [], [], "refused"), text, status=1)


def lesson(op: ops.Lesson, call: Call) -> Reply[ops.Added]:
    if op.worked and op.burned:
        raise InputError("give --worked or --burned, not both")
    polarity = "worked" if op.worked else "burned" if op.burned else None
    return _add_sentence(
        op, call, kind="lesson", polarity=polarity, weight=op.weight, commands=op.commands
    )


def prefer(op: ops.Prefer, call: Call) -> Reply[ops.Added]:
    return _add_sentence(op, call, kind="preference")


def _add_sentence(op: ops.Lesson | ops.Prefer, call: Call, **more: Any) -> Reply[ops.Added]:
    text = fields.required("text", one_line(op.text))
    shared = {name: getattr(op, name) for name in ("paths", "cues", "is_global")}
    return add(ops.Add(op.term or text, text, **shared, **more), call)


def _refuse_shared_term(call: Call, new: MemoryBody) -> None:
    """Refuses a term that the team's files have, which a private version would contradict."""
    db = (name := shared_store(call, call.checkout)) and call.read(name)
    if db and (twins := scope.twins(db, call.checkout.project.id, new)):
        raise ids.in_a_file(twins[0].id, twins[0].body)


def _is_global(call: Call, asked: bool | None, new: MemoryBody) -> bool:
    """Whether a memory goes to `global`, as unasked only a preference does."""
    if asked is not None or new.kind != "preference" or new.globs:
        return bool(asked)
    db = call.read(call.instance)
    return not (db and scope.twins(db, call.checkout.project.id, new))


def _change(
    call: Call, db: Db, project: str | None, new: MemoryBody, given: dict[str, Any]
) -> _Change:
    if new.kind == "preference" and (old := overlaps.said_before(call, db, project, new)):
        return _Change("reinforced", old, _reinforced(old.body, given))
    if (old := scope.replaced_by(db, project, new)) is None:
        return _Change("added", None, new)
    if old.body.value == new.value:
        is_adopted = new.kind == "rule" and not call.caller.is_agent  # the user has written it too
        origin = new.origin if is_adopted else old.body.origin
        return _Change("edited", old, replace(old.body, **given, origin=origin))
    # These vouched for the old value.
    kept = replace(old.body, source=None, source_project=None, anchor=None, beside=())
    if new.kind == "preference":
        kept = replace(kept, weight=1.0)
    return _Change("superseded", old, replace(kept, **given))


def _reinforced(old: MemoryBody, given: dict[str, Any]) -> MemoryBody:
    """Returns a memory that was said again: its own words, with the new cues."""
    stronger = {"weight": min(old.weight + 1, ops.HEAVIEST)} | given
    cues = tuple(dict.fromkeys([*old.cues, *given.get("cues", ())]))
    return replace(old, **stronger | {"term": old.term, "value": old.value, "cues": cues})


def _outcome(change: str, memory: ops.Memory, superseded: str | None) -> str:
    named = view.named(memory)
    return {
        "added": f"Stored {named} for {memory.project or 'every project'}.",
        "edited": f"Updated {named}.",
        "unchanged": f"Already stored: {named}.",
        "reinforced": f"Reinforced {named}. Its weight is now {memory.weight:g}.",
        "superseded": f"Superseded {named}. It was: {gist(superseded or '', _QUOTED_CHARS)}",
    }[change]


def promote(op: Promote, call: Call) -> Reply[Added]:
    quote = decisions.decision(call, op.id)
    source = f"conversation {quote.session} on {day_of(quote.at)}, message {quote.uuid}"
    return add(Add(op.term or quote.text, quote.whole, "decision", source=source), call)
