"""The passage of an earlier conversation that a prompt points back at."""

from margent_daemon.hook_events import last_conversation, ledger, prompts
from margent_daemon.hook_events.last_conversation import described, ending, listed, quoted
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import exchanges, open_todos, outline, periods
from margent_daemon.sources.conversations.exchanges import Exchange, Scope
from margent_daemon.sources.conversations.recent import SHORT_ID
from margent_daemon.store.database import Db
from margent_daemon.text.back_references import Reference, errors_in, reference_in

_QUOTE_CHARS = 220
_LIST_CHARS = 200


def give(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    """Quotes the passage. It must run before the ledger notes this prompt."""
    text = prompts.spoken(event.prompt)
    reference, errors = reference_in(text), errors_in(text)
    if (reference is None and not errors) or not (db := last_conversation.history_for(call, event)):
        return
    scope = Scope(call.checkout.project.id, event.session_id)
    met = (exchanges.with_error(db, scope, line) for line in errors)
    if found := next(filter(None, met), None):
        which, reason = "where this error came up before", "has an error that came up in"
    elif reference is not None and (found := _meant(call, db, scope, reference)):
        which, reason = "what this prompt may refer to", "points back at"
    else:
        return
    key = f"passage:{found.session.id}:{found.at}"
    if not shown.has_shown(key):
        text = _written(call, db, found, which)
        reason = f"the prompt {reason} conversation {found.session.id[:SHORT_ID]}"
        shown.record([Entry(key, text, reason, call.instance)])
        response.context.append(text)


def _meant(call: Call, db: Db, scope: Scope, reference: Reference) -> Exchange | None:
    if _may_mean_this_session(call, db, scope.asker, reference):
        return None
    if dated := periods.mentioned(reference.when, call.core.clock()):
        scope = scope._replace(period=dated.periods[0].stamps)
    if reference.topic:
        return exchanges.about(db, scope, reference.topic, is_talk=reference.is_talk)
    session = last_conversation.find(call, db, scope.asker)
    session = session or last_conversation.find(call, db, scope.asker, any_branch=True)
    if not (session and (dated or reference.means_latest)):
        return None
    start, end = scope.period
    return exchanges.last_of(db, session) if start <= session.ended < end else None


def _may_mean_this_session(call: Call, db: Db, session: str, reference: Reference) -> bool:
    """Without a date, only a topic that this session is known to lack lies outside it."""
    if reference.when and not reference.when.endswith("last time"):
        return False
    if _is_stored(db, session):
        return not reference.topic
    return ledger.has_prompted(call.registry(), session)


def _is_stored(db: Db, session: str) -> bool:
    query = (
        "SELECT 1 FROM chat_messages WHERE kind IN ('assistant', 'tool_call')"
        " AND session = (SELECT n FROM chat_sessions WHERE id = ?) LIMIT 1"
    )
    return bool(db.execute(query, (session,)).get)


def _written(call: Call, db: Db, found: Exchange, which: str) -> str:
    session, is_last = found.session, found.span[1] == outline.WHOLE[1]
    is_running = is_last and last_conversation.may_be_running(call, session)
    state = ", which may still be running" if is_running else ""
    lines = [
        f"Margent quotes {which}, as background ({described(session, found.at)}{state}):",
        *quoted("Asked", found.request, _QUOTE_CHARS),
        *quoted("Said", found.quotation, _QUOTE_CHARS),
        *listed("Printed by", [found.command] if found.command else [], _LIST_CHARS),
        *ending(outline.outcome(db, session.n, found.span), _QUOTE_CHARS, is_running=is_running),
        *listed("Changed", exchanges.changed_files(db, session, found.span), _LIST_CHARS),
        *listed("Open todos", open_todos.of_session(db, session.n) if is_last else [], _LIST_CHARS),
    ]
    return "\n".join(lines)
