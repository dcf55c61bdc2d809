"""Finding the memories that say the same as another, the opposite, or settle the same subject.

The index gives the few that have its term or most of its value, so the store's size hardly counts.
"""

import functools
import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.runtime.lookup import Found
from margent_daemon.search import aliases
from margent_daemon.search.embeddings import models
from margent_daemon.sources.memory import claims, duplicates, index, scope, secrets, subjects, view
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.duplicates import Relation, Statement
from margent_daemon.sources.memory.view import Stored
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.thesaurus import built_in
from margent_daemon.text.words import any_of, telling_terms
from margent_protocol.operations import memory as ops

_ROWS_SEEN = 40
_ROWS_COMPARED = 4
_WORDS_SOUGHT = 4  # the rarest of a value; a match may lack one of them
_VALUE_CHARS = 200
_COMMONEST = 100  # memories; a word of more names no subject
_LEAST_SHARE = 0.6
_MOST_REPORTED = 3
_BATCH = 500
_UNCHECKED = """
FROM memories WHERE coalesce(project = :project, 1) AND (:every OR n NOT IN memories_distinct)
"""
# Whole tables are counted without reading their rows.
_COUNT_UNCHECKED = """
SELECT (SELECT count(*) FROM memories) - iif(:every, 0, (SELECT count(*) FROM memories_distinct))
"""
_WARNINGS = {
    "contradiction": "May contradict",
    "duplicate": "Much like",
    "same_subject": "On the same subject",
}


class Overlap(NamedTuple):
    other: Stored
    relation: Relation


class Allowance:
    """How long `pairs` may compare, and how many memories it then had to leave."""

    def __init__(self, seconds: float | None) -> None:
        self._left = math.inf if seconds is None else seconds
        self._end: float | None = None
        self.uncompared = 0

    def is_spent(self) -> bool:
        """Whether the time is up. It runs from the first time that this is asked."""
        self._end = self._end or time.monotonic() + self._left
        return time.monotonic() >= self._end


def overlaps_of(call: Call, found: Stored) -> list[Overlap]:
    """Finds the memories that overlap one, contradictions first."""
    reader, record = _reader(call), found.record
    if secrets.is_secret(record.body):
        return []
    new, overlaps = duplicates.statement(reader, record.body), []
    for instance, db in call.stores():
        own = record.n if instance == found.instance else None
        near = _near(db, reader, new, record.project, own)
        if subjects.is_a_choice(record.body) and models.static(call):
            near += _on_its_subject(db, record.body, record.project, own)
        for other in {each.n: each for each in near}.values():
            is_beside = other.id in record.body.beside or record.id in other.body.beside
            if is_beside or secrets.is_secret(other.body):
                continue
            if relation := duplicates.relation(new, duplicates.statement(reader, other.body)):
                overlaps.append(Overlap(Found(instance, other), relation))
            elif subjects.are_one(call, record.body, other.body):
                overlaps.append(Overlap(Found(instance, other), "same_subject"))
    return sorted(overlaps, key=lambda overlap: overlap.relation)


def reported(call: Call, db: Db, found: Stored) -> tuple[list[ops.Overlap], list[str]]:
    """Returns the overlaps of a memory just written to `db`, and lines that tell them."""
    alike = [
        ops.Overlap(relation, view.shown(call, other))
        for other, relation in overlaps_of(call, found)[:_MOST_REPORTED]
    ]
    if not alike:
        _note_distinct(call, db, [found.record])
        return [], []
    lines = [f"{_WARNINGS[each.relation]}: {view.listed(each.memory)}" for each in alike]
    call.remarks += lines
    return alike, [*lines, f"If this replaces it: margent forget {alike[0].memory.id}"]


def pairs(
    call: Call, project: str | None, allowance: Allowance
) -> Iterator[tuple[Stored, Overlap]]:
    """Each overlapping pair once, the newest first. It commits the call as it goes."""
    told = set[frozenset[str]]()
    for instance in [name for name, _ in call.stores()]:
        # A global memory meets other neighbours in each instance.
        is_settled_here = instance == call.instance != GLOBAL
        for records in _unchecked(call, instance, project, allowance, every=not is_settled_here):
            distinct = []
            for record in records:
                if allowance.is_spent():
                    allowance.uncompared += 1
                    continue
                found = Found(instance, record)
                overlaps = overlaps_of(call, found)
                distinct += [] if overlaps else [record]
                for overlap in overlaps:
                    pair = frozenset([record.id, overlap.other.record.id])
                    if pair not in told and (
                        not project or overlap.other.record.project in (project, None)
                    ):
                        told.add(pair)
                        yield found, overlap
            if distinct and is_settled_here:
                call.bookkeeping(functools.partial(_keep_distinct, instance, distinct))
                call.commit()


def said_before(
    call: Call, db: Db, project: str | None, body: MemoryBody
) -> Record[MemoryBody] | None:
    """The memory of the same kind and scope that `body` clearly says again."""
    reader = _reader(call)
    new = duplicates.statement(reader, body)
    namesake = scope.replaced_by(db, project, body)
    for old in [namesake] if namesake else _near(db, reader, new, project, None):
        applies_alike = old.body.occasions == body.occasions or (namesake and not body.occasions)
        is_in_scope = applies_alike and (old.body.kind, old.project) == (body.kind, project)
        if is_in_scope and duplicates.says_again(
            reader, new, duplicates.statement(reader, old.body)
        ):
            return old
    return None


