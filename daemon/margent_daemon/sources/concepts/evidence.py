"""Turning mentions into concepts once there is evidence enough, and taking evidence back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice
from typing import NamedTuple

from margent_daemon.sources.concepts import erasure, extraction, strength, usage
from margent_daemon.sources.concepts.bodies import (
    CONCEPTS,
    DEFAULT_CONTEXT,
    LEARNT,
    LINKS,
    RELATED,
    ConceptBody,
    LinkBody,
    concept_id,
)
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import Stamp, State

# How a source's name starts.
MEMORY, MESSAGE, TURN, DOCUMENT = "memory ", "message ", "turn ", "document "

# A title or a stated link is enough alone. A name takes three sources, or two that were written
# to be kept. A link between two concepts takes two.
_ENOUGH, _WRITTEN, _SAID = 6, 3, 2
_MENTIONS_LEARNT = 24  # from one source: names, and then pairs
_LONGEST_LIST = 5  # of names in a paragraph; more are an inventory
_CHANCE = 0.2  # of the rarer concept's uses: a pair that shares fewer met by chance
_SOURCES_KEPT = 8  # for one subject, beside memories
_LATEST_EVIDENCE = 50_000  # rows, beyond which a mention that came to nothing is dropped

_WITNESSED = f"""
SELECT 1 FROM concept_evidence WHERE subject = ?1 AND source = ?2
UNION ALL
SELECT 1 FROM concept_evidence CROSS JOIN chat_messages ON uuid = substr(source, {len(MESSAGE) + 1})
WHERE ?3 AND subject = ?1 AND source GLOB '{MESSAGE}*' AND +session = ?3 LIMIT 1
"""


class Passage(NamedTuple):
    source: str
    text: str
    at: float
    project: str | None
    title: str = ""
    context: str = DEFAULT_CONTEXT
    session: int | None = None  # given for an agent's words, which count once in a conversation


def learn(db: Db, passage: Passage, stamp: Stamp) -> list[str]:
    """Learns a passage, and returns its concepts' ids. Learning it again changes nothing."""
    found = extraction.extract(passage.text)
    is_written = passage.source.startswith((MEMORY, TURN))
    links = found.links[:_MENTIONS_LEARNT] if is_written else []
    stated = [*extraction.titled(passage.title), *(n for k in links for n in (k.source, k.target))]
    ids = {name: concept_id(passage.context, name) for name in (*stated, *found.names)}
    weights = {ids[name]: (name, _ENOUGH) for name in reversed(stated)}
    weight = _WRITTEN if is_written else _SAID
    is_turn = passage.source.startswith(TURN)  # someone chose to store it
    for name, _ in found.names.most_common():
        if extraction.is_distinctive(name):
            weights.setdefault(ids[name], (name, _ENOUGH if is_turn else weight))
        elif is_turn or db.execute("SELECT 1 FROM concepts WHERE id = ?", (ids[name],)).get:
            weights.setdefault(ids[name], (name, weight))
    known = {
        id_: meant
        for id_, each in islice(weights.items(), len(stated) + _MENTIONS_LEARNT)
        if (meant := _mention(db, id_, *each, passage, stamp))
    }
    for source, type_, target in links:
        if ids[source] in known and ids[target] in known and ids[source] != ids[target]:
            body = LinkBody(ids[source], type_, ids[target])
            _witness(db, body.id, _ENOUGH, passage)
            _link(db, body, passage, stamp)
    named = {name: known.get(id_, id_) for name, id_ in ids.items() if id_ in weights}
    for first, second in islice(dict.fromkeys(_pairs(found, named)), _MENTIONS_LEARNT):
        body = LinkBody(first, RELATED, second)
        if _witness(db, body.id, _WRITTEN, passage) and _is_habit(db, body):
            _link(db, body, passage, stamp)
    return [*dict.fromkeys(known.values())]


