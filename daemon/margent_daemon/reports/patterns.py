"""`patterns`: what keeps coming back, and which of it could become a fact."""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import recurring_uses
from margent_daemon.sources.conversations.use_counts import JOB
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.text.layout import counted
from margent_protocol.operations import continuity as ops


class _Kind(NamedTuple):
    heading: str
    advice: str  # with the text quoted for a shell


_KINDS: Mapping[ops.UseKind, _Kind] = {
    "file": _Kind("Files:", "margent add --term {0} --value 'WHAT IT HOLDS' --source {0}"),
    "search": _Kind("Searches:", "margent add --term {0} --value 'WHERE IT IS'"),
    "command": _Kind("Commands:", "margent add --term 'WHAT IT DOES' --value {0}"),
}
_USES_FOR_A_FACT = 3
_MOST_SUGGESTIONS = 5
_PATIENCE_SECONDS = 2  # for the calls still being counted
_KNOWN_EVERYWHERE = re.compile(r"(\S+ )?git ")  # also behind a wrapper


def patterns(op: ops.Patterns, call: Call) -> Reply[ops.PatternList]:
    call.core.jobs.wait_for(JOB, _PATIENCE_SECONDS)
    project = None if op.project is None else call.project_named(op.project)
    instances = [call.instance, *([project.instance] if project else [])]
    found = [
        ops.Pattern(
            *use,
            call.project_name(owner) or "",
            counts.total(),
            len(counts),
            tally.last,
            tally.failures,
            tally.works,
        )
        for _, db in call.stores(*instances)
        for owner, use, tally in recurring_uses.tallies(db, project.id if project else None)
        if (counts := tally.by_session).total() >= op.min_count
    ]
    found.sort(key=lambda each: (-each.count, -each.sessions, each.text))
    by_kind = {kind: [each for each in found if each.kind == kind][: op.limit] for kind in _KINDS}
    suggestions = _suggestions(call, instances, found)
    result = ops.PatternList(by_kind["file"], by_kind["search"], by_kind["command"], suggestions)
    lines = []
    for kind, own in by_kind.items():
        lines += ([_KINDS[kind].heading] if own else []) + [_line(call, each) for each in own]
    if suggestions:
        lines += ["Could become facts:", *(f"  {each.advice}" for each in suggestions)]
    return Reply(result, "\n".join(lines) or "Nothing has recurred yet.")


def _line(call: Call, pattern: ops.Pattern) -> str:
    is_here = pattern.project == call.project_name(call.checkout.project.id)
    elsewhere = "" if is_here else f", in {pattern.project}"
    sessions = counted(pattern.sessions, "session")
    failed = f", failed {counted(pattern.failures, 'time')}" if pattern.failures else ""
    if pattern.works is False:
        failed += ", not known to work"
    return f"{pattern.count:>5}  {pattern.text}  ({sessions}{elsewhere}{failed})"


def _suggestions(
    call: Call, instances: list[str], found: list[ops.Pattern]
) -> list[ops.Suggestion]:
    """Suggests facts for what most sessions had to find again, and no memory names."""
    wanted = [
        each
        for each in found
        if each.count >= _USES_FOR_A_FACT
        and each.works is not False
        and not _KNOWN_EVERYWHERE.match(each.text)
    ]
    if not wanted:
        return []
    bodies = [record.body for _, db in call.stores(*instances) for record in MEMORIES.in_state(db)]
    known = "\n".join(f"{body.term}\n{body.value}\n{body.source}" for body in bodies).casefold()
    suggestions = []
    for each in sorted(wanted, key=lambda each: -each.sessions):
        if each.text.casefold() not in known:
            advice = _KINDS[each.kind].advice.format(shlex.quote(each.text))
            suggestions.append(ops.Suggestion(each, advice))
            if len(suggestions) == _MOST_SUGGESTIONS:
                break
    return suggestions
