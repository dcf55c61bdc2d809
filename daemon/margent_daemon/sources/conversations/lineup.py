"""Chooses the hits to show: spread over sessions, each once, the latest word first."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.sources.conversations import passages, reversals
from margent_daemon.sources.conversations.fusion import Candidate, Passage, Question
from margent_daemon.text.layout import cost

_FEWEST_OF_A_SESSION = 2
_CLOSE = 0.7  # a hit gives way to another session's only if that scores this share of the best
_COMPARED = 20  # candidates, for a later change
_CHECKED = 4  # hits, for having been changed
_FURTHER_PASSAGE = 0.75  # of the best score


class Placed(NamedTuple):
    candidate: Candidate
    is_earlier: bool = False


def spread(ranked: Sequence[Candidate], limit: int) -> list[Candidate]:
    """Puts off a session's surplus hits, and repeats of a text, while others are nearly as good."""
    most = max(_FEWEST_OF_A_SESSION, limit // 2)
    taken: Counter[str] = Counter()
    seen: set[str] = set()
    first, surplus, distant = [], [], []
    for each in ranked:
        session, text = each.message.session, each.passages[0].text
        if each.score < _CLOSE * ranked[0].score:
            distant.append(each)
        elif taken[session] >= most or text in seen:
            surplus.append(each)
        else:
            first.append(each)
            taken[session] += 1
            seen.add(text)
    return [*first, *surplus, *distant]


def latest_first(question: Question, ranked: Sequence[Candidate], limit: int) -> list[Placed]:
    """Puts a later change ahead of the hit that it changes, and marks that one."""
    placed: dict[str, Placed] = {}
    pool = ranked[:_COMPARED]
    for rank, each in enumerate(ranked[:limit]):
        later = reversals.latest_word(question, each, pool) if rank < _CHECKED else None
        if later:
            placed.setdefault(later.message.uuid, Placed(later))
        placed[each.message.uuid] = Placed(each, later is not None)
    return list(placed.values())[:limit]


def quotations(chosen: Sequence[Candidate], chars: int) -> list[str]:
    """Quotes each message's best passage, and further good ones while `chars` allow."""
    shown = [[each.passages[0]] for each in chosen]
    chars -= sum(cost(passages.quoted(c.message.kind, c.passages[0].text)) for c in chosen)
    least = _FURTHER_PASSAGE * max((each.score for each in chosen), default=0)
    further = [(p, at) for at, c in enumerate(chosen) for p in c.passages[1:] if p.score >= least]
    for passage, at in sorted(further, reverse=True):
        if (size := cost(passage.text)) <= chars:
            shown[at].append(passage)
            chars -= size
    return [_joined(c.message.kind, own) for c, own in zip(chosen, shown, strict=True)]


def _joined(kind: str, shown: list[Passage]) -> str:
    shown = sorted(shown, key=lambda each: each.part)
    text = " … ".join(passages.quoted(kind, each.text) for each in shown)
    return f"… {text}" if shown[0].part else text
