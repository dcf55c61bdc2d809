"""Picking the sentences that sum a conversation up. Each is a quotation: nothing is reworded."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from margent_daemon.store.database import Db
from margent_daemon.text import lazy_regex
from margent_daemon.text.budget import Budget
from margent_daemon.text.layout import cost, gist, one_line
from margent_daemon.text.words import key_of, telling_terms

_READ_CHARS = 20_000  # of one message; more than that was pasted
_LONGEST_SENTENCE = 400
_SHORTEST_SENTENCE = 12
_DIGEST_LINE = 140
_WEIGHED_MESSAGES = 200  # the last ones, for what a conversation was about

_FENCED = lazy_regex.regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_MARKER = lazy_regex.regex(r"^(?:[-*+•]|\d+[.)]) ")
_BREAK = lazy_regex.regex(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) |(?<=[。！？])")
_ADOPTING = r"(?:use|keep|stick|switch|move|adopt|drop|store|stay|go for|standardi[sz]e)"
_DECIDES = lazy_regex.regex(
    r"\b(?:decided|(?:we|i)(?:'ve| have)? (?:chose|chosen|picked|agreed?)|agreed(?: to| on| that|:)"
    r"|settled? on|opt(?:ed|ing) (?:for|to)|(?:go|going|went|stick|sticking) with|ruled out"
    r"|decision(?: is| was|\**:)|the plan is|from now on|going forward"
    rf"|(?:let'?s|we(?:'ll| will| won't|'re going to| are going to)) (?:not |just )?{_ADOPTING}"
    rf"|(?:{_ADOPTING}|using)\b.{{1,80}}\b(?:instead of|rather than)|решили|договорились)|决定",
    re.IGNORECASE,
)
_LEAVES_OPEN = lazy_regex.regex(
    r"(?:\b(?:not|never|yet to|once \w+|until \w+)|n't) (?:\w+ )?(?:decided|agreed?|settled?)"
    r"|\bno decision|\b(?:maybe|perhaps|whether|could|might)\b|^(?:if|should|shall)\b|[?？:]\W*$",
    re.IGNORECASE,
)


class Said(NamedTuple):
    """A message, or one sentence of it."""

    uuid: str
    at: str
    kind: str
    text: str


def spoken(db: Db, session: int) -> list[Said]:
    """What the person and the assistant said in a session, in order."""
    rows = db.execute(
        "SELECT uuid, at, kind, text FROM chat_messages"
        " WHERE session = ? AND kind IN ('human', 'assistant') ORDER BY n",
        (session,),
    )
    return [Said(*row) for row in rows]


def decisions_of(db: Db, session: int) -> list[Said]:
    """A session's decisions, oldest first."""
    return decisions(spoken(db, session))


def decisions(messages: Iterable[Said]) -> list[Said]:
    """The sentences that state a choice, each once. Questions and maybes are none."""
    found: dict[str, Said] = {}
    for sentence in _sentences_in(messages):
        if _is_decision(sentence.text):
            found.setdefault(key_of(sentence.text), sentence)
    return list(found.values())


def digest(messages: Sequence[Said], room: int) -> list[Said]:
    """What was asked, decided and last said, in order, within `room` characters."""
    asked = _sentences_in(m for m in messages if m.kind == "human" and not _is_bare_command(m.text))
    answered = _sentences_in(m for m in reversed(messages) if m.kind == "assistant")
    recent = list(_sentences_in(messages[-_WEIGHED_MESSAGES:]))
    decided = [sentence for sentence in reversed(recent) if _is_decision(sentence.text)]
    wanted = [next(asked, None), *decided[:1], next(answered, None), *decided[1:]]
    budget, picked = Budget(room), dict[str, Said]()
    for sentence in filter(None, [*wanted, *_most_typical_first(recent)[:5]]):
        line = gist(sentence.text, _DIGEST_LINE)
        if line not in picked and budget.take(line):
            picked[line] = sentence._replace(text=line)
    order = {message.uuid: at for at, message in enumerate(messages)}
    return sorted(picked.values(), key=lambda sentence: order[sentence.uuid])


def sentences(text: str) -> Iterator[str]:
    """Splits prose into sentences, without code blocks, tables, quotations and headings."""
    for line in map(one_line, _FENCED.sub("", text[:_READ_CHARS]).splitlines()):
        if not line.startswith(("|", "#", ">")):
            yield from filter(None, map(str.strip, _BREAK.split(_MARKER.sub("", line))))


def _sentences_in(messages: Iterable[Said]) -> Iterator[Said]:
    for message in messages:
        for sentence in sentences(message.text):
            if cost(sentence) >= _SHORTEST_SENTENCE:
                yield message._replace(text=gist(sentence, _LONGEST_SENTENCE))


def _is_decision(sentence: str) -> bool:
    plain = sentence.replace("’", "'")
    return bool(_DECIDES.search(plain)) and not _LEAVES_OPEN.search(plain)


def _is_bare_command(text: str) -> bool:
    return text.startswith("/") and len(text.split(maxsplit=1)) == 1


def _most_typical_first(said: Sequence[Said]) -> list[Said]:
    """Orders sentences by how often their words come back in the others."""
    stems = {each: {term.stem for term in telling_terms(each.text)} for each in said}
    uses = Counter(stem for own in stems.values() for stem in own)
    return sorted(stems, key=lambda s: -sum(uses[x] - 1 for x in stems[s]) / (len(stems[s]) + 4))
