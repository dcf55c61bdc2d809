"""What each hook event gets.

Each contributor runs in a transaction of its own, so one that fails takes nothing from the others.
It must find its places and write to its stores before it uses the ledger, which locks the registry.
"""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from margent_daemon.admin import embed, project_splits, redaction_pass
from margent_daemon.hook_events import (
    absence,
    brief,
    cli_note,
    command_log,
    compaction,
    edits,
    file_rules,
    gates,
    guard,
    guard_approvals,
    last_conversation,
    ledger,
    pitfalls,
    pointers,
    prompts,
    quotations,
    shell_rules,
    use_counter,
)
from margent_daemon.hook_events.hosts import compressions
from margent_daemon.hook_events.hosts.dialects import dialect_of
from margent_daemon.hook_events.ledger import Ledger
from margent_daemon.hook_events.payload import EDITING_TOOLS, Event, Response, ToolCall
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.log import describe
from margent_daemon.sources.code import scan
from margent_daemon.sources.concepts import feeds
from margent_daemon.sources.conversations import capture
from margent_daemon.sources.docs import refresh
from margent_daemon.sources.experience import instructions, suggestions
from margent_daemon.sources.memory.query import hints
from margent_daemon.sources.memory.rule_files import pending
from margent_daemon.sources.memory.rule_files import refresh as rule_files_refresh
from margent_daemon.sources.memory.team import notices
from margent_daemon.text import decoder, redaction
from margent_daemon.transfer.sync import automatic
from margent_daemon.workflow.test_alerts import runs
from margent_protocol.errors import InputError

Contributor = Callable[[Call, Event, Ledger, Response], None]

# The first chances to speak after a compaction that its host does not report.
_AFTER_COMPRESSION = ("UserPromptSubmit", "PostToolUse")

_log = logging.getLogger(__name__)


def respond(call: Call, event: Event, shown: Ledger) -> Response:
    """Runs an event's contributors and joins their answers. Raises Ignored in such a folder."""
    response = Response()
    if event.name not in _BOOKKEEPERS and event.name not in _CONTRIBUTORS:
        return response
    instance = call.instance  # first, so that nothing runs in an ignored folder
    contributors = [*_BOOKKEEPERS.get(event.name, ()), *_GUARDS.get(event.name, ())]
    if event.name in _CONTRIBUTORS and not gates.are_paused(call, instance):
        contributors += [rule_files_refresh.refresh, *_CONTRIBUTORS[event.name]]
    if event.name in _AFTER_COMPRESSION and compressions.has_new(call, event):
        start = Event("SessionStart", event.session_id, cwd=event.cwd, source="compact")
        start = replace(start, transcript_path=event.transcript_path)
        restorers: list[Contributor] = [compaction.save, _open_session]
        if not gates.are_paused(call, instance):
            restorers += AT_START
        for contribute in restorers:
            response.extend(_part_of(contribute, call, start, shown))
    for contribute in contributors:
        for step in event.steps:
            response.extend(_part_of(contribute, call, step, shown))
    _part_of(lambda *_: shown.close(response.tokens), call, event, shown)
    return response


def _part_of(contribute: Contributor, call: Call, event: Event, shown: Ledger) -> Response:
    """Runs one contributor, whose answer is given even if it cannot be recorded."""
    part, said = Response(), Response()
    try:
        with call.step():
            contribute(call, event, shown, part)
            said = part
    except Exception as error:  # noqa: BLE001 - a contributor's boundary
        if not isinstance(error, InputError):
            _log.error("%s failed: %s", event.name, describe(error))
            call.has_failed = True
    return said


def _open_session(call: Call, event: Event, shown: Ledger, _: Response) -> None:
    if event.source in ("compact", "clear"):
        shown.start_afresh()
    shown.note_session()


def _close_session(_call: Call, _event: Event, shown: Ledger, _response: Response) -> None:
    shown.note_session()


def _keep_house(call: Call, *_: object) -> None:
    def work(job: Call) -> None:
        gates.end_expired(job)
        ledger.expire(job)

    call.in_background("housekeeping", work)


def _catch_up(call: Call, event: Event, *_: object) -> None:
    capture.catch_up(call, event.transcript_path, then=suggestions.learn)


def _hand_over(call: Call, event: Event, *_: object) -> None:
    transcript = event.agent_transcript_path or event.transcript_path
    dialect = dialect_of(call.caller.variables)
    is_late = dialect is not None and dialect.writes_late
    capture.hand_over(call, transcript, then=suggestions.learn, is_late=is_late)


