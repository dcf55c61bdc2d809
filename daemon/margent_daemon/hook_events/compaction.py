"""Keeping the place: saved before a compaction, and given once after it."""

import functools
import os

from margent_daemon.hook_events.entries import LABEL
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.hook_events.use_counter import is_recorded
from margent_daemon.indexing import workers
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import opencode_store, session_state
from margent_daemon.sources.conversations.place import Place, place_after, telling_messages
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.text.budget import SAFE_CHARS_PER_TOKEN, Budget, in_turns
from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.layout import cost, gist, printable
from margent_daemon.text.redaction import redact

_HEADER = f"{LABEL}, saved before compaction:"
_INSTRUCTIONS = "The user's latest instructions, word for word, oldest first:"
_GOAL_SHARE = 0.2
_LISTS_SHARE = 0.3  # kept from the instructions
_SHORTEST_QUOTE = 60
_ITEM_CHARS = 160
_FRESH_SECONDS = DAY  # after that, it is of some earlier compaction
_READ_HERE_BYTES = 2_000_000  # less is read sooner than a worker starts
_CUT = " […] "


def save(call: Call, event: Event, *_: object) -> None:
    """Saves where the session stands, from its transcript, since the store may lag."""
    if event.agent_id or not (event.transcript_path and call.settings.place_budget_tokens):
        return
    path = call.path(event.transcript_path)
    if not ((os.path.isfile(path) or opencode_store.is_session(path)) and is_recorded(call)):
        return
    call.bookkeeping(functools.partial(_store, event, _messages_in(path)))


def _store(event: Event, messages: list[Message], call: Call) -> None:
    project = call.claim()
    db = call.write(call.instance, durable=False)
    if session_state.is_forgotten(db, event.session_id):
        return
    place = place_after(session_state.without_erased(db, messages))
    if typed := (event.custom_instructions or "").strip():
        place.instructions.append(redact(f"/compact {typed}"))
    place.files = [redact(call.checkout.relative(call.path(file)) or file) for file in place.files]
    session_state.save_place(db, event.session_id, project.id, call.now(), place)


def restore(call: Call, event: Event, shown: Ledger, response: Response) -> None:
    db = call.read(call.instance) if event.source == "compact" and not event.agent_id else None
    if not (saved := db and session_state.saved_place(db, event.session_id)):
        return
    at, saving, place = saved
    key = f"place:{saving}"
    if at < timestamp(call.core.clock() - _FRESH_SECONDS):
        return
    text = written(place, call.settings.place_budget_tokens * SAFE_CHARS_PER_TOKEN)
    if text and not shown.has_shown_lately(key, _FRESH_SECONDS):
        shown.record([Entry(key, text, "the place before compaction", call.instance)])
        response.context.append(text)


def written(place: Place, budget: int) -> str:
    """Writes a saved place within `budget` characters. Empty if nothing fits."""
    room = budget - cost(_HEADER)
    lists = {
        "Open todos:": [gist(todo, _ITEM_CHARS) for todo in place.todos],
        "Files in hand:": [gist(file, _ITEM_CHARS) for file in place.files],
    }
    reserved = _cost_of(in_turns(lists, int(room * _LISTS_SHARE)))
    goal_room = int(room * _GOAL_SHARE) if place.instructions else room - reserved
    lines = _quotations("Goal:", ([place.goal] if place.goal else []), goal_room)
    lines += _quotations(_INSTRUCTIONS, place.instructions, room - reserved - _cost_of(lines))
    lines += in_turns(lists, room - _cost_of(lines))
    return "\n".join([_HEADER, *lines]) if lines else ""


def _messages_in(path: str) -> list[Message]:
    if opencode_store.is_session(path) or os.path.getsize(path) <= _READ_HERE_BYTES:
        return telling_messages(path)
    return [message for found in workers.mapped(telling_messages, [path]) for message in found]


def _quotations(heading: str, texts: list[str], room: int) -> list[str]:
    """Quotes the last texts that fit. One that is too long is cut to half of what is left."""
    budget = Budget(room)
    budget.spend(heading)
    kept: list[str] = []
    for left, text in reversed(list(enumerate(texts))):
        # Indented, so that a quoted line cannot pose as a heading.
        line = "- " + printable(text).replace("\n", "\n  ")
        if not budget.take(line):
            if (share := budget.left // 2 if left else budget.left - 1) < _SHORTEST_QUOTE:
                break
            budget.spend(line := _ends_of(line, share))
        kept.insert(0, line)
    return [heading, *kept] if kept else []


def _ends_of(text: str, room: int) -> str:
    """Keeps a text's start and end, where a request stands around what was pasted."""
    half = (room - len(_CUT)) // 2
    while cost(cut := text[:half] + _CUT + text[-half:]) > room:
        half = half * 3 // 4
    return cut


def _cost_of(lines: list[str]) -> int:
    return sum(cost(line) + 1 for line in lines)
