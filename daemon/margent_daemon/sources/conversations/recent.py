"""`recent`: the latest conversations."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.projects import git, registry
from margent_daemon.runtime.call import Call, InstanceStore, Reply
from margent_daemon.sources.conversations import latest, outline
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.clock import for_reading
from margent_daemon.text.layout import columns, gist, one_line
from margent_protocol.operations import continuity as ops

SHORT_ID = 8

_TITLE_CHARS = 100
_MOST_SESSIONS = 100_000


class Held(NamedTuple):
    source: InstanceStore
    session: latest.Session


def recent(op: ops.Recent, call: Call) -> Reply[ops.RecentSessions]:
    # What an agent is told becomes part of this project's conversation.
    is_everywhere = op.all or not (call.caller.is_agent or call.chosen_instance)
    names, without = call.core.stores.names(), calling_session(call)
    found = newest(call, names if is_everywhere else [call.instance], op.n, without)
    sessions = [described(call, held) for held in found]
    rows = [
        (for_reading(s.ended), s.session[:SHORT_ID], f"{_whereabouts(s)}: {s.title}")
        for s in sessions
    ]
    has_others = not is_everywhere and bool({*names} - {call.instance, GLOBAL})
    empty = "No conversations yet. `margent index-chat` reads the hosts' history."
    if has_others:
        empty = f"No conversations in {call.instance} yet."
    text = columns(rows) if rows or not op.n else empty
    if has_others and op.n:
        text += "\n--all lists those of the other instances too."
    return Reply(ops.RecentSessions(sessions), text)


def calling_session(call: Call) -> str | None:
    return call.caller.variables.get("CLAUDE_CODE_SESSION_ID")


def newest(
    call: Call, instances: Iterable[str], n: int, without: str | None, project: str | None = None
) -> list[Held]:
    """Returns the latest sessions, each once: its latest copy, or else its project's own."""
    limit = min(n, _MOST_SESSIONS)
    found = [
        Held(source, session)
        for source in call.stores(*instances)
        for session in latest.held(source.db, limit, without=without, project=project)
    ]
    homes = {project.id: project.instance for project in registry.projects(call.registry())}
    found.sort(key=lambda held: homes.get(held.session.project) != held.source.instance)
    once: dict[str, Held] = {}
    for held in sorted(found, key=lambda held: held.session.ended, reverse=True):
        once.setdefault(held.session.id, held)
    return list(once.values())[:limit]


def described(call: Call, held: Held) -> ops.RecentSession:
    (instance, db), session = held
    return ops.RecentSession(
        session=session.id,
        instance=instance,
        host=session.host,
        projects=[call.project_name(each) or each for each in latest.projects_of(db, session)],
        branch=session.branch,
        worktree=_worktree(session.folder, call.home) if session.folder else None,
        title=gist(outline.title(db, session.n), _TITLE_CHARS),
        started=session.started,
        ended=session.ended,
        messages=session.messages,
    )


def _worktree(folder: str, home: str) -> str | None:
    repository = git.find(folder, home)
    is_linked = repository and not os.path.exists(f"{repository.root}/.git/HEAD")
    # A submodule's `.git` is a file too.
    has_worktrees = repository and os.path.isdir(f"{repository.common}/worktrees")
    return repository.root if repository and is_linked and has_worktrees else None


def _whereabouts(session: ops.RecentSession) -> str:
    worktree = session.worktree and f"worktree {os.path.basename(session.worktree)}"
    marks = ", ".join(filter(None, [session.branch, worktree]))
    first, *others = session.projects
    return one_line(" + ".join([f"{first} ({marks})" if marks else first, *others]))