def _keep_distinct(instance: str, records: Sequence[Record[MemoryBody]], call: Call) -> None:
    _note_distinct(call, call.write(instance, durable=False), records)


def _note_distinct(call: Call, db: Db, records: Sequence[Record[MemoryBody]]) -> None:
    """Notes that memories overlap no other, unless they changed since they were read."""
    if not models.default(call).is_present:  # it may yet find more
        records = [record for record in records if not subjects.is_a_choice(record.body)]
    db.executemany(
        "INSERT OR IGNORE INTO memories_distinct"
        " SELECT n FROM records WHERE n = ? AND revision = ?",
        [(record.n, record.revision) for record in records],
    )


def _unchecked(
    call: Call, instance: str, project: str | None, allowance: Allowance, *, every: bool
) -> Iterator[list[Record[MemoryBody]]]:
    """Yields batches of uncompared memories, newest first, while there is time."""
    values = {"every": every, "project": project, "below": math.inf}
    counting = f"SELECT count(*) {_UNCHECKED}" if project else _COUNT_UNCHECKED
    done, total = 0, dict(call.stores())[instance].execute(counting, values).get
    batch = f"SELECT n {_UNCHECKED} AND n < :below ORDER BY n DESC LIMIT {_BATCH}"
    while done < total:
        if allowance.is_spent():
            allowance.uncompared += total - done
            return
        call.progress("Comparing memories", done, total)
        db = dict(call.stores())[instance]
        if not (numbers := [n for (n,) in db.execute(batch, values)]):
            return
        yield index.MEMORIES.numbered(db, numbers)
        done, values["below"] = done + len(numbers), numbers[-1]


def _reader(call: Call) -> claims.Reader:
    return claims.reader(aliases.thesaurus(call))


def _near(
    db: Db, reader: claims.Reader, new: Statement, project: str | None, own: int | None
) -> list[Record[MemoryBody]]:
    """Finds the shortest matches, since those add least to the words that were sought."""
    numbers = [
        n
        for column, expression in _expressions(db, reader, new, is_stored=own is not None)
        for (n,) in db.execute(
            f"SELECT n FROM memories WHERE n IN (SELECT rowid FROM memory_text WHERE {column}"
            " MATCH ? ORDER BY rowid DESC LIMIT ?) AND n IS NOT ? AND coalesce(project = ?, 1)"
            f" ORDER BY length({column}), n DESC LIMIT ?",
            (expression, _ROWS_SEEN, own, project, _ROWS_COMPARED),
        )
    ]
    return index.MEMORIES.numbered(db, dict.fromkeys(numbers)) if numbers else []


def _on_its_subject(
    db: Db, body: MemoryBody, project: str | None, own: int | None
) -> list[Record[MemoryBody]]:
    """Finds the memories whose terms have most of this one's rarer words."""
    stems = {term.stem for term in telling_terms(f"{body.term} {body.value[:_VALUE_CHARS]}")}
    counts = index.frequencies(db, stems)
    if not (rare := [stem for stem, count in counts.items() if count <= _COMMONEST]):
        return []
    numbers = db.execute(
        "SELECT n FROM memory_text t JOIN memories m ON n = t.rowid WHERE t.title MATCH ?"
        " AND n IS NOT ? AND coalesce(project = ?, 1) AND kind != 'lesson' ORDER BY rank LIMIT ?",
        (any_of(rare), own, project, _ROWS_COMPARED),
    )
    return index.MEMORIES.numbered(db, [n for (n,) in numbers])


def _expressions(
    db: Db, reader: claims.Reader, new: Statement, *, is_stored: bool
) -> Iterator[tuple[str, str]]:
    related = built_in().related
    subject = [reader.spellings(word) | set(related.get(word, ())) for word in new.subject]
    value = [reader.spellings(word) for word in sorted(new.claim.words)]
    stems = {stem for forms in (*subject, *value) for form in forms for stem in form.split()}
    counts = index.frequencies(db, stems)

    def sought(words: list[set[str]]) -> list[str]:
        """An expression for each word that another memory has, the rarest first."""
        rows = [{f: min(counts.get(s, 0) for s in f.split()) for f in forms} for forms in words]
        held = [each for each in rows if sum(each.values()) > is_stored]
        held.sort(key=lambda each: sum(each.values()))
        return [f"({any_of(filter(each.get, each))})" for each in held]

    if subject and len(naming := sought(subject)) == len(subject):
        yield "title", " AND ".join(naming)
    saying = sought(value)
    swappable = sum(bool(claims.antonyms(word)) for word in new.claim.words)
    if saying and len(saying) + swappable >= _LEAST_SHARE * len(value):
        yield (
            "body",
            _all_but_one(saying[:_WORDS_SOUGHT], may_lack=len(saying) > 2 or swappable > 0),
        )


def _all_but_one(words: list[str], *, may_lack: bool) -> str:
    """Builds a query for all words but any one, by halves, to name each word less often."""
    if len(words) == 1 or not may_lack:
        return " AND ".join(words)
    halves = words[: len(words) // 2], words[len(words) // 2 :]
    return " OR ".join(
        " AND ".join([*whole, *([f"({' OR '.join(rest)})"] if len(rest) > 1 else [])])
        for whole, rest in (halves, halves[::-1])
    )
