"""What a stored conversation asked for and how it ended. Quick enough for a session's start."""

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.sources.conversations import prose
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.store.database import Db
from margent_daemon.text import lazy_regex
from margent_daemon.text.layout import cost, gist

WHOLE = (0, 2**63 - 1)  # a span of message numbers that holds any session
_OPENING_MESSAGES, _CLOSING_MESSAGES = 40, 400
_REPORTS_READ = 5
_SENTENCES_READ = 12
_REQUEST_CHARS, _REPORT_CHARS, _DELIVERY_CHARS = 200, 200, 80
_SHORT_SENTENCE = 70
_FEWEST_WORDS = 4
PLAN_PROMPT = "Implement the following plan:"
_INTERRUPTED = "[Request interrupted"
_HOSTS_PROMPTS = ("Operation stopped by hook", "Unknown skill:", "Unknown slash command")
_INTENT = "Primary Request and Intent"  # the first heading of Claude Code's compaction summary

_SMALL_TALK = lazy_regex.regex(
    r"\W*(?:(?:warm[ -]?up|hi|hello|hey|there|claude|codex|gemini|good (?:morning|evening)"
    r"|test|ping|thanks|thank you|ok|okay|yes|no|please|continue|resume|go on|go ahead|exit|quit"
    r"|clear|are you there|how are you)\b\W*)*",
    re.IGNORECASE,
)
_PLAN_LABEL = lazy_regex.regex(
    r"^(?:(?:implementation )?plan(?: ?: | [-—–] |$)|(?:context|overview|summary|goal):?$)",
    re.IGNORECASE,
)
_PREAMBLE = lazy_regex.regex(
    r"(?:the |all |both )?(?:\w+ ){0,2}(?:(?:is|are) )?(?:now )?"
    r"(?:done|complete|ready|clean|green|set|good|fixed|in place)[.!]?$"
    r"|here(?:'s| is| are) |let me know|(?:summary|changes)\b.{0,20}$",
    re.IGNORECASE,
)
_CHECKS = lazy_regex.regex(
    r"(?:\S+ ){0,4}(?:tests?|lint\w*|checks?|hooks|builds?|typecheck|ci|all|everything)\b.{0,40}"
    r"\b(?:pass(?:es|ed|ing)?|clean(?:ly)?|green|succeed(?:s|ed))\b.{0,60}$",
    re.IGNORECASE,
)
_SETBACK = lazy_regex.regex(
    r"\b(?:not|nothing|never|cannot|but|except|still|(?<!0 )(?<!no )(?<!zero )fail\w*)\b|n['’]t\b",
    re.IGNORECASE,
)
_DELIVERS = lazy_regex.regex(
    r"(?:\S+ ){0,3}(?:committed|pushed|merged|published|released)\b"
    r"|(?:the )?(?:commit|push|pr|pull request)\b.{0,30}\b(?:succe|created|opened|is (?:up|live))",
    re.IGNORECASE,
)
_CONCLUDES = lazy_regex.regex(
    r"^(?:I(?:'ve| have)? (?:also |successfully )?[a-z]{2,}ed|[A-Z][a-z]{2,}ed|Made|Built|Wrote) "
    r"|^(?i:(?:the )?(?:fix|root cause|cause|problem|issue|bug|result|solution|verdict))"
    r"(?::| is| was)|\w`? (?:now|no longer) \w"
)


class Said(NamedTuple):
    """A message, or a quotation from it."""

    uuid: str
    at: str
    kind: str
    text: str
    tool: str | None = None


class Outcome(NamedTuple):
    """How a conversation ended."""

    report: Said | None  # the telling part of the last report on the work itself
    delivery: Said | None  # that the work was then committed, pushed or released
    is_interrupted: bool  # the last turn was cut off, so any report is of an earlier one

    @property
    def told(self) -> str:
        return _joined(said.text for said in (self.report, self.delivery) if said)

    @property
    def text(self) -> str:
        told = self.told
        if not self.is_interrupted:
            return told
        return f"Interrupted. Before that: {told}" if told else "Interrupted before any report."


