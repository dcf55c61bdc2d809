"""The guard's verdict on a tool call, as the host hears it."""

import logging

import apsw

from margent_daemon.guard import log
from margent_daemon.guard.known_site import KnownSite
from margent_daemon.guard.sensitivity import MANY_DEPENDENTS
from margent_daemon.guard.site import Site
from margent_daemon.hook_events import gates, guard_approvals, guard_verdicts
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.log import describe
from margent_daemon.text.layout import gist
from margent_protocol.errors import StoreError
from margent_protocol.operations.guard import Objection

_NAME_CHARS = 120

_log = logging.getLogger(__name__)


def before_tool(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    if not call.settings.guard:
        return
    storeless = Site(call.caller.folder, call.caller.variables, call.core.settings)
    found = guard_verdicts.objections(event, KnownSite(call), storeless)
    if not (found := found and guard_approvals.still_open(call, event, found)):
        return
    if found[0].outcome == "warn":
        found = _warn(call, shown, found, response)
    else:
        guard_verdicts.stop(found, response)
    if found:
        subject = event.command or found[0].file or event.file or ""
        try:
            log.record(
                call, event.session_id, event.tool_name, event.tool_use_id, subject, found[0]
            )
        except (apsw.Error, StoreError) as error:  # a full disk must not cost the verdict
            _log.error("a verdict was not logged: %s", describe(error))


def _warn(call: Call, shown: Ledger, found: list[Objection], response: Response) -> list[Objection]:
    """Gives the warnings that the session has not had yet, and returns them."""
    if gates.are_paused(call, call.instance):  # a count of importers is a note like any other
        found = [each for each in found if each.rule != MANY_DEPENDENTS]
    keyed = {f"guard:{each.rule}:{call.checkout.project.id}:{each.file}": each for each in found}
    # A warning about a command is for that run of it.
    news = [(key, each) for key, each in keyed.items() if not (each.file and shown.has_shown(key))]
    for key, each in news[: guard_verdicts.MOST_SAID]:
        line = guard_verdicts.warning(each)
        name = gist(each.file or "a command", _NAME_CHARS)
        is_wide = each.rule == MANY_DEPENDENTS
        reason = f"many files import {name}" if is_wide else f"guard rule {each.rule}, for {name}"
        shown.record([Entry(key, line, reason, call.instance)])
        response.context.append(line)
    return [each for _, each in news]
