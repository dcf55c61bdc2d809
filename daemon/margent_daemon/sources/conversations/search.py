"""From a question to the best passages, found by their words and by their meaning."""

import functools
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.conversations import (
    documents,
    fusion,
    lineup,
    passages,
    periods,
    postings,
    ranker,
    selection,
    subjects,
    vectors,
)
from margent_daemon.sources.conversations.fusion import Candidate, Likeness, Question
from margent_daemon.sources.conversations.postings import Posting
from margent_daemon.sources.conversations.selection import EVERYTHING, Selection
from margent_daemon.store import bulk
from margent_daemon.text.question import Role, Word
from margent_daemon.text.words import stems_of
from margent_protocol.operations.chat import Hit, Hits

_MOST_WORDS = 40
_LIGHT_WORD, _DATE_WORD = 0.6, 0.2
_ALIKE, _ALIKE_TO_FILTER = 50, 100  # passages that are taken for their meaning alone
_BACKLOG = 200  # passages without a vector, among which the answer may well be


class Effort(NamedTuple):
    matches: int  # read from the index
    shortlist: int
    uses_model: bool


THOROUGH = Effort(250_000, 80, uses_model=True)
QUICK = Effort(50_000, 40, uses_model=False)


def search(
    call: Call,
    sources: Sequence[InstanceStore],
    text: str,
    limit: int,
    chosen: Selection,
    effort: Effort,
    chars: int = 0,
) -> Hits:
    """Finds the best messages, each with its best passage and as many more as fit in `chars`."""
    sizes = [db.execute("SELECT max(n) FROM chat_messages").get or 0 for _, db in sources]
    if not (sources := [source for source, size in zip(sources, sizes, strict=True) if size]):
        return Hits([], [])
    limit = min(limit, sum(sizes))
    known = functools.partial(_known, sources) if effort.uses_model else None
    words = [w for w in questions.words(call, text, known) if w.role is not Role.ASKING]
    subjects.without_framing(words := words[:_MOST_WORDS])
    screen = documents.Screen(call)
    found = [
        postings.without_withheld(db, screen, postings.of_words(db, words, effort.matches))
        for _, db in sources
    ]
    date = periods.mentioned(text, call.core.clock())
    asked = _asked(words, found, sum(sizes), date)
    question, count = Question(words, asked.weights.tolist()), max(effort.shortlist, 2 * limit)
    meaning = _Meaning(
        call, text if effort.uses_model and words and not asked.is_only_a_date else ""
    )
    scored = [
        ranker.best(source.db, asked, own, chosen, count, meaning.nearest(source, chosen))
        for source, own in zip(sources, found, strict=True)
    ]
    top = max((s.score for own in scored for s in own), default=0) or 1
    candidates = []
    for source, own in zip(sources, scored, strict=True):
        # A date alone can bring up a document that has none of the words.
        withheld = {copy.n for copy in screen.withheld(source.db, (s.n for s in own))}
        likeness = meaning.likeness(source, [s.n for s in own])
        rated = fusion.rated([s for s in own if s.n not in withheld], top, likeness)
        candidates += _read(source, question, rated, likeness, max(count // 2, limit))
    records: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (c.score, c.message.at), reverse=True):
        records.setdefault(candidate.message.uuid, candidate)
    ranked = lineup.spread(list(records.values()), limit)
    if date:  # what was said then is asked for, whatever came later
        placed = [lineup.Placed(each) for each in ranked[:limit]]
    else:
        placed = lineup.latest_first(question, ranked, limit)
    quoted = lineup.quotations([each.candidate for each in placed], chars)
    hits = [_hit(call, each, passage) for each, passage in zip(placed, quoted, strict=True)]
    unknown = subjects.unknown(sources, text, words, stems_of(date.words) if date else [], ranked)
    is_weak = not date and subjects.is_weak(ranked) and meaning.is_mostly_made(sources)
    return Hits(hits, [], unknown, is_weak)


class _Meaning:
    """A question's vector, compared with those of each store that has them from the same model."""

    def __init__(self, call: Call, text: str) -> None:
        encoder = models.encoder(call) if text else None
        self._call = call
        self._model = encoder.name if encoder else None
        self._vector = encoder.encode([text])[0] if encoder else np.zeros(0, np.float32)

    def is_mostly_made(self, sources: Sequence[InstanceStore]) -> bool:
        lacking = (vectors.VECTORS.lacking(db, self._model or "", _BACKLOG) for _, db in sources)
        return max(lacking) < _BACKLOG

    def nearest(self, source: InstanceStore, chosen: Selection) -> list[int]:
        if not (self._model and vectors.VECTORS.is_from(source.db, self._model)):
            return []
        count = _ALIKE if chosen == EVERYTHING else _ALIKE_TO_FILTER
        return vectors.nearest(self._call, source, self._model, self._vector, count)

    def likeness(self, source: InstanceStore, messages: Sequence[int]) -> Likeness:
        if not (self._model and vectors.VECTORS.is_from(source.db, self._model)):
            return {}
        return vectors.likeness(source.db, self._vector, messages)


def _known(sources: Sequence[InstanceStore], stems: Iterable[str]) -> dict[str, int]:
    uses = """SELECT 1 FROM chat_words WHERE chat_words MATCH '"' || value || '"'"""
    used, wanted = f"json_each(?) WHERE EXISTS ({uses})", json.dumps([*set(stems)])
    return {stem: 1 for _, db in sources for (stem,) in bulk.select(db, "value", used, wanted)}


def _asked(
    words: Sequence[Word],
    found: Sequence[Sequence[Posting]],
    size: int,
    date: periods.Mention | None,
) -> ranker.Asked:
    """Weighs each word by its rarity over all the stores, so that their scores compare."""
    own, related = np.zeros((2, len(words)))
    for posting in (posting for each in found for posting in each):
        (own if posting.strength == 1 else related)[posting.word] += len(posting.messages)
    uses = np.minimum(np.where(own > 0, own, related), size)
    dating = stems_of(date.words) if date else []
    roles = [_DATE_WORD if w.stem in dating else 1 if w.is_subject else _LIGHT_WORD for w in words]
    weights = np.log(1 + (size - uses + 0.5) / (uses + 0.5)) * roles * (uses > 0)
    is_only_a_date = date is not None and 1 not in roles
    return ranker.Asked(
        weights / (weights.sum() or 1), date.periods if date else [], is_only_a_date
    )


def _read(
    source: InstanceStore,
    question: Question,
    rated: Sequence[fusion.Rated],
    likeness: Likeness,
    count: int,
) -> list[Candidate]:
    """Reads the first `count` messages that have something to quote, and scores their passages."""
    found: list[Candidate] = []
    for rating in rated:
        _, n, before, after, _ = rating.scored
        read = selection.messages(source.db, (n, before, after))
        message, following = read[n], read.get(after)
        if passages.is_filler(message.kind, message.tool, message.text):
            continue
        ends_turn = message.kind == "assistant" and not (following and following.kind != "human")
        is_report = ends_turn and n - before > 1  # it follows tool calls
        cosines = likeness.get(n, {})
        if own := fusion.ranked_passages(
            question, rating, message.text, cosines, is_report=is_report
        ):
            found.append(Candidate(source, message, read.get(before), following, own))
        if len(found) == count:
            break
    return found


def _hit(call: Call, placed: lineup.Placed, passage: str) -> Hit:
    (instance, db), message, before, after, _ = placed.candidate
    project = db.execute("SELECT project FROM chat_sessions WHERE id = ?", (message.session,)).get
    place = (round(placed.candidate.score, 4), instance, call.project_name(project), before, after)
    return Hit(*astuple(message), *place, passage, placed.is_earlier)  # type: ignore[call-arg]
