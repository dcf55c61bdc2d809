"""What a new session is told of the last conversation in its checkout and branch."""

import os

from margent_daemon.hook_events import ledger
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.hook_events.use_counter import is_recorded
from margent_daemon.projects import git
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import exchanges, latest, open_todos, outline
from margent_daemon.sources.conversations.recent import SHORT_ID
from margent_daemon.store.database import Db
from margent_daemon.text.clock import HOUR, for_reading, timestamp
from margent_daemon.text.layout import gist

_SESSIONS_READ = 100
_RUNNING_SECONDS = HOUR  # a host that is killed reports no end
_BRANCH_CHARS = 40
_REQUEST_CHARS = 110
_OUTCOME_CHARS = 170
_FILES_CHARS = 90
_TODOS_CHARS = 100


def give(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    """Quotes it at a fresh start. After `/clear` the user has asked for an empty context."""
    if event.source not in (None, "startup") or not (db := history_for(call, event)):
        return
    if not (session := find(call, db, event.session_id)):
        return
    key = f"last:{session.id}"
    if shown.has_shown(key) or shown.has_shown(f"reorient:{session.project}"):
        return
    if text := _written(call, db, session):
        reason = f"the last conversation here, {session.id[:SHORT_ID]}"
        shown.record([Entry(key, text, reason, call.instance)])
        response.context.append(text)


def history_for(call: Call, event: Event) -> Db | None:
    """Returns the store of conversations, if this session may be told of them."""
    is_wanted = call.settings.learning and not (event.agent_id or call.caller.is_scripted)
    return call.read(call.instance) if is_wanted and is_recorded(call) else None


def find(call: Call, db: Db, without: str, *, any_branch: bool = False) -> latest.Session | None:
    """Finds the last conversation that a person held in the caller's checkout and branch."""
    root = call.checkout.root
    branch = None if any_branch else git.branch_at(root)
    condition = (
        "project = ? AND id != ? AND NOT is_scripted"
        " AND (?3 IS NULL OR branch IS NULL OR branch = ?3)"
    )
    values = (call.checkout.project.id, without, branch)
    for session in latest.sessions(db, condition, values, _SESSIONS_READ):
        if _was_held_here(call, session) and not outline.is_empty(db, session.n):
            return session
    return None


def may_be_running(call: Call, session: latest.Session) -> bool:
    since = timestamp(call.core.clock() - _RUNNING_SECONDS)
    return ledger.is_open(call.registry(), session.id, since)


def described(session: latest.Session, at: str) -> str:
    """Names a conversation by its time, its branch and the id that `chat` verbs take."""
    branch = gist(session.branch or "", _BRANCH_CHARS)
    marks = [for_reading(at), branch, f"session {gist(session.id[:SHORT_ID], SHORT_ID)}"]
    return ", ".join(filter(None, marks))


def quoted(label: str, text: str, limit: int) -> list[str]:
    return [f'- {label}: "{gist(text, limit)}"'] if text else []


def ending(outcome: outline.Outcome, limit: int, *, is_running: bool) -> list[str]:
    """Words an outcome, which is no end while its conversation may be running."""
    told = outcome.told
    if is_running:
        return quoted("Last report so far", told, limit)
    if not outcome.is_interrupted:
        return quoted("Ended", told, limit)
    return quoted("Interrupted after", told, limit) or ["- Interrupted before any report"]


def listed(label: str, items: list[str], room: int) -> list[str]:
    """Lists the first items that fit on one line, and counts the rest."""
    kept = [gist(item, room) for item in items[:1]]
    for item in items[1:]:
        if len("; ".join([*kept, item])) > room:
            break
        kept.append(gist(item, room))
    more = f" and {len(items) - len(kept):,} more" if len(items) > len(kept) else ""
    return [f"- {label}: {'; '.join(kept)}{more}"] if kept else []


def _was_held_here(call: Call, session: latest.Session) -> bool:
    folder = os.path.realpath(session.folder or os.sep)
    if call.checkout.relative(folder) is None:
        return False
    repository = git.find(folder, call.home)  # a worktree may lie inside its checkout
    return not repository or repository.root == call.checkout.root


def _written(call: Call, db: Db, session: latest.Session) -> str:
    """Words the note, or nothing if no more is known than what was asked."""
    is_running = may_be_running(call, session)
    which = "a conversation that may still be running" if is_running else "the last conversation"
    first, last = outline.first_request(db, session.n), exchanges.last_of(db, session)
    opening = first.text if first else ""
    closing = last.request if last and last.request != opening else ""
    outcome = outline.outcome(db, session.n, last.span if last else outline.WHOLE)
    asked = [
        f"Margent quotes {which} here, as background ({described(session, session.ended)}):",
        *quoted("Asked", opening, _REQUEST_CHARS),
        *quoted("Asked last", closing, _REQUEST_CHARS * 2 // 3),
    ]
    done = [
        *ending(outcome, _OUTCOME_CHARS, is_running=is_running),
        *listed("Changed", exchanges.changed_files(db, session), _FILES_CHARS),
        *listed("Open todos", open_todos.of_session(db, session.n), _TODOS_CHARS),
    ]
    return "\n".join([*asked, *done]) if done else ""
