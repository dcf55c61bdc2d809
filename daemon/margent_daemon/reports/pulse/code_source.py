"""Code as a source of a pulse. It never starts a first scan, nor waits for one."""

import os
import shlex
from typing import NamedTuple

from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import checkouts
from margent_daemon.sources.code.queries import find
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.refresh import refresher_of
from margent_daemon.text.clock import day_of, timestamp
from margent_protocol.operations.code import Defined


class Located(NamedTuple):
    defined: Defined
    checkout: Checkout
    label: str  # its file, with the project if that is another


def search(call: Call, topic: Topic, limit: int) -> list[Located]:
    """Finds the definitions whose names have at least half of the topic's words."""
    projects = Projects(call)
    scanned = [
        projects.with_view(view)
        for checkout in _checkouts(call)
        if topic.project in (None, checkout.project.id)
        if (view := checkouts.as_stored(call, checkout)) and not view.on_disk.refusal
    ]
    for one in scanned:
        refresher = refresher_of(call, one.view.instance, one.view.checkout)
        if refresher.watch is None:  # files may have changed while nothing was watching
            refresher.in_background(call)
    return [
        Located(found.shown(), found.scanned.view.checkout, found.scanned.label(found.file))
        for found in find.about(scanned, topic.text, limit)
        if topic.share_in(found.definition.name) >= 0.5
    ]


def show(_: Call, topic: Topic, found: Located) -> Item | None:
    defined = found.defined
    try:
        changed = timestamp(os.stat(f"{found.checkout.root}/{defined.file}").st_mtime)
    except OSError:
        return None
    more = shlex.join(["margent", "code", "body", f"{found.label}::{defined.name}"])
    note = f"line {defined.line}; changed {day_of(changed)}; {more}"
    says = defined.signature or f"{defined.kind} {defined.name}"
    is_sure = topic.is_mostly_in(defined.name)
    return Item(defined, says, note, is_sure, project=found.checkout.project.id)


def _checkouts(call: Call) -> list[Checkout]:
    """Returns the caller's checkout, and one of each other project in the instance."""
    own = call.checkout
    others = registry.checkouts(
        call.registry(), "instance = ? AND id != ?", call.instance, own.project.id
    )
    present = {other.project.id: other for other in reversed(others) if os.path.isdir(other.root)}
    return [own, *present.values()]
