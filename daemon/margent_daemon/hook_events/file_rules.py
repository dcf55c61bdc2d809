"""What an agent is told when it touches a file, and which edits are denied."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

from margent_daemon.guard import judge
from margent_daemon.hook_events import gates, guard_verdicts, rule_limit
from margent_daemon.hook_events.entries import LABEL, entry_for
from margent_daemon.hook_events.hosts import loaded_files, mcp_tools
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.log import describe
from margent_daemon.sources.memory import by_path
from margent_daemon.sources.memory.by_path import File, Match
from margent_daemon.text.budget import Budget
from margent_daemon.text.layout import gist
from margent_daemon.text.patterns import first_added

_SMALLEST_SHARE = 300  # characters for one entry, however many compete
_SMALLEST_HELD_SHARE = 140  # a hold that is left out denies the retry too
_FOOTER_ROOM = 60
_NAMES_CHARS = 120
_QUOTED_CHARS = 80

_log = logging.getLogger(__name__)


class Touch(NamedTuple):
    file: File
    matches: list[Match]
    passed_over: dict[Match, str]  # with the reason


class Block(NamedTuple):
    text: str
    entries: list[Entry]


def touching(call: Call, typed_paths: Sequence[str], *, is_unseen: bool = False) -> list[Touch]:
    """Finds the rules for these files. Call it before the ledger: it may register a project."""
    touches = []
    for typed in typed_paths:
        try:
            file = by_path.locate(call, call.path(typed))
        except Ignored:
            continue
        found = set[str]()
        for each in (file, *by_path.in_outer_projects(call, file)):
            if any(gates.are_paused(call, name) for name in call.instances_of(each.checkout)):
                continue
            matches = [
                match
                for match in by_path.matching(call, each)
                if each is file or (by_path.names_a_folder(match) and match.revision not in found)
            ]
            found.update(match.revision for match in matches)
            thinned = rule_limit.thinned(call, each, matches, is_unseen=is_unseen)
            touches.append(Touch(each, *thinned))
    return [touch for touch in touches if touch.matches or touch.passed_over]


def touched_by(call: Call, event: Event, ledger: Ledger) -> list[Touch]:
    """Finds the rules for the file of a tool that reads or edits one."""
    given = event.tool_input
    touches = touching(call, [event.file or ""], is_unseen=mcp_tools.BY_SERVER in given)
    ledger.note_loaded_by_host(
        match.revision
        for touch in touches
        for match, reason in touch.passed_over.items()
        if reason == loaded_files.REASON
    )
    if not isinstance(source := given.get(mcp_tools.SOURCE), str):
        return touches
    # A ban that covered the text where it was is not broken by moving it.
    covered = {match.revision for touch in touching(call, [source]) for match in touch.matches}

    def excused(match: Match) -> Match:
        return match._replace(forbids=False) if match.revision in covered else match

    return [touch._replace(matches=[*map(excused, touch.matches)]) for touch in touches]


def inform(call: Call, ledger: Ledger, touches: list[Touch], response: Response) -> None:
    news = [
        t._replace(matches=[m for m in t.matches if not ledger.has_shown(m.revision)])
        for t in touches
    ]
    if block := notes_for(call, [touch for touch in news if touch.matches]):
        ledger.record(block.entries)
        response.context.append(block.text)


def check_edit(
    call: Call,
    ledger: Ledger,
    touch: Touch,
    texts: Callable[[], tuple[str, str]],
    response: Response,
) -> None:
    """Denies an edit that a ban or an unread hold stops, or else gives the file's rules."""
    name = gist(touch.file.name, _NAMES_CHARS)
    try:
        banned, added = broken_bans(touch, texts)
    except Exception as error:  # noqa: BLE001 - what was not judged is not let through
        _log.error("a ban was not checked: %s", describe(error))
        guard_verdicts.stop([judge.unjudged("edit")], response)
        banned, added = [], ""
    held = [m for m in touch.matches if m.holds and not ledger.was_read(m.revision)]
    if banned:
        quoted = gist(added, _QUOTED_CHARS)
        header = f"Not written: this edit adds `{quoted}` to {name}, which is forbidden. {LABEL}:"
    elif held:
        header = f"Not written yet: read these {LABEL} for {name}, then make the edit again."
    else:
        inform(call, ledger, [touch], response)
        return
    causes = {match.revision: match for match in (*banned, *held)}
    others = [
        m for m in touch.matches if not (m.revision in causes or ledger.has_shown(m.revision))
    ]
    reasons = [(m, f"denied an edit of {name}") for m in causes.values()]
    reasons += [(m, _why(m, touch.file)) for m in others]
    block = fitted(call, header, reasons, must_fit=len(causes))
    ledger.record(block.entries)
    if not banned:
        call.commit()  # a hold that cannot be recorded would deny every retry too
    response.denials.append(block.text)


def notes_for(call: Call, touches: list[Touch]) -> Block | None:
    if not touches:
        return None
    ranked = sorted(reasons_of(touches).values(), key=lambda reason: reason[0].rank)
    return fitted(call, f"{LABEL} for {names_of(touches)}:", ranked)


def reasons_of(touches: list[Touch]) -> dict[str, tuple[Match, str]]:
    """Each match and why it came, by revision."""
    return {m.revision: (m, _why(m, t.file)) for t in touches for m in t.matches}


def names_of(touches: list[Touch]) -> str:
    return gist(", ".join(dict.fromkeys(touch.file.name for touch in touches)), _NAMES_CHARS)


def _why(match: Match, file: File) -> str:
    return f"{match.pattern} matches {gist(file.name, _NAMES_CHARS)}"


def broken_bans(touch: Touch, texts: Callable[[], tuple[str, str]]) -> tuple[list[Match], str]:
    bans = [match for match in touch.matches if match.forbids]
    before, after = texts() if bans else ("", "")
    verdicts = [(m, first_added(m.load().record.body.forbid or "", before, after)) for m in bans]
    broken = [(match, added) for match, added in verdicts if added is not None]
    return [match for match, _ in broken], broken[0][1] if broken else ""


def fitted(call: Call, header: str, ranked: list[tuple[Match, str]], must_fit: int = 0) -> Block:
    """Writes as many entries as the budget holds. The first `must_fit` share it among them.

    Catch-alls get only the room that the others leave.
    """
    budget = Budget(call.settings.rule_budget_chars - len(header) - _FOOTER_ROOM, len)
    entries: list[Entry] = []
    specific = sum(not match.is_catch_all for match, _ in ranked)
    for at, (match, reason) in enumerate(ranked):
        if at < must_fit:
            share = max(budget.left // (must_fit - at), _SMALLEST_HELD_SHARE)
        else:
            rivals = (specific if at < specific else len(ranked)) - at
            share = max(budget.left // rivals, _SMALLEST_SHARE)
        entry = entry_for(call, match.load(), reason, share - 1)
        if not budget.take(entry.text):
            if entries:
                break
            entry = entry._replace(text=gist(entry.text, budget.left - 1))
            budget.spend(entry.text)
        entries.append(entry)
    left_out = len(ranked) - len(entries)
    footer = [f"({left_out} more left out)"] if left_out else []
    return Block("\n".join([header, *(entry.text for entry in entries), *footer]), entries)
