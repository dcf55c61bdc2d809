"""Finds a conversation's decisions: what the person chose, and what the agent says was settled."""

import re
from collections.abc import Iterable, Iterator

from margent_daemon.sources.conversations import outline, prose
from margent_daemon.sources.conversations.outline import Said
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.store.database import Db
from margent_daemon.text import lazy_regex
from margent_daemon.text.layout import cost, gist
from margent_daemon.text.words import key_of, telling_terms

APPROVED = "Approved the plan: "

_LONGEST, _SHORTEST = 400, 12
_QUESTION_CHARS = 120
_TYPED_CHARS = 1_500  # a longer prompt is mostly pasted
_FEWEST_TERMS = 2
_MENU_LINES = 8  # a numbered list further from the end of a message is about something else

_ADOPTING = (
    r"(?:use|keep(?! \w+ing\b| in mind)|stick|switch|adopt|drop|store|stay|go for|standardi[sz]e)\b"
)
_CHANGING = (
    rf"(?:{_ADOPTING}|(?:remove|delete|skip|leave|rename|replace|revert|abandon|ignore|move|set"
    r"|hide|split|make(?! sure)|go back|defer|postpone|always|never|only|not)\b)"
)
_OPENING = r"^(?:(?:ok|okay|yes|yeah|no|so|and|but|also|then|actually|please|just)\b\W{1,3}){0,3}"
_SETTLED = lazy_regex.regex(
    r"\b(?:(?:we|i)(?:'ve| have)? (?:decided|chose|chosen|picked|opted|settled on|went with"
    r"|ruled out)|we(?:'ve| have)? agreed?|the decision (?:is|was)"
    r"|(?:let'?s|we'll|we will|i'll|we're|i'm) (?:go|going|stick|sticking) with"
    rf"|(?:let'?s|we(?:'ll| will| won't|'re going to| are going to)) (?:not |just )?{_ADOPTING}"
    r"|решили|договорились)|^(?:decision|agreed|decided)(?::| to | on | that )|^going with|决定",
    re.IGNORECASE,
)
_CHOSEN = lazy_regex.regex(
    r"\b(?:changed my mind|on second thoughts?|from now on|going forward|(?:go|stick) with"
    r"|i(?:'d| would)? (?:prefer|rather)|(?:i|we) (?:don'?t|do not) (?:want|need)"
    rf"|(?:let'?s|we should|i want to) (?:\w+ly |just |still |also )?{_CHANGING}"
    r"|(?:let'?s|we should|i want)\b.{1,120}\b(?:instead|rather than))"
    rf"|{_OPENING}(?:keep (?!in mind|going)|skip |stick |switch to |no need (?:to|for) "
    r"|(?:don'?t|do not|never) (?!\w+[^s]s\b|we |you |i |know|worry|forget|think|see|understand)"
    rf"|(?:{_CHANGING}|do |put |take |add |show ).{{1,100}}(?:\binstead|\brather than|, not )"
    r"|use )",
    re.IGNORECASE,
)
_LEAVES_OPEN = lazy_regex.regex(
    r"(?:\b(?:not|never|yet to|once \w+|until \w+)|n't) (?:\w+ )?(?:decided|agreed?|settled?)"
    r"|\b(?:maybe|perhaps|whether|could|might|wonder(?:ing)?|not sure|anything)\b"
    r"|^\W?(?:if|should|shall|can|why|what|how|let me)\b|[?？]|:\W*$",
    re.IGNORECASE,
)
_QUOTED = lazy_regex.regex(r'"[^"]*(?:"|$)|“[^”]*(?:”|$)|`[^`]*`')
_PICK = lazy_regex.regex(
    rf"{_OPENING}(?:(?:let'?s |i'?d |i (?:want to )?)?(?:do|try|go with|take|prefer|use) )?"
    r"(?:option |approach )?#?([1-9a-d])(?:,? please)?\W*",
    re.IGNORECASE,
)
_ASSENT = lazy_regex.regex(r"(?:yes, )?(?:looks|sounds) (?:good|right|fine)|lgtm", re.IGNORECASE)


def of_session(db: Db, session: int) -> list[Said]:
    """Returns a session's decisions, oldest first."""
    rows = db.execute(
        "SELECT uuid, at, kind, substr(text, 1, ?), tool FROM chat_messages"
        " WHERE session = ? AND kind IN ('human', 'assistant') ORDER BY n",
        (prose.READ_CHARS, session),
    )
    return among(Said(*row) for row in rows)


def among(messages: Iterable[Said]) -> list[Said]:
    """Returns the choices that these messages state, each once. Questions and maybes are none."""
    found: dict[str, Said] = {}
    offer = ""
    for said in messages:
        for text in _stated(said, offer):
            found.setdefault(key_of(text), said._replace(text=gist(text, _LONGEST)))
        offer = said.text if said.kind == "assistant" else ""
    return list(found.values())


def shortened(choice: str, limit: int) -> str:
    """Cuts a choice to a length, taking from its question before its answer."""
    asked, arrow, answer = choice.partition(" → ")
    room = max(limit - len(arrow + answer), limit // 2)
    return gist(gist(asked, room) + arrow + answer if arrow else choice, limit)


def _stated(said: Said, offer: str) -> Iterator[str]:
    if said.tool == replies.PLAN or said.text.startswith(outline.PLAN_PROMPT):
        if title := outline.plan_title(said.text):
            yield APPROVED + title
    elif said.tool == replies.ANSWER:
        yield from _answers(said.text)
    elif said.kind == "human" and (pick := _PICK.fullmatch(said.text[:_LONGEST])):
        if option := _option(pick[1], offer):
            yield f"{said.text} → {option}"
    else:
        yield from (each for each in prose.sentences(said.text) if _is_choice(each, said))


def _answers(text: str) -> Iterator[str]:
    """Pairs each answer with its question, which is stored as a quotation above it."""
    for pair in text.removeprefix("> ").split("\n\n> "):
        asked, _, answer = pair.partition("\n")
        answer = prose.plain(answer.replace(" (Recommended)", ""))
        questions = (each for each in prose.sentences(asked) if each.endswith("?"))
        if answer and not (_ASSENT.match(answer) or answer.endswith("?")):
            yield f"{gist(next(questions, asked), _QUESTION_CHARS)} → {answer}"


def _option(label: str, offer: str) -> str:
    """Returns the line of the agent's message that a bare "2" picks, if only one can be meant."""
    lines = [line.lstrip("#*- ") for line in prose.lines(offer)]
    named = _after(rf"(?:option|approach) {label}\b\**(?:[:.)]| [—–-])", lines)[:1]
    found = named or _after(rf"{label}[.)] ", lines[-_MENU_LINES:])
    return prose.plain(found[0].replace("**", "")).removesuffix(":") if len(found) == 1 else ""


def _after(start: str, lines: list[str]) -> list[str]:
    return [line[m.end() :] for line in lines if (m := re.match(start, line, re.IGNORECASE))]


def _is_choice(sentence: str, said: Said) -> bool:
    own = _QUOTED.sub("_", sentence[:_LONGEST].replace("’", "'"))
    is_typed = said.kind == "human" and len(said.text) <= _TYPED_CHARS
    is_objection = is_typed and said.tool == replies.REJECTION
    if not (is_objection or _SETTLED.search(own) or (is_typed and _CHOSEN.search(own))):
        return False
    is_telling = cost(sentence) >= _SHORTEST and len(telling_terms(sentence)) >= _FEWEST_TERMS
    return is_telling and not _LEAVES_OPEN.search(own)
