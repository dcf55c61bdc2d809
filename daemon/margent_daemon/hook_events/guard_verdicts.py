"""The guard's objections to a tool call, and their wording for the host."""

import logging

from margent_daemon.guard.judge import Judge, unjudged
from margent_daemon.guard.site import Site
from margent_daemon.hook_events.payload import EDITING_TOOLS, Event, Response
from margent_daemon.runtime.log import describe
from margent_protocol.operations.guard import Objection

MOST_SAID = 4

_log = logging.getLogger(__name__)


def objections(event: Event, *sites: Site) -> list[Objection]:
    """Judges the call at the first site where that works. If none does, the user is asked."""
    file = event.file if event.tool_name in EDITING_TOOLS else None
    if not (event.command or file):
        return []
    for site in sites:
        try:
            judge = Judge(site)
            if event.command:
                return judge.of_command(event.command, event.shell)
            return judge.of_write(file or "")
        except Exception as error:  # noqa: BLE001 - what was not judged is not let through
            _log.error("the guard failed: %s", describe(error))
    return [unjudged("command" if event.command else "edit")]


def stop(found: list[Objection], response: Response) -> None:
    """Adds the question or the denial for objections of which the first is more than a warning."""
    lines = [f"- {each.reason} {each.safer} ({each.rule})" for each in found[:MOST_SAID]]
    if len(found) > MOST_SAID:
        lines.append(f"({len(found) - MOST_SAID:,} more left out)")
    if found[0].outcome == "ask":
        response.questions.append("\n".join(["Margent's guard asks first.", *lines]))
    else:
        opening = "Not done: Margent's guard blocks this. Do not look for a way around it."
        response.denials.append("\n".join([opening, *lines]))


def warning(found: Objection) -> str:
    return f"Margent: {found.reason} {found.safer}"