def _pairs(found: extraction.Found, ids: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Finds the names that share a paragraph, unless it links them or one holds the other."""
    stated = {frozenset((link.source, link.target)) for link in found.links}
    for line in found.lines:
        named = {ids[name]: name for name in line if name in ids}
        for first, second in combinations(sorted(named), 2) if len(named) <= _LONGEST_LIST else ():
            one, other = named[first], named[second]
            is_nested = one.lower() in other.lower() or other.lower() in one.lower()
            if not is_nested and frozenset((one, other)) not in stated:
                yield first, second


def _is_habit(db: Db, pair: LinkBody) -> bool:
    """Whether both ends are concepts, and have met often enough and more than by chance."""
    sources, total = _evidence(db, pair.id)
    if total < _ENOUGH:
        return False
    query = "SELECT count(*), min(uses) FROM concepts JOIN concept_uses ON concept = id"
    ends, uses = db.execute(f"{query} WHERE id IN (?, ?)", (pair.source, pair.target)).get
    return bool(ends == 2 and sources >= _CHANCE * uses)


def _link(db: Db, body: LinkBody, passage: Passage, stamp: Stamp) -> None:
    if not LINKS.select(db, "id = ?", (body.id,)):
        LINKS.create(db, passage.project, body, stamp, body.id)


def withdraw(db: Db, sources: Iterable[str]) -> set[str]:
    """Takes back these sources' evidence, and returns its subjects for `drop_unfounded`."""
    query = f"DELETE FROM concept_evidence WHERE source {AMONG} RETURNING subject"
    return {subject for (subject,) in db.execute(query, (json.dumps([*sources]),))}


def drop_unfounded(db: Db, subjects: set[str], stamp: Stamp, *, even_confirmed: bool) -> None:
    """Drops the learnt concepts and links among these that have lost their evidence."""
    doubted = (json.dumps([id_ for id_ in subjects if _evidence(db, id_)[1] < _ENOUGH]),)
    for link in LINKS.select(db, f"id {AMONG}", doubted):
        if link.body.origin == LEARNT and (even_confirmed or link.state == State.LIVE):
            LINKS.purge(db, link, stamp)
    records = CONCEPTS.select(db, f"id {AMONG}", doubted)
    doomed = [record.id for record in records if record.body.origin == LEARNT]
    erasure.purge(db, doomed if even_confirmed else sorted(erasure.prunable(db, doomed)), stamp)


def erase_messages(db: Db, uuids: Iterable[str], holding: str | None, stamp: Stamp) -> None:
    """Leaves nothing that only these taught. `holding` reaches what stored turns taught too."""
    subjects = withdraw(db, (MESSAGE + uuid for uuid in uuids))
    for record in CONCEPTS.select(db, "type = 'concept'") if holding else ():
        if holding and holding.casefold() in record.body.name.casefold():
            query = "DELETE FROM concept_evidence WHERE subject = ? AND source NOT LIKE ?"
            db.execute(query, (record.id, MEMORY + "%"))
            subjects.add(record.id)
    drop_unfounded(db, subjects, stamp, even_confirmed=True)


def erase_sources(
    db: Db, sources: Iterable[str], passages: Iterable[Passage], stamp: Stamp
) -> None:
    """Leaves nothing that only these sources taught, given all that they have ever said."""
    subjects = withdraw(db, sources)
    for passage in passages:  # a confirmed or removed concept outlives its evidence
        found = extraction.extract(passage.text)
        linked = (name for link in found.links for name in (link.source, link.target))
        names = [*extraction.titled(passage.title), *found.names, *linked]
        subjects.update(concept_id(passage.context, name) for name in names)
    drop_unfounded(db, subjects, stamp, even_confirmed=True)


def unlearn_conversations(db: Db, limit: int, stamp: Stamp) -> bool:
    """Takes back some of what messages taught, sparing what was touched by hand. Whether any."""
    rows = db.execute(
        "DELETE FROM concept_evidence WHERE n IN (SELECT n FROM concept_evidence"
        " WHERE source GLOB ? AND NOT EXISTS (SELECT 1 FROM concepts c WHERE id = subject AND"
        f" NOT ({erasure.UNTOUCHED})) AND NOT EXISTS (SELECT 1 FROM records"
        " WHERE id = subject AND state = 'forgotten') LIMIT ?) RETURNING subject",
        (MESSAGE + "*", limit),
    )
    subjects = {subject for (subject,) in rows}
    drop_unfounded(db, subjects, stamp, even_confirmed=False)
    return bool(subjects)


def drop_stray_mentions(db: Db) -> None:
    db.execute(
        "DELETE FROM concept_evidence WHERE n <= (SELECT max(n) FROM concept_evidence) - ?"
        " AND NOT EXISTS (SELECT 1 FROM records WHERE id = subject)",
        (_LATEST_EVIDENCE,),
    )


def _mention(
    db: Db, id_: str, name: str, weight: int, passage: Passage, stamp: Stamp
) -> str | None:
    """The concept that the name now stands for, if any."""
    is_news = _witness(db, id_, weight, passage)
    for record in CONCEPTS.select(db, "id = ?", (id_,)):
        if record.state != State.LIVE:
            return None
        meant = record.body.merged_into or id_
        usage.note_use(db, ([meant] if is_news else []), passage.at)
        return meant
    sources, total = _evidence(db, id_)
    if total < _ENOUGH:
        return None
    first_use = (id_, strength.FIRST_SALIENCE, passage.at, sources)
    db.execute("INSERT OR REPLACE INTO concept_uses VALUES (?, ?, ?, ?)", first_use)
    return CONCEPTS.create(db, passage.project, ConceptBody(name, passage.context), stamp, id_).id


def _witness(db: Db, subject: str, weight: int, passage: Passage) -> bool:
    """Records a source's evidence. Returns False if it had given that before."""
    if db.execute(_WITNESSED, (subject, passage.source, passage.session)).get:
        return False
    if passage.source.startswith(MEMORY) or _evidence(db, subject)[0] < _SOURCES_KEPT:
        db.execute(
            "INSERT INTO concept_evidence VALUES (NULL, ?, ?, ?, ?, ?)",
            (subject, passage.source, weight, passage.context, passage.project),
        )
    return True


def _evidence(db: Db, subject: str) -> tuple[int, int]:
    """How many sources speak for it and with what weight, counted only as far as matters."""
    query = "SELECT weight FROM concept_evidence WHERE subject = ? LIMIT ?"
    weights = [weight for (weight,) in db.execute(query, (subject, _SOURCES_KEPT))]
    return len(weights), sum(weights)
