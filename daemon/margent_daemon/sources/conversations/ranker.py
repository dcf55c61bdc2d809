"""Scoring a store's messages by their words, their neighbours' words, their session's and the date.

The index alone gives a shortlist, so the cost of the rest does not grow with the store.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from margent_daemon.sources.conversations import postings
from margent_daemon.sources.conversations.periods import Period
from margent_daemon.sources.conversations.postings import Posting, Scores
from margent_daemon.sources.conversations.selection import EVERYTHING, IS_SPOKEN, Selection
from margent_daemon.store import bulk
from margent_daemon.store.database import AMONG, Db

_KIND_WEIGHTS = {
    "human": 1.0,
    "assistant": 1.0,
    "compaction": 0.8,
    "sidechain": 0.75,
    "tool_result_doc": 0.7,
    "tool_call": 0.6,
    "system": 0.4,
}
_OTHER_KIND = 0.4  # an import may bring one that this version does not know
# A word counts for a message when the turn before has it, as a question has for its answer.
_BEFORE, _AFTER, _TWO_AWAY = 0.75, 0.5, 0.4
_OWN, _SESSION, _DATE = 0.3, 0.7, 0.5
_USUAL_BYTES = 600  # a message much longer than this has many words by chance
_USUAL_SESSION = 25  # messages
_SESSION_REACH = 60  # messages: further away, a long session is about something else
_ROUGH_SHORTLIST = 5  # times as many as are scored in full
_TIE_BREAK = 1e-13
_OTHER_YEARS, _SOON_AFTER = 0.8, 0.5
_TOLD_WITHIN = timedelta(days=7)  # what happened is often talked about a little later


class Asked(NamedTuple):
    weights: Scores  # of its words, adding up to 1
    periods: Sequence[Period]
    is_only_a_date: bool


class Scored(NamedTuple):
    score: float
    n: int
    before: int  # 0 when there is none
    after: int
    session: int


class _Facts(NamedTuple):
    session: int
    weight: float  # of its kind
    brevity: float


def best(
    db: Db,
    asked: Asked,
    found: Sequence[Posting],
    chosen: Selection,
    count: int,
    alike: Sequence[int] = (),
) -> list[Scored]:
    """Scores the best `count` messages by words, those `alike` in meaning, and their neighbours."""
    size = (db.execute("SELECT max(n) FROM chat_messages").get or 0) + 2
    allowed = np.full(size, chosen == EVERYTHING)
    if chosen != EVERYTHING:
        allowed[postings.selected(db, chosen)] = True
    timely = _timeliness(db, asked.periods, size)
    rough = _shortlist(asked, found, timely, allowed, count * _ROUGH_SHORTLIST)
    facts = _facts(db, [*rough, *alike])
    rough = {n: score * facts[n].weight * facts[n].brevity for n, score in rough.items()}
    seeds = sorted(rough, key=lambda n: (rough[n], n), reverse=True)[:count]
    sides = _sides(db, [*seeds, *alike])
    sides |= _sides(db, [n for pair in sides.values() for n in pair if n and n not in sides])
    if not (numbers := [n for n in sides if allowed[n]]):
        return []
    facts |= _facts(db, list({n for pair in sides.values() for n in pair} - facts.keys()))

    def having(messages: Sequence[int]) -> Scores:
        brevity = np.array([facts[n].brevity if n in facts else 0 for n in messages])
        present = postings.presence(found, len(asked.weights), np.array(messages))
        return np.asarray(present * brevity[:, None])

    own = having(numbers)
    near = own
    for side, share in enumerate((_BEFORE, _AFTER)):
        beside = [sides[n][side] for n in numbers]
        beyond = [sides.get(n, (0, 0))[side] for n in beside]
        near = np.maximum.reduce([near, share * having(beside), _TWO_AWAY * having(beyond)])
    topics = _session_scores(db, asked, found, {n: facts[n].session for n in numbers})
    scores = (near + _OWN * own) @ asked.weights + _DATE * timely[numbers]
    scores += _SESSION * np.array([topics[facts[n].session] for n in numbers])
    return [
        Scored(score * facts[n].weight, n, *sides[n], facts[n].session)
        for n, score in zip(numbers, scores.tolist(), strict=True)
    ]


def _shortlist(
    asked: Asked, found: Sequence[Posting], timely: Scores, allowed: NDArray[np.bool], count: int
) -> dict[int, float]:
    """Scores messages roughly, from the index alone. Among equals, later ones are kept."""
    own = np.zeros(len(timely))
    for word, strength, messages in found:
        own[messages] += strength * asked.weights[word]
    eligible = (own > 0) | (timely > 0) if asked.is_only_a_date else own > 0
    some = np.flatnonzero(eligible & allowed)
    beside = np.maximum(own[some - 1], own[some + 1])
    scores = own[some] + _TWO_AWAY * beside + _DATE * timely[some]
    count = min(count, len(some))
    kept = np.argpartition(scores + some * _TIE_BREAK, -count)[-count:]
    return dict(zip(some[kept].tolist(), scores[kept].tolist(), strict=True))


def _timeliness(db: Db, periods: Sequence[Period], size: int) -> Scores:
    timely = np.zeros(size)
    for at, period in enumerate(periods):
        afterwards = Period(period.end, period.end + _TOLD_WITHIN)
        for stretch, share in ((afterwards, _SOON_AFTER), (period, 1.0)):
            inside = EVERYTHING.where("at >= ? AND at < ?", *stretch.stamps)
            timely[postings.selected(db, inside)] = share * (_OTHER_YEARS if at else 1)
    return timely


def _facts(db: Db, numbers: Sequence[int]) -> dict[int, _Facts]:
    columns = "n, session, kind, octet_length(text)"
    rows = bulk.select(db, columns, f"chat_messages WHERE n {AMONG}", json.dumps(numbers))
    return {
        n: _Facts(session, _KIND_WEIGHTS.get(kind, _OTHER_KIND), (1 + size / _USUAL_BYTES) ** -0.2)
        for n, session, kind, size in rows
    }


def _sides(db: Db, numbers: Sequence[int]) -> dict[int, tuple[int, int]]:
    """The turns before and after each, past any tool calls."""
    turn = f"SELECT n FROM chat_messages WHERE session = m.session AND {IS_SPOKEN}"
    columns = f"n, ({turn} AND n < m.n ORDER BY n DESC), ({turn} AND n > m.n ORDER BY n)"
    rows = bulk.select(db, columns, f"chat_messages m WHERE n {AMONG}", json.dumps(numbers))
    return {n: (before or 0, after or 0) for n, before, after in rows}


def _session_scores(
    db: Db, asked: Asked, found: Sequence[Posting], sessions: dict[int, int]
) -> dict[int, float]:
    """BM25, with a session as the document and its messages as the words."""
    members = defaultdict(list)
    for n, session in sessions.items():
        members[session].append(n)
    stretches = []
    for session, own in members.items():
        reach = (session, min(own) - _SESSION_REACH, max(own) + _SESSION_REACH)
        nearby = EVERYTHING.where("session = ? AND n BETWEEN ? AND ?", *reach)
        stretches.append(postings.selected(db, nearby))
    lengths = np.array([len(stretch) for stretch in stretches])
    table = postings.presence(found, len(asked.weights), np.concatenate(stretches))
    uses = np.add.reduceat(table, np.cumsum(lengths) - lengths)
    saturated = uses / (uses + 0.6 + 0.4 * lengths[:, None] / _USUAL_SESSION)
    return dict(zip(members, (saturated @ asked.weights).tolist(), strict=True))
