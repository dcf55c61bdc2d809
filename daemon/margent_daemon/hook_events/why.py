"""`why`: what a session was told, and what a file or a prompt would get."""

import itertools

from margent_daemon.hook_events import (
    events,
    file_rules,
    gates,
    ledger,
    pointers,
    prompts,
    shell_rules,
)
from margent_daemon.hook_events.file_rules import Touch
from margent_daemon.hook_events.hosts import loaded_files
from margent_daemon.hook_events.ledger import Entry, Rehearsal, Row
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.experience import pitfall_verbs
from margent_daemon.sources.memory import index, notes, secrets
from margent_daemon.sources.memory.query import candidates, hints
from margent_daemon.text.clock import for_reading
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import columns, counted, gist, one_line, tokens_in
from margent_daemon.text.redaction import redact
from margent_protocol.errors import InputError
from margent_protocol.operations import hooks as ops

_TITLE_CHARS = 50
_SHORT_ID_CHARS = 8
_MOST_MISSES = 10
_NEAR_SCORE = 0.5  # half of what a hint takes


def explain(op: ops.Why, call: Call) -> Reply[ops.Account]:
    asked = (op.session, op.path, op.prompt, op.command, op.start or None)
    if sum(given is not None for given in asked) > 1:
        raise InputError("give only one of a session, --path, --command, --prompt and --start")
    if op.path is None and op.prompt is None and op.command is None and not op.start:
        return _of_session(call, op.session, op.limit)
    if gates.are_paused(call, call.instance):
        text = "Nothing would be injected: the hooks are paused until `margent gates on`."
        return Reply(ops.Account(), text, status=1)
    if op.start:
        return _of_start(call)
    if op.command is not None:
        return _of_command(call, op.command)
    return _of_path(call, op.path) if op.path is not None else _of_prompt(call, op.prompt or "")


def _of_session(call: Call, typed: str | None, limit: int) -> Reply[ops.Account]:
    session = _session_starting(call, typed) if typed else ledger.latest_session(call)
    if session is None:
        text = f"No session has called the hooks in {call.checkout.project.name} lately."
        return Reply(ops.Account(), text, status=1)
    rows = ledger.rows_of(call, session)
    tokens = sum(row.tokens + row.heading_tokens for row in rows)
    injections = [as_given(call, row) for row in rows[max(len(rows) - limit, 0) :]]
    lines = [f"Session {one_line(session)}: {_total(len(rows), tokens)}."]
    table = iter(_table(injections))
    for heading, own in itertools.groupby(injections, _occasion):
        lines += ["", heading, *(next(table) for _ in own)]
    if len(injections) < len(rows):
        lines += ["", f"Showing the last {len(injections):,}. Raise --limit for more."]
    return Reply(ops.Account(session, len(rows), tokens, injections), "\n".join(lines))


def _session_starting(call: Call, typed: str) -> str:
    missing = f"no recent session in {call.instance} has an id that starts {typed!r}"
    return the_one(typed, ((id_, id_) for id_ in ledger.sessions_starting(call, typed)), missing)


def _of_start(call: Call) -> Reply[ops.Account]:
    event = Event("SessionStart", source="startup")
    rehearsal, response = Rehearsal(call, event), Response()
    for contribute in events.AT_START:
        contribute(call, event, rehearsal, response)
    return _foreseen(call, rehearsal, response, [], shows_text=True)


def _of_path(call: Call, typed: str) -> Reply[ops.Account]:
    rehearsal, response = Rehearsal(call, Event("PostToolUse")), Response()
    touches = file_rules.touching(call, [typed])
    file_rules.inform(call, rehearsal, touches, response)
    return _foreseen(call, rehearsal, response, _missed_rules(touches))


def _of_command(call: Call, line: str) -> Reply[ops.Account]:
    event = Event("PostToolUse", tool_name="Bash", tool_input={"command": line})
    rehearsal, response = Rehearsal(call, event), Response()
    shell_rules.give(call, event, rehearsal, response)
    return _foreseen(call, rehearsal, response, [])


def _of_prompt(call: Call, prompt: str) -> Reply[ops.Account]:
    candidates.with_vectors(call)  # first, since it may commit
    event = Event("UserPromptSubmit", prompt=prompt)
    rehearsal, response = Rehearsal(call, event), Response()
    pointers.give(call, event, rehearsal, response)
    prompts.answer(call, event, rehearsal, response)
    prompts.nudge(call, event, rehearsal, response)
    text = prompts.spoken(prompt)
    if objection := prompts.objection_to_hints(call, text):
        hints, remark = [], f"No hints: {objection}."
    else:
        hints, remark = _missed_hints(call, text), ""
    rules = _missed_rules(prompts.files_touched(call, text))
    return _foreseen(call, rehearsal, response, hints + rules, remark)


