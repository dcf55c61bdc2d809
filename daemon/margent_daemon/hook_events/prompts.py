"""What a prompt gets: the rules of the files that it names, a few hints, and maybe a nudge."""

import itertools
import math
import os
import re
from typing import NamedTuple

from margent_daemon.hook_events import cli_note, file_rules
from margent_daemon.hook_events.entries import LABEL, entry_for
from margent_daemon.hook_events.hosts.loaded_files import HostFiles
from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.experience import instructions
from margent_daemon.sources.memory import view
from margent_daemon.sources.memory.query.hints import MOST_HINTS, Weighed, weigh
from margent_daemon.store.records import id_for
from margent_daemon.text.budget import Budget
from margent_daemon.text.clock import HOUR
from margent_daemon.text.words import unspaced_length
from margent_daemon.workflow.test_alerts import runs
from margent_protocol.operations import hooks as ops

_HEADER = f"{LABEL}:"
_FEWEST_WORDS = 3
_FEWEST_UNSPACED_CHARS = 6
_READ_CHARS = 2_000  # at each end: what is asked comes before or after what is pasted
_MOST_FILES = 5
_MOST_FILE_GUESSES = 20

_NUDGE_KEY = "nudge"
_NUDGE_REST_SECONDS = HOUR
_NUDGE = (
    "Margent: if the user means this to hold in later sessions too, record it with {},"
    " as a rule, preference, lesson or fact. Nothing has been stored."
)

_NOT_FROM_A_PERSON = re.compile(
    r"\s*(?:/[\w:.-]+(?:\s|$)"
    r"|<(?:task-notification|system-reminder|command-|local-command|bash-|teammate-message))"
)
_PATH_LIKE = re.compile(r"[\w~./\[\]()+@$-]+", re.ASCII)
_FILE_NAME = re.compile(r".*(?:/.|\w\.[A-Za-z]\w{0,9}$)|\.\w|[A-Z]\w+file$")
_WOULD_BE_FILE = re.compile(r".*/.*\w\.[A-Za-z]\w{0,9}")


class _Hint(NamedTuple):
    found: view.Stored
    reason: str


def answer(call: Call, event: Event, ledger: Ledger, response: Response) -> None:
    text = spoken(event.prompt)
    touches = files_touched(call, text)
    hints = _hints(call, text, HostFiles(call))
    ledger.end_batch()
    file_rules.inform(call, ledger, touches, response)
    fitting = _fitting(
        call, [hint for hint in hints if not ledger.has_shown(hint.found.record.revision)]
    )
    if entries := [entry for _, entry in fitting]:
        ledger.record(entries)
        response.context.append("\n".join([_HEADER, *(entry.text for entry in entries)]))


def nudge(call: Call, event: Event, ledger: Ledger, response: Response) -> None:
    if not call.settings.nudges or _NOT_FROM_A_PERSON.match(event.prompt):
        return
    teaching = instructions.teaching_in(event.prompt)
    if teaching and not ledger.has_shown_lately(_NUDGE_KEY, _NUDGE_REST_SECONDS):
        reason = f"suggests recording {teaching}"
        text = _NUDGE.format(cli_note.way_to_add(call))
        ledger.record([Entry(_NUDGE_KEY, text, reason, call.instance)])
        response.context.append(text)


def hint(op: ops.Hint, call: Call) -> Reply[ops.Hints]:
    fitting = _fitting(call, _hints(call, spoken(op.text)))
    hints = [view.shown(call, found) for found, _ in fitting]
    text = "\n".join(entry.text for _, entry in fitting)
    return Reply(ops.Hints(hints), text or "No hints.", status=int(not hints))


def spoken(prompt: str) -> str:
    """What a person may have meant for the agent: nothing, for a command or a notification."""
    if _NOT_FROM_A_PERSON.match(prompt):
        return ""
    if len(prompt) > 2 * _READ_CHARS:
        prompt = f"{prompt[:_READ_CHARS]}\n{prompt[-_READ_CHARS:]}"
    return instructions.PASTE_MARKS.sub(" ", prompt).strip()


def files_touched(call: Call, text: str) -> list[file_rules.Touch]:
    return file_rules.touching(call, _files_named(call, text))


def objection_to_hints(call: Call, text: str) -> str | None:
    if not call.settings.hints:
        return "the setting `hints` is off"
    if not (len(text.split()) >= _FEWEST_WORDS or unspaced_length(text) >= _FEWEST_UNSPACED_CHARS):
        return f"it is a command, a notification or under {_FEWEST_WORDS} words"
    return None


def score_of(weighed: Weighed) -> str:
    """Words a hint's score, rounded down so that a miss never reads as 1."""
    return f"scores {math.floor(100 * weighed.score) / 100:.2f}"


def _hints(call: Call, text: str, host: HostFiles | None = None) -> list[_Hint]:
    """Chooses a prompt's hints, passing over those that the host has already."""
    if objection_to_hints(call, text):
        return []
    strong = [weighed for weighed in weigh(call, text) if weighed.is_apt]
    hints = (_Hint(w.load(), f"matches the prompt, {score_of(w)}") for w in strong)
    wanted = (hint for hint in hints if not (host and host.loads(hint.found)))
    return list(itertools.islice(wanted, MOST_HINTS))


def _fitting(call: Call, hints: list[_Hint]) -> list[tuple[view.Stored, Entry]]:
    budget = Budget(room := call.settings.hint_budget_chars - len(_HEADER))
    written = ((found, entry_for(call, found, reason, room - 1)) for found, reason in hints)
    return [(found, entry) for found, entry in written if budget.take(entry.text)]


def _files_named(call: Call, text: str) -> list[str]:
    """Finds the files that a prompt names: those that exist, or are about to be written."""
    words = (word.lstrip("@(").rstrip(".)") for word in _PATH_LIKE.findall(text))
    guesses = [word for word in dict.fromkeys(words) if len(word) < 300 and _FILE_NAME.match(word)]
    files = []
    for word in guesses[:_MOST_FILE_GUESSES]:
        if word.startswith("//"):
            continue  # the rest of a URL
        places = (call.path(word), os.path.join(call.checkout.root, word))
        if existing := next(filter(os.path.isfile, places), None):
            files.append(existing)
        elif _WOULD_BE_FILE.fullmatch(word):
            files.append(places[0] if os.path.isdir(os.path.dirname(places[0])) else places[1])
    return files[:_MOST_FILES]


def tell(call: Call, _event: Event, shown: Ledger, response: Response) -> None:
    if not (news := runs.news(call)):
        return
    runs.mark_told(call, news)
    entry = Entry(id_for(news), news, "test alerts changed", call.instance)
    if not shown.has_shown(entry.key):
        shown.record([entry])
        response.context.append(news)