def title(db: Db, session: int) -> str:
    """Returns the host's title, or else the first request, or else the last report."""
    named: str | None = db.execute("SELECT title FROM chat_sessions WHERE n = ?", (session,)).get
    if named:
        return named
    said = first_request(db, session) or outcome(db, session).report
    return said.text if said else ""


def first_request(db: Db, session: int) -> Said | None:
    """Returns the first real request, on one line. A plan is given by its title."""
    opening = itertools.chain(_messages(db, session, WHOLE, "ASC", _OPENING_MESSAGES), [None])
    for said, following in itertools.pairwise(opening):
        if said and (request := _request(said, following)):
            return said._replace(text=request)
    return None


def request_in(text: str, tool: str | None = None) -> str:
    """Returns what a prompt asks for, or nothing for a greeting or a bare command."""
    if tool == replies.PLAN or text.startswith(PLAN_PROMPT):
        return plan_title(text)
    if text.strip() == tool or text.startswith(_HOSTS_PROMPTS):
        return ""
    lines = [*itertools.islice(prose.lines(text), _SENTENCES_READ)] or [text[: prose.READ_CHARS]]
    asked = gist(" ".join(prose.plain(line.lstrip("# ")) for line in lines), _REQUEST_CHARS)
    return "" if _SMALL_TALK.fullmatch(asked) else asked


def plan_title(plan: str) -> str:
    """Returns a plan's first heading or line that names its subject."""
    titles = (prose.plain(x.lstrip("# ")) for x in prose.lines(plan.removeprefix(PLAN_PROMPT)))
    return gist(next(filter(None, (_PLAN_LABEL.sub("", x) for x in titles)), ""), _REQUEST_CHARS)


def is_empty(db: Db, session: int) -> bool:
    """Tells whether nothing was asked or done: a warm-up, a greeting, or only `/clear`."""
    query = "SELECT 1 FROM chat_messages WHERE session = ? AND kind = 'tool_call' LIMIT 1"
    if db.execute(query, (session,)).get or first_request(db, session):
        return False
    # An answer to no words at all is an answer to a picture.
    opening = _messages(db, session, WHOLE, "ASC", _OPENING_MESSAGES)
    spoken = {said.kind for said in opening if not _is_command(said) and prose.plain(said.text)}
    return "assistant" not in spoken or "human" in spoken


def outcome(db: Db, session: int, span: tuple[int, int] = WHOLE) -> Outcome:
    """Returns the telling sentences of the last report, and whether work was cut off after it."""
    closing = _messages(db, session, span, "DESC", _CLOSING_MESSAGES)
    said = list(itertools.dropwhile(_is_farewell, closing))
    is_interrupted = bool(said) and (said[0].kind != "assistant" or _announces(said[0].text))
    reports = [
        each
        for each, following in zip(said, [None, *said], strict=False)
        if each.kind == "assistant" and (not following or following.kind == "human")
    ]
    delivery = None
    for report in reports[:_REPORTS_READ]:
        told = _statements(report.text)
        if told and _DELIVERS.match(told[0]) and not _SETBACK.search(told[0]):
            delivery = delivery or report._replace(
                text=gist(told[0].removesuffix(":"), _DELIVERY_CHARS)
            )
        elif telling := _telling_part(told):
            return Outcome(report._replace(text=telling), delivery, is_interrupted)
    return Outcome(_last_statement(said, delivery), delivery, is_interrupted)


def _messages(db: Db, session: int, span: tuple[int, int], order: str, limit: int) -> list[Said]:
    """Reads the main thread from one end, with the host's notes of interruptions."""
    rows = db.execute(
        "SELECT uuid, at, kind, substr(text, 1, ?), tool FROM chat_messages WHERE session = ?"
        " AND n BETWEEN ? AND ? AND agent IS NULL"
        " AND (kind IN ('human', 'assistant', 'tool_call', 'compaction')"
        f" OR kind = 'system' AND instr(text, ?) = 1) ORDER BY n {order} LIMIT ?",
        (prose.READ_CHARS, session, *span, _INTERRUPTED, limit),
    )
    return [Said(*row) for row in rows]


