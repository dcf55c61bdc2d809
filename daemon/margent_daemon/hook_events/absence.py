"""Reorienting a session on a project after a long absence from it."""

import shlex

from margent_daemon.hook_events import gates, ledger
from margent_daemon.hook_events.entries import LABEL
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.projects.resolver import Ignored
from margent_daemon.reports.reorient import NAME_CHARS, as_text, orientation_of
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import latest, recent
from margent_daemon.text.clock import DAY, day_of, timestamp
from margent_daemon.text.layout import gist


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
    ends = [latest.last_held(db, project.id) for _, db in call.stores(*instances)]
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
    name, day = gist(project.name, NAME_CHARS), day_of(last)
    if is_elsewhere:
        command = shlex.join(["margent", "reorient", name])
        text = f"Margent keeps conversations on {name} up to {day}. For a summary: `{command}`"
    else:
        found = orientation_of(call, project, instances, event.session_id)
        text = as_text(found, f"{LABEL} on {name}, quoted from conversations up to {day}:")
    shown.record([Entry(key, text, "first touch after a long absence", instances[0])])
    response.context.append(text)
