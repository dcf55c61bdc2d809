"""Turning mentions into concepts once there is evidence enough, and taking evidence back."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.sources.concepts import erasure, extraction, strength, usage
from margent_daemon.sources.concepts.bodies import (
    CONCEPTS,
    DEFAULT_CONTEXT,
    LEARNT,
    LINKS,
    ConceptBody,
    LinkBody,
    concept_id,
)
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import Stamp, State

MEMORY, MESSAGE, TURN = "memory ", "message ", "turn "  # how a source's name starts

# A title or a stated link is enough alone. A phrase or name takes two sources, a plain word three.
_ENOUGH, _DISTINCTIVE, _PLAIN = 6, 3, 2
_MENTIONS_LEARNT = 12  # from one source
_SOURCES_KEPT = 8  # for one subject, beside memories
_LATEST_EVIDENCE = 50_000  # rows, beyond which a mention that came to nothing is dropped


class Passage(NamedTuple):
    source: str
    text: str
    at: float
    project: str | None
    title: str = ""
    context: str = DEFAULT_CONTEXT


def learn(db: Db, passage: Passage, stamp: Stamp) -> list[str]:
    """Learns a passage, and returns its concepts' ids. Learning it again changes nothing."""
    found = extraction.extract(passage.text)
    links = found.links[:_MENTIONS_LEARNT]
    stated = [*extraction.titled(passage.title), *(n for k in links for n in (k.source, k.target))]
    weights = {concept_id(passage.context, name): (name, _ENOUGH) for name in reversed(stated)}
    boost = 2 if passage.source.startswith(TURN) else 1  # someone chose to store it
    for name, _ in found.names.most_common(_MENTIONS_LEARNT):
        weight = _DISTINCTIVE if extraction.is_distinctive(name) else _PLAIN
        weights.setdefault(concept_id(passage.context, name), (name, weight * boost))
    known = {id_: _mention(db, id_, *each, passage, stamp) for id_, each in weights.items()}
    for source, type_, target in links:
        ends = concept_id(passage.context, source), concept_id(passage.context, target)
        if known[ends[0]] and known[ends[1]] and ends[0] != ends[1]:
            body = LinkBody(ends[0], type_, ends[1])
            _witness(db, body.id, _ENOUGH, passage)
            if not LINKS.select(db, "id = ?", (body.id,)):
                LINKS.create(db, passage.project, body, stamp, body.id)
    return [*dict.fromkeys(filter(None, known.values()))]


def withdraw(db: Db, sources: Iterable[str]) -> set[str]:
    """Takes back these sources' evidence, and returns its subjects for `drop_unfounded`."""
    query = f"DELETE FROM concept_evidence WHERE source {AMONG} RETURNING subject"
    return {subject for (subject,) in db.execute(query, (json.dumps([*sources]),))}


def drop_unfounded(db: Db, subjects: set[str], stamp: Stamp, *, even_confirmed: bool) -> None:
    """Drops the learnt concepts and links among these that have lost their evidence."""
    doubted = (json.dumps([id_ for id_ in subjects if _evidence(db, id_)[1] < _ENOUGH]),)
    for link in LINKS.select(db, f"id {AMONG}", doubted):
        if link.body.origin == LEARNT:
            LINKS.purge(db, link, stamp)
    doomed = [
        record.id
        for record in CONCEPTS.select(db, f"id {AMONG}", doubted)
        if record.body.origin == LEARNT and (even_confirmed or not record.body.confirmations)
    ]
    erasure.purge(db, doomed, stamp)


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
    query = "SELECT 1 FROM concept_evidence WHERE subject = ? AND source = ?"
    if db.execute(query, (subject, passage.source)).get:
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
