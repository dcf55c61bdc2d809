"""Telling the user of files that are skipped, and of memories that wait for trust."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from margent_daemon.projects import registry
from margent_daemon.runtime.area import Handler
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory.team import folder, marks, mirror
from margent_daemon.sources.memory.team.marks import Mark
from margent_daemon.sources.memory.team.mirror import State
from margent_daemon.text.layout import counted, first_of, one_line
from margent_protocol.operations.health import Check
from margent_protocol.operations.search import Query

WAITING = "waiting"

_MOST_NAMED = 10


def skipped_lines(skipped: Mapping[str, str]) -> list[str]:
    lines = [one_line(f"Skipped {name}: {reason}") for name, reason in sorted(skipped.items())]
    return first_of(lines, _MOST_NAMED)


def remarks(state: State) -> list[str]:
    return [*skipped_lines(state.skipped), *([_waiting(state)] if state.waiting else [])]


def with_remarks(handler: Handler) -> Handler:
    """Returns a handler that also tells a person why a shared memory may be missing."""

    def handle(op: Any, call: Call) -> Reply[Any]:
        reply = handler(op, call)
        if call.caller.is_agent or (isinstance(op, Query) and not reply.status):
            return reply
        lines = [reply.text, *remarks(mirror.state_of(call, call.checkout))]
        return Reply(reply.result, "\n".join(lines), reply.status)

    return handle


def news(call: Call) -> list[str]:
    """What the user has not been told yet. A file that breaks a second time is news again."""
    if not os.path.lexists(f"{call.checkout.root}/{folder.NAME}"):
        return []
    state, told = (
        mirror.state_of(call, call.checkout),
        marks.subjects(call, call.checkout, Mark.TOLD),
    )
    here = f"{call.checkout.root}\n"
    keys = {here + name for name in state.skipped} | ({WAITING} if state.waiting else set())
    for key in told - keys:
        if key.startswith(here):
            marks.remove(call, Mark.TOLD, key)
    for key in keys - told:
        marks.add(call, Mark.TOLD, key)
    skipped = {name: why for name, why in state.skipped.items() if here + name not in told}
    return remarks(State(skipped=skipped, waiting=0 if WAITING in told else state.waiting))


def checks(call: Call) -> Iterator[Check]:
    """Checks the team files of every known checkout, straight from the disk."""
    problems, waiting = dict[str, str](), []
    for checkout in registry.checkouts(call.registry()):
        if not folder.is_in(call, checkout.root):
            continue
        listing, trusted = (
            folder.listing(checkout.root),
            marks.subjects(call, checkout, Mark.TRUSTED),
        )
        files = [folder.read(checkout, name) for name in listing.stamps] if trusted else []
        found = {folder.NAME: listing.refusal} | {file.name: file.problem for file in files}
        problems |= {os.path.join(checkout.root, name): why for name, why in found.items() if why}
        if listing.stamps and not trusted:
            waiting.append(checkout.root)
    if problems:
        summary = f"skipped: {counted(len(problems), 'file')}"
        yield Check("shared memories", "fault", summary, "; ".join(skipped_lines(problems)))
    if waiting:
        summary = f"not trusted in {counted(len(waiting), 'checkout')}"
        yield Check("shared memories", "note", summary, ", ".join(waiting))


def _waiting(state: State) -> str:
    amount = counted(state.waiting, "shared memory", "shared memories")
    return (
        f"Not in use: {amount} in {folder.NAME}/. "
        "`margent trust --dry-run` shows them, and `margent trust` lets agents use them."
    )