def _request(said: Said, following: Said | None) -> str:
    if said.kind == "compaction":
        intent = prose.sentences(said.text.partition(_INTENT)[2].partition("\n")[2])
        return gist(" ".join(itertools.islice(intent, 2)), _REQUEST_CHARS)
    if said.kind != "human":
        return ""
    if _is_command(said):
        # The host runs its own commands, such as `/model opus`, without the agent.
        is_answered = following and following.kind in ("assistant", "tool_call")
        return gist(said.text, _REQUEST_CHARS) if is_answered else ""
    return request_in(said.text, said.tool)


def _is_command(said: Said) -> bool:
    return said.kind == "human" and (said.tool or "").startswith("/")


def _is_farewell(said: Said) -> bool:
    """Tells whether a message may trail a finished conversation, as `/exit` and "thanks" do."""
    is_idle = said.kind == "human" and not request_in(said.text, said.tool)
    return is_idle or _is_command(said) or said.kind == "compaction"


def _announces(text: str) -> bool:
    return prose.is_narration(text) and not prose.is_exclamation(text)


def _statements(report: str) -> list[str]:
    """Lists a report's first sentences, without questions, lead-ins and passing checks."""
    found = (
        sentence.removeprefix("Summary: ")
        for sentence in prose.sentences(report)
        if not (sentence.endswith("?") or prose.is_narration(sentence))
        and (_SETBACK.search(sentence) or not _is_routine(sentence))
    )
    return list(itertools.islice(found, _SENTENCES_READ))


def _is_routine(sentence: str) -> bool:
    return bool(_PREAMBLE.match(sentence) or _CHECKS.match(sentence))


def _telling_part(statements: list[str]) -> str:
    """Picks the first sentence that says what was done or found, and more if that is short."""
    whole = [s for s in statements if _is_whole(s)]
    concluding = (at for at, sentence in enumerate(whole) if _CONCLUDES.search(sentence))
    opens_well = bool(whole) and whole[0] == statements[0] and whole[0].endswith(".")
    picked = whole[0 if opens_well else next(concluding, 0) :][:2]
    if len(picked) > 1 and not _needs(*picked):
        picked.pop()
    return gist(_joined(picked).removesuffix(":"), _REPORT_CHARS)


def _is_whole(sentence: str) -> bool:
    """Tells a sentence from a label, by its words or, in a script without spaces, its width."""
    is_long = len(sentence.split()) >= _FEWEST_WORDS
    return is_long or bool(_SETBACK.search(sentence)) or cost(sentence) > 2 * len(sentence)


def _needs(sentence: str, following: str) -> bool:
    """Tells whether a sentence is short enough to be worth quoting with the next."""
    if cost(sentence) > _SHORT_SENTENCE or following.endswith(":"):
        return False
    return sentence.endswith(":") or cost(sentence + following) < _REPORT_CHARS


def _last_statement(latest_first: list[Said], delivery: Said | None) -> Said | None:
    """Finds the last thing that the assistant stated, for work that has no telling report."""
    spoken = (said for said in latest_first if said.kind == "assistant")
    for said in itertools.islice(spoken, _SENTENCES_READ):
        told = _statements(said.text)
        if delivery and said.uuid == delivery.uuid:
            del told[:1]
        if telling := _telling_part(told):
            return said._replace(text=telling)
    last = latest_first[0] if latest_first and not delivery else None
    if last and last.kind == "assistant" and not _announces(last.text):
        return last._replace(text=gist(last.text, _REPORT_CHARS))
    return None


def _joined(sentences: Iterable[str]) -> str:
    """Joins sentences, with a semicolon after a list item that has no stop of its own."""
    *first, last = [*sentences] or [""]
    return " ".join([*(s if s.endswith((*".!:…。",)) else f"{s};" for s in first), last])
