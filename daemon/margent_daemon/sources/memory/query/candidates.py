"""Fetching the memories that could match some words, by those words and by meaning."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.runtime.lookup import Found
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.memory import index, secrets
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.question import Role, Word
from margent_daemon.text.words import any_of

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Vectors

Name = list[list[str]]  # the forms of each word of a term or a cue

_decode_names = msgspec.json.Decoder(list[Name]).decode
_AWAITED_VECTORS = 500  # about two seconds
_RANK = "bm25(memory_text, 3, 2, 1)"


class Effort(NamedTuple):
    """What bounds a search's time, however large the store."""

    rows_ranked: int
    rows_read: int
    body_chars: int


THOROUGH = Effort(2_500, 30, 1_000_000)
HURRIED = Effort(300, 12, 600)


@dataclass(slots=True)
class Candidate:
    source: InstanceStore
    n: int
    kind: str
    muted: bool
    updated: str
    names: list[Name]  # the term first
    naming: str  # the stems of the term and the cues, with a space around each
    body: str  # likewise, of the value
    cosine: float = 0.0

    def load(self) -> Stored:
        return Found(self.source.instance, index.MEMORIES.numbered(self.source.db, [self.n])[0])


class Search:
    """A search of some stores for some words."""

    def __init__(
        self, sources: Sequence[InstanceStore], words: Sequence[Word], effort: Effort
    ) -> None:
        self.sources = sources
        self.words = words
        self._effort = effort
        stems = {stem for word in words for form in word.forms for stem in form.split()}
        self._each = [index.frequencies(db, [index.EVERY_MEMORY, *stems]) for _, db in sources]
        self.counts = self._each[0] if len(self._each) == 1 else _summed(self._each)

    def rarity(self, form: str) -> float:
        """From 1 for a form that one memory has, down towards 0 for one that all have."""
        # A small store says little about what is common.
        total = self.counts.get(index.EVERY_MEMORY, 0) + 50
        return math.log(total / max(_count(self.counts, form), 1)) / math.log(total)

    def rarity_of(self, word: Word) -> float:
        return min(map(self.rarity, word.own_forms), default=1.0)

    def candidates(
        self, call: Call, vector: "Vectors | None" = None, project: str | None = None
    ) -> list[Candidate]:
        found = []
        for source, counts in zip(self.sources, self._each, strict=True):
            scores: dict[int, float] = {}
            for expression in self._expressions(counts):
                scores = ranked(source, expression, self._effort, project) | scores
            cosines: dict[int, float] = {}
            if vector is not None and index.VECTORS.is_from(source.db, models.chosen(call).name):
                scores = dict.fromkeys(_nearest(call, source, vector), 0.0) | scores
                cosines = index.VECTORS.similarities(source.db, vector, scores)
            unread = [n for n in scores if n not in cosines]
            if vector is not None and unread and call.caller.channel != "hook":
                cosines |= _unstored_cosines(call, source, vector, unread)
            for candidate in read(source, scores, self._effort, project):
                candidate.cosine = cosines.get(candidate.n, 0.0)
                found.append(candidate)
        return found

    def _expressions(self, counts: dict[str, int]) -> list[str]:
        """Builds queries for any of the rarest forms and, if need be, all words together."""
        subjects = [word for word in self.words if word.role is not Role.ASKING]
        rows = {form: n for word in subjects for form in word.forms if (n := _count(counts, form))}
        room = self._effort.rows_ranked
        rarest: list[str] = []
        for form in sorted(rows, key=lambda form: (rows[form], form)):
            if (room := room - rows[form]) < 0 and rarest:
                break
            rarest.append(form)
        expressions = [any_of(rarest)] if rarest else []
        if room < 0 and self._effort is THOROUGH:
            each = [any_of(rows.keys() & w.forms) for w in subjects if w.role is not Role.LIGHT]
            if together := " AND ".join(f"({either})" for either in each if either):
                expressions += [together, f"{{title cues}}: ({together})"]
        return expressions


def frequencies(sources: Sequence[InstanceStore], stems: Iterable[str]) -> dict[str, int]:
    wanted = list(stems)
    return _summed([index.frequencies(db, wanted) for _, db in sources])


def with_vectors(call: Call) -> list[InstanceStore]:
    """Returns the call's stores, after giving each new memory its vector. No hook calls this.

    If they are many, or a store's writer is taken, it leaves them to a job.
    """
    for name, _ in memory_stores(call):
        background.top_up(call, index.VECTORS, name, _AWAITED_VECTORS)
    return memory_stores(call)


def ranked(
    source: InstanceStore, expression: str, effort: Effort, project: str | None
) -> dict[int, float]:
    """Scores matches by BM25. Where there are too many, only the newest are ranked."""
    narrowed = project and "AND (SELECT coalesce(project, ?4) FROM memories WHERE n = t.rowid) = ?4"
    return dict(
        source.db.execute(
            f"SELECT * FROM (SELECT rowid, -{_RANK} FROM memory_text t WHERE memory_text MATCH ?1"
            f" {narrowed or ''} ORDER BY rowid DESC LIMIT ?2) ORDER BY 2 DESC, 1 DESC LIMIT ?3",
            (expression, effort.rows_ranked, effort.rows_read, *filter(None, [project])),
        )
    )


def read(
    source: InstanceStore, numbers: Iterable[int], effort: Effort, project: str | None = None
) -> list[Candidate]:
    rows = source.db.execute(
        "SELECT n, kind, muted, updated, names, title, cues, substr(body, 1, ?3) FROM memories"
        " WHERE n IN (SELECT value FROM json_each(?1)) AND coalesce(project = ?2, 1)",
        (json.dumps(list(numbers)), project, effort.body_chars),
    )
    return [
        Candidate(
            source, n, kind, muted, at, _decode_names(names), f" {title}  {cues} ", f" {body} "
        )
        for n, kind, muted, at, names, title, cues, body in rows
    ]


def _nearest(call: Call, source: InstanceStore, vector: "Vectors") -> list[int]:
    store = call.core.stores.open(source.instance)
    return index.VECTORS.nearest(store, source.db, models.chosen(call).name, vector, 10)


def _unstored_cosines(
    call: Call, source: InstanceStore, vector: "Vectors", numbers: list[int]
) -> dict[int, float]:
    """Encodes memories that have no vector yet, so that a busy store gives the same answer."""
    from margent_daemon.search.embeddings.quantised import cosines, packed

    if not (encoder := models.encoder(call)):
        return {}
    records = index.MEMORIES.numbered(source.db, numbers)
    texts = [index.meaning_of(secrets.masked(record.body)) for record in records]
    made = encoder.encode(texts)
    return dict(zip((record.n for record in records), cosines(vector, packed(made)), strict=True))


def _count(counts: dict[str, int], form: str) -> int:
    if " " not in form:
        return counts.get(form, 0)
    return min(counts.get(stem, 0) for stem in form.split())


def _summed(each: list[dict[str, int]]) -> dict[str, int]:
    total = Counter[str]()
    for counts in each:
        total.update(counts)
    return total
