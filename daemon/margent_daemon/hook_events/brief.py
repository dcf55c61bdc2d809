"""What a session is told at its start: rules, lessons, preferences and open todos.

The brief is always compiled as for a new session, and what the reader already has is then left
out. So a resumed session gets what has changed, and not the next 400 tokens.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from margent_daemon.hook_events.entries import LABEL, entry_for
from margent_daemon.hook_events.hosts.loaded_files import HostFiles
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory import index, notes
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.store.records import Record
from margent_daemon.text.budget import SAFE_CHARS_PER_TOKEN, Budget, turns
from margent_daemon.text.layout import cost, counted, gist
from margent_daemon.text.redaction import redact

_HEADER = f"{LABEL} for this session:"
_SMALLEST_SHARE = 200  # characters for one entry, however many compete
_LARGEST_SHARE = 600
_TODO_CHARS = 120
_MOST_TODOS = 5


class _Group(NamedTuple):
    noun: str
    plural: str
    turns: int  # when not all fits, the groups take turns, this many entries at a time
    writers: Sequence[Callable[[int], Entry]]  # strongest first; each is given its room
    total: int


def give(call: Call, event: Event, ledger: Ledger, response: Response) -> None:
    standing = _standing(call)
    rules = [found for found in standing if found.record.body.kind == "rule"]
    taught = [found for found in standing if found.record.body.kind != "rule"]
    groups = [_memories(call, "rule", "rules", rules)]
    if not event.agent_id:
        groups += [_memories(call, "lesson or preference", "lessons and preferences", taught)]
        groups += [_todos(call)]
    chosen = _fitted(groups, call.settings.brief_budget_tokens * SAFE_CHARS_PER_TOKEN)
    if news := [entry for own in chosen for entry in own if not ledger.has_shown(entry.key)]:
        ledger.record(news)
        lines = [_HEADER, *(entry.text for entry in news), _footer(groups, chosen)]
        response.context.append("\n".join(filter(None, lines)))


def _standing(call: Call) -> list[Stored]:
    """Returns the brief's memories by weight, then unimported, local and new ones first."""
    here, host = call.checkout.project.id, HostFiles(call)
    found = [
        Found(name, record) for name, db in memory_stores(call) for record in index.standing(db)
    ]

    def strength(each: Stored) -> tuple[float, bool, bool, str, int]:
        record, body = each.record, each.record.body
        return body.weight, not body.imported, record.project == here, record.updated, record.n

    def is_wanted(each: Stored) -> bool:
        """A rule file and a lesson speak for their own project only."""
        record = each.record
        if record.body.imported:
            return record.project == here and not host.loads(each)
        return record.body.kind != "lesson" or record.project in (here, None)

    return sorted(filter(is_wanted, found), key=strength, reverse=True)


def _memories(call: Call, noun: str, plural: str, ranked: list[Stored]) -> _Group:
    writers = [functools.partial(_memory_entry, call, found) for found in ranked]
    return _Group(noun, plural, 2, writers, len(ranked))


def _memory_entry(call: Call, found: Stored, room: int) -> Entry:
    body = found.record.body
    return entry_for(call, found, f"standing {body.kind}, weight {body.weight:g}", room)


def _todos(call: Call) -> _Group:
    """Returns the open todos for the brief, this project's and the newest first."""
    here = call.checkout.project.id
    todos = sorted(notes.stored(call, notes.TODOS), key=lambda todo: todo.project != here)
    writers = [functools.partial(_todo_entry, call, todo) for todo in todos[:_MOST_TODOS]]
    return _Group("todo", "todos", 1, writers, len(todos))


def _todo_entry(call: Call, todo: Record[notes.NoteBody], room: int) -> Entry:
    elsewhere = todo.project != call.checkout.project.id and call.project_name(todo.project)
    place = f", in {gist(elsewhere, _TODO_CHARS)}" if elsewhere else ""
    line = (
        f"- [open todo] {gist(redact(todo.body.text), min(room, _TODO_CHARS))} ({todo.id}{place})"
    )
    return Entry(todo.revision, line, "open todo", call.instance, todo.id)


def _fitted(groups: list[_Group], room: int) -> list[list[Entry]]:
    """Chooses each group's entries. A group ends at its first entry that does not fit."""
    chosen: list[list[Entry]] = [[] for _ in groups]
    budget = Budget(room - len(_HEADER))
    budget.spend(_footer(groups, chosen))
    order = list(turns([len(g.writers) for g in groups], [g.turns for g in groups]))
    for at, (which, rank) in enumerate(order):
        if rank == len(chosen[which]):
            share = min(max(budget.left // (len(order) - at), _SMALLEST_SHARE), _LARGEST_SHARE)
            if budget.take((entry := _written(groups[which].writers[rank], share)).text):
                chosen[which].append(entry)
    return chosen


def _written(write: Callable[[int], Entry], share: int) -> Entry:
    """Writes an entry within its share, which holds fewer characters of a wide script."""
    entry = write(share)
    price = cost(entry.text)
    return entry if price <= share else write(share * len(entry.text) // price)


def _footer(groups: list[_Group], chosen: list[list[Entry]]) -> str:
    left_out = [
        counted(group.total - len(own), group.noun, group.plural)
        for group, own in zip(groups, chosen, strict=True)
        if group.total > len(own)
    ]
    return f"(left out: {', '.join(left_out)})" if left_out else ""
