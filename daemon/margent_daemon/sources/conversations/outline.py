"""What a stored conversation asked for and how it ended. Quick enough for a session's start."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.sources.conversations import prose
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.store.database import Db
from margent_daemon.text import lazy_regex
from margent_daemon.text.layout import cost, gist

WHOLE = (0, 2**62)  # a span of message numbers

_PROMPTS_READ = 20
_MESSAGES_READ = 400
_REQUEST_CHARS = 200
_OUTCOME_CHARS = 220
_ENOUGH_CHARS = 70
_PLAN_PROMPT = "Implement the following plan:"
_INTERRUPTED = "[Request interrupted"

_SMALL_TALK = lazy_regex.regex(
    r"(?:(?:warm ?up|hi|hello|hey|there|claude|codex|gemini|good (?:morning|afternoon|evening)"
    r"|test|ping|thanks|thank you|ok|okay|yes|no|please|continue|go on|go ahead|exit|quit|clear"
    r"|are you there|how are you)\b\W*)*",
    re.IGNORECASE,
)
_PLAN_LABEL = lazy_regex.regex(r"^(?:\w+ )?plan(?:: | [-—–] |$)", re.IGNORECASE)
_STATUS = lazy_regex.regex(r"^(?:all )?(?:done|clean|good|set|perfect|great)\b\W*", re.IGNORECASE)


class Said(NamedTuple):
    """A message, or a quotation from it."""

    uuid: str
    at: str
    kind: str
    text: str


class Outcome(NamedTuple):
    """How a conversation ended."""

    report: Said | None  # the telling part of the last report
    is_interrupted: bool  # the last turn was cut off, so any report is of an earlier one

    @property
    def text(self) -> str:
        told = self.report.text if self.report else ""
        if not self.is_interrupted:
            return told
        return f"Interrupted. Before that: {told}" if told else "Interrupted before any report."


def first_request(db: Db, session: int) -> Said | None:
    """Returns the first real request, on one line. A plan is given by its title."""
    rows = db.execute(
        "SELECT uuid, at, tool, substr(text, 1, ?) FROM chat_messages WHERE session = ?"
        " AND kind = 'human' AND agent IS NULL ORDER BY n LIMIT ?",
        (prose.READ_CHARS, session, _PROMPTS_READ),
    ).fetchall()
    for uuid, at, tool, text in rows:
        if request := request_in(text, tool):
            return Said(uuid, at, "human", request)
    return None


def request_in(text: str, tool: str | None = None) -> str:
    """Returns what a prompt asks for, or nothing for a greeting or a bare command."""
    if tool == replies.PLAN or text.startswith(_PLAN_PROMPT):
        return plan_title(text)
    asked = gist(" ".join(prose.sentences(text)), _REQUEST_CHARS)
    return "" if text.strip() == tool or _SMALL_TALK.fullmatch(asked) else asked


def plan_title(plan: str) -> str:
    """Returns a plan's first heading, or else its first line."""
    titles = (prose.plain(x.lstrip("# ")) for x in prose.lines(plan.removeprefix(_PLAN_PROMPT)))
    return gist(next(filter(None, (_PLAN_LABEL.sub("", x) for x in titles)), ""), _REQUEST_CHARS)


def is_empty(db: Db, session: int) -> bool:
    """Tells whether nothing was asked or done: a warm-up, a greeting, or only `/clear`."""
    query = "SELECT 1 FROM chat_files WHERE session = ? AND is_change LIMIT 1"
    return not (first_request(db, session) or db.execute(query, (session,)).get)


def outcome(db: Db, session: int, span: tuple[int, int] = WHOLE) -> Outcome:
    """Returns the telling sentences of the last report, and whether work was cut off after it."""
    rows = db.execute(
        "SELECT uuid, at, kind, substr(text, 1, ?) FROM chat_messages WHERE session = ?"
        " AND agent IS NULL AND kind IN ('assistant', 'tool_call', 'system')"
        " AND n BETWEEN ? AND ? ORDER BY n DESC LIMIT ?",
        (prose.READ_CHARS, session, *span, _MESSAGES_READ),
    ).fetchall()
    said = [s for s in itertools.starmap(Said, rows) if s.kind != "system" or _is_stop(s)]
    return Outcome(next(_reports(said), None), bool(said) and said[0].kind != "assistant")


def _is_stop(said: Said) -> bool:
    return said.text.startswith(_INTERRUPTED)


def _reports(latest_first: list[Said]) -> Iterator[Said]:
    for said in latest_first:
        if said.kind == "assistant" and (told := _telling_part(said.text)):
            yield said._replace(text=told)


def _telling_part(report: str) -> str:
    told = ""
    for sentence in prose.sentences(report):
        if not (prose.is_narration(sentence) or sentence.endswith((":", "?"))):
            told = f"{told} {_STATUS.sub('', sentence)}".strip()
        if cost(told) >= _ENOUGH_CHARS:
            break
    return gist(told, _OUTCOME_CHARS)