def _missed_rules(touches: list[Touch]) -> list[Entry]:
    reason = "matches, but is past rule_budget_chars; it comes at the next touch"
    reasons = [(match, reason) for touch in touches for match in touch.matches]
    reasons += [pair for touch in touches for pair in touch.passed_over.items()]
    found = ((match.load(), why) for match, why in reasons)
    return [Entry(f.record.revision, "", why, f.instance, f.record.id) for f, why in found]


def _missed_hints(call: Call, text: str) -> list[Entry]:
    missed, host = [], loaded_files.HostFiles(call)
    every = hints.weigh(call, text)
    best = [weighed for weighed in every if weighed.is_apt][: hints.MOST_HINTS]
    for weighed in every:
        if weighed.score < _NEAR_SCORE:
            continue
        found, score = weighed.load(), prompts.score_of(weighed)
        if host.loads(found):
            reason = f"{score}, but {loaded_files.REASON}"
        elif weighed in best:
            reason = f"{score}, but is past hint_budget_chars"
        elif weighed.score >= 1:
            reason = f"{score}, but others fit better"
        else:
            reason = f"{score}, under 1; shares {', '.join(weighed.shared_words) or 'no word'}"
        missed.append(Entry(found.record.revision, "", reason, found.instance, found.record.id))
    return missed


def _foreseen(
    call: Call,
    rehearsal: Rehearsal,
    response: Response,
    considered: list[Entry],
    remark: str = "",
    *,
    shows_text: bool = False,
) -> Reply[ops.Account]:
    given = [_as_foreseen(call, entry) for entry in rehearsal.entries]
    others = [*{e.key: e for e in considered if not rehearsal.has_shown(e.key)}.values()]
    missed = [_as_foreseen(call, entry) for entry in others[:_MOST_MISSES]]
    lines = [f"A new session would get {_total(len(given), response.tokens)}.", *_table(given)]
    lines += [remark] if remark else []
    lines += ["", "Just missed:", *_table(missed)] if missed else []
    lines += [f"  and {len(others) - len(missed):,} more"] if len(others) > len(missed) else []
    context = "\n\n".join(response.context)
    lines += ["", context] if shows_text and context else []
    account = ops.Account(None, len(given), response.tokens, given, missed, context)
    return Reply(account, "\n".join(lines), status=int(not given))


def as_given(call: Call, row: Row) -> ops.Injection:
    return ops.Injection(
        row.record,
        *_named(call, row.instance, row.record),
        row.reason,
        row.tokens,
        at=row.at,
        event=row.event,
        agent=row.agent or None,
        prompt_id=row.prompt_id,
        tool_use_id=row.tool_use_id,
    )


def _as_foreseen(call: Call, entry: Entry) -> ops.Injection:
    kind, title = _named(call, entry.instance, entry.record)
    return ops.Injection(entry.record, kind, title, entry.reason, tokens_in(entry.text))


def _named(call: Call, instance: str, record_id: str | None) -> tuple[str, str]:
    """Returns a record's kind and title as they are now, since the ledger keeps no text."""
    if record_id is None:
        return "notice", "from Margent"
    for _, db in call.stores(instance, call.instance):
        for memory in index.MEMORIES.starting_with(db, record_id, 1):
            return memory.body.kind, secrets.readable(call, memory.body).term
        for todo in notes.TODOS.starting_with(db, record_id, 1):
            return "todo", gist(redact(todo.body.text), _TITLE_CHARS)
    if title := pitfall_verbs.title_of(call, record_id):
        return "pitfall", title
    return "erased", ""


def _total(count: int, tokens: int) -> str:
    return f"{counted(count, 'injection')}, about {tokens:,} tokens" if count else "no injections"


def _occasion(injection: ops.Injection) -> str:
    reader = f", in subagent {one_line(injection.agent)}" if injection.agent else ""
    return f"{for_reading(injection.at or '')}  {injection.event}{reader}"


def _table(injections: list[ops.Injection]) -> list[str]:
    rows = [
        (
            f"  {(each.id or '')[:_SHORT_ID_CHARS]}",
            f"[{each.kind}] {gist(each.title, _TITLE_CHARS)}",
            *([counted(each.tokens, "token")] if each.tokens else []),
            one_line(each.reason),
        )
        for each in injections
    ]
    return columns(rows).splitlines()