@functools.cache
def _load_libraries() -> None:
    instructions.load()
    decoder.load()
    redaction.load()


def _warm_up(call: Call, *_: object) -> None:
    def load(job: Call) -> None:
        with job.core.scheduler.giving_way():
            _load_libraries()

    if not _load_libraries.cache_info().currsize:
        call.in_background("libraries", load)
    call.in_background(f"vectors-left {call.instance}", embed.resume)
    if call.settings.hints:
        hints.warm_up(call)


def _tell_news(call: Call, event: Event, _shown: Ledger, response: Response) -> None:
    """Tells the user, once, what waits for them, unless nobody would see the notice."""
    dialect = dialect_of(call.caller.variables)
    if not (call.caller.is_scripted or (dialect and not dialect.shows_notices)):
        news = [*notices.news(call), *pending.news(call)]
        if event.name == "SessionStart":
            news += [*project_splits.news(call), *quotations.news(call)]
        response.notices += [f"Margent: {line}" for line in news]


def _tell_of_bad_settings(call: Call, _event: Event, _shown: Ledger, response: Response) -> None:
    if problems := call.core.settings.load().problems:
        more = f" ({len(problems) - 1} more: `margent config list`)" if problems[1:] else ""
        response.notices.append(
            f"Margent: {problems[0]}{more}. Until that is mended, the last good settings hold."
        )


def _end_batch(_call: Call, _event: Event, shown: Ledger, _response: Response) -> None:
    shown.end_batch()


def _rescan_edited(call: Call, event: Event, *_: object) -> None:
    for made in event.tool_calls or [ToolCall(event.tool_name, event.tool_input)]:
        is_edit = made.tool_name in EDITING_TOOLS and isinstance(made.tool_input, dict)
        if is_edit and isinstance(file := made.tool_input.get("file_path"), str):
            scan.on_edit(call, file)


def _touch_file(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    is_edit = event.tool_name in EDITING_TOOLS
    if not (event.file and (is_edit or event.tool_name == "Read")):
        return
    for touch in file_rules.touched_by(call, event, shown):
        if is_edit and event.name == "PreToolUse":
            texts = functools.partial(edits.before_and_after, event, touch.file.path)
            file_rules.check_edit(call, shown, touch, texts, response)
        else:
            file_rules.inform(call, shown, [touch], response)


# These run first, say nothing, and go on in a pause.
_BOOKKEEPERS: Mapping[str, Sequence[Contributor]] = {
    "SessionStart": [
        _open_session,
        _keep_house,
        _catch_up,
        redaction_pass.resume,
        scan.on_session_start,
        refresh.on_session_start,
        rule_files_refresh.on_session_start,
        project_splits.on_session_start,
        runs.on_session_start,
        automatic.soon,
    ],
    "PreToolUse": [command_log.note_start],
    "PostToolUse": [use_counter.count, command_log.record, _rescan_edited],
    "PostToolUseFailure": [use_counter.count, command_log.record],
    "PostToolBatch": [_end_batch, use_counter.count, command_log.record, _rescan_edited],
    "Stop": [_hand_over, feeds.in_background, automatic.between_turns],
    "SubagentStop": [_hand_over],
    "PreCompact": [compaction.save, _hand_over],
    "SessionEnd": [_close_session, _hand_over, automatic.soon],
}
# These go on in a pause too. The guard has a switch of its own.
_GUARDS: Mapping[str, Sequence[Contributor]] = {
    "SessionStart": [_tell_of_bad_settings],
    "PreToolUse": [guard.before_tool],
    "PostToolUse": [guard_approvals.note_answer],
}
# What the agent reads first. `why --start` rehearses these, so they write only to the ledger.
AT_START: Sequence[Contributor] = [
    compaction.restore,
    brief.give,
    quotations.give,
    pitfalls.brief,
    absence.after_absence,
    last_conversation.give,
    cli_note.give,
]
_CONTRIBUTORS: Mapping[str, Sequence[Contributor]] = {
    "SessionStart": [*AT_START, _tell_news, _warm_up],
    "SubagentStart": [brief.give, pitfalls.brief, cli_note.give],
    "UserPromptSubmit": [pointers.give, prompts.answer, prompts.nudge, prompts.tell, _tell_news],
    "PreToolUse": [_touch_file, shell_rules.give, absence.after_absence],
    "PostToolUseFailure": [pitfalls.after_failure],
    "PostToolUse": [_touch_file, shell_rules.give, pitfalls.after_failure, absence.after_absence],
}
