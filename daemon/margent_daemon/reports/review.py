"""`review`: the memories and copied files that need a person's eye, and how to mend each."""

import dataclasses
import itertools
import shlex
from collections.abc import Iterator

from msgspec import convert
from msgspec.structs import replace

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.conversations import documents
from margent_daemon.sources.experience import suggestions
from margent_daemon.sources.memory import index, overlaps, secrets, usage, view
from margent_daemon.sources.memory.anchors import freshness, verify
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.store.lineage import Version
from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.layout import counted, one_line
from margent_daemon.transfer.sync import conflicts
from margent_protocol.operations import review as ops

_TITLES = {
    "secret": "Holds a secret, which is kept from agents",
    "private": "Private files copied into conversations, which no search returns",
    "conflict": "Changed on two machines",
    "stale": "Stale",
    "contradiction": "Contradictory",
    "duplicate": "Overlapping",
    "same_subject": "On the same subject, so the newer may overrule the older",
    "suggestion": "Said by you, and not yet a rule",
    "unused": "Never used",
}


def review(op: ops.Review, call: Call) -> Reply[ops.Reviewed]:
    suggestions.refresh(call)
    project, allowance = call.narrowed_to(op.project), overlaps.Allowance(op.seconds)
    searches = (
        _with_secrets(call, project),
        _private_copies(call, project),
        _in_conflict(call, project),
        _stale(call, project),
        _overlapping(call, project, allowance),
        _suggested(call, project),
        _unused(call, project, op.unused_days),
    )
    # Each search stops at the limit, so a store that is full of faults is no slower.
    found = [list(itertools.islice(search, op.limit + 1)) for search in searches]
    concerns = [concern for each in found for concern in each[: op.limit]]
    has_more = any(len(each) > op.limit for each in found)
    sections = [
        "\n".join([f"{title}:", *map(_told, listed)])
        for problem, title in _TITLES.items()
        if (listed := [concern for concern in concerns if concern.problem == problem])
    ]
    if has_more:
        sections.append(f"Showing {counted(len(concerns), 'item')}. Raise --limit for more.")
    if left := allowance.uncompared:
        sections.append(f"No time was left to compare {counted(left, 'memory', 'memories')}.")
    text = "\n\n".join(sections) or "Nothing needs review."
    return Reply(ops.Reviewed(concerns, has_more, left), text, status=int(any(found)))


def _with_secrets(call: Call, project: str | None) -> Iterator[ops.Concern]:
    """Lists the memories that hold a secret, masked even for the user."""
    for instance, db in memory_stores(call):
        for record in index.with_secrets(db):
            if project and record.project not in (None, project):
                continue
            masked = dataclasses.replace(record, body=secrets.masked(record.body))
            mends = [
                _mend(call, "to read it, in your own terminal", "show", record.id),
                _mend(call, "to say where it is kept instead", "edit", record.id, value="PLACE"),
                _mend(call, "to drop it", "forget", record.id),
                _mend(call, "to erase it, once dropped", "purge", record.id),
            ]
            if file := record.body.shared:
                mends[1:] = [ops.Mend("to drop it", f"git rm {shlex.quote(file)}", "", {}, [])]
            yield ops.Concern("secret", [view.shown(call, Found(instance, masked))], mends)


def _private_copies(call: Call, project: str | None) -> Iterator[ops.Concern]:
    for copied in documents.private_files(call, project):
        fields = {"messages": copied.messages, "yes": True}
        mend = ops.Mend("to erase the copies", copied.command, "chat.forget", fields, [])
        subject = one_line(f"{copied.file}: {copied.reason}")
        yield ops.Concern("private", [], [mend], subject=subject)


def _masked(version: Version) -> Version:
    body = secrets.masked(convert(version.body, MemoryBody))
    return replace(version, body=version.body | {"term": body.term, "value": body.value})


def _in_conflict(call: Call, project: str | None) -> Iterator[ops.Concern]:
    for instance, db in call.stores():
        for conflict in conflicts.in_store(call, instance, db):
            if project not in (None, conflict.record.project):
                continue
            records = conflict.as_records() if conflict.kind is MEMORIES else []
            if records and secrets.is_kept_from(call):
                conflict = conflict._replace(sides=[*map(_masked, conflict.sides)])
            memories = [view.shown(call, Found(instance, record)) for record in records]
            mends = [
                _mend(call, f"to keep ({n})", "settle", conflict.record.id, keep=side.id)
                for n, side in enumerate(conflict.sides, 1)
            ]
            subject, sides = f"{conflict.kind.name}: {conflict.title}", conflict.differences()
            yield ops.Concern("conflict", memories, mends, conflict.told(), subject, sides)


def _stale(call: Call, project: str | None) -> Iterator[ops.Concern]:
    for found in verify.anchored(call, project):
        if freshness.staleness(call, found):
            id_ = found.record.id
            source = {} if freshness.is_readable(call, found.record.body) else {"source": "PATH"}
            mends = [
                _mend(call, "if it still holds", "confirm", id_, **source),
                _mend(call, "if it has changed", "edit", id_, value="NEW", **source),
                _mend(call, "if it is over", "forget", id_),
            ]
            yield ops.Concern("stale", [view.shown(call, found)], mends)


def _overlapping(
    call: Call, project: str | None, allowance: overlaps.Allowance
) -> Iterator[ops.Concern]:
    for found, (other, relation) in overlaps.pairs(call, project, allowance):
        newer, older = sorted((found, other), key=lambda each: each.record.updated, reverse=True)
        mends = [
            _mend(call, "to keep the newer", "forget", older.record.id),
            _mend(call, "to keep both", "confirm", newer.record.id, beside=older.record.id),
        ]
        yield ops.Concern(relation, [view.shown(call, newer), view.shown(call, older)], mends)


def _suggested(call: Call, project: str | None) -> Iterator[ops.Concern]:
    for found in suggestions.waiting(call, project):
        mends = [
            _mend(call, "to keep it", "suggestions accept", found.id),
            _mend(call, "if it does not last", "suggestions dismiss", found.id),
        ]
        is_own = found.project == call.checkout.project.id
        place = "" if is_own else f" in {call.project_name(found.project)}"
        subject = suggestions.described(found) + place
        yield ops.Concern("suggestion", [], mends, subject=subject, suggestion=found)


def _unused(call: Call, project: str | None, days: int) -> Iterator[ops.Concern]:
    before = timestamp(max(call.core.clock() - days * DAY, 0))
    for found in usage.never_used(call, project, before):
        id_ = found.record.id
        mends = [
            _mend(call, "to say when it matters", "edit", id_, cue="SITUATION"),
            _mend(call, "to drop it", "forget", id_),
        ]
        yield ops.Concern("unused", [view.shown(call, found)], mends)


def _mend(call: Call, when: str, verb: str, id_: str, **options: str) -> ops.Mend:
    """Builds a mending command. An option in capitals is for the person to fill in."""
    flags = "".join(f" --{name} {value}" for name, value in options.items())
    needs = [name for name, value in options.items() if value.isupper()]
    fields = {"id": id_} | {name: value for name, value in options.items() if name not in needs}
    instance = f" --instance {shlex.quote(call.instance)}" if call.caller.instance else ""
    command = f"margent {verb} {id_}{flags}{instance}"
    return ops.Mend(when, command, verb.replace(" ", "."), fields, needs)


def _told(concern: ops.Concern) -> str:
    mends = [f"    {mend.when}: {mend.command}" for mend in concern.mends]
    lines = concern.versions or [*map(view.listed, concern.memories)] or [concern.subject or ""]
    return "\n".join([*lines, *mends])
