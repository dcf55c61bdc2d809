"""What the records of concepts and links hold, their ids, and their index."""

import re

import msgspec

from margent_daemon.sources.concepts import strength
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, RecordType, id_for
from margent_daemon.text.clock import seconds_of
from margent_daemon.text.words import key_of, telling_terms

DEFAULT_CONTEXT = "default"
LEARNT = "learnt"
RELATED = "related_to"  # the type of a link between concepts that keep occurring together

# Only plurals are folded: a stemmer would take "billing" for "bill".
_PLURAL = re.compile(r"(?<=\w\w[^\Wsu])(?<!\wsi)(?<!redi)s\b")
_ENDINGS = re.compile(r"(?<=\w\w)ie\b|(?:(?<=ss)|(?<=ch)|(?<=sh)|(?<=x))e\b")


class ConceptBody(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    context: str = DEFAULT_CONTEXT
    origin: str = LEARNT
    description: str | None = None
    confirmations: int = 0
    merged_into: str | None = None  # then it is only another name for that concept


class LinkBody(msgspec.Struct, frozen=True, omit_defaults=True):
    source: str
    type: str
    target: str
    origin: str = LEARNT

    @property
    def id(self) -> str:
        return id_for("concept link", self.source, self.type, self.target)


def concept_id(context: str, name: str) -> str:
    """Returns a name's id: the same on every machine, whatever its case, number or hyphens."""
    singular = _PLURAL.sub("", key_of(re.sub("[-_]", " ", name)))
    return id_for("concept", context, _ENDINGS.sub(lambda e: "y" if e[0] == "ie" else "", singular))


def _words(record: Record[ConceptBody]) -> dict[str, float]:
    named = {term.stem for term in telling_terms(record.body.name)}
    described = {term.stem for term in telling_terms(record.body.description or "")}
    return dict.fromkeys(described, 0.0) | {stem: 1 / len(named) for stem in named}


def _index(db: Db, record: Record[ConceptBody]) -> None:
    b = record.body
    row = (record.id, b.context, b.name, b.description, b.origin, b.confirmations, b.merged_into)
    db.execute("INSERT INTO concepts VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    words = [(stem, record.id, share) for stem, share in _words(record).items()]
    db.executemany("INSERT INTO concept_words VALUES (?, ?, ?)", words)
    db.execute(
        "INSERT OR IGNORE INTO concept_uses VALUES (?, ?, ?, 1)",
        (record.id, strength.FIRST_SALIENCE, seconds_of(record.updated)),
    )


def _unindex(db: Db, record: Record[ConceptBody]) -> None:
    db.execute("DELETE FROM concepts WHERE id = ?", (record.id,))
    words = [(stem, record.id) for stem in _words(record)]
    db.executemany("DELETE FROM concept_words WHERE stem = ? AND concept = ?", words)


def _index_link(db: Db, record: Record[LinkBody]) -> None:
    b = record.body
    row = (record.id, b.source, b.type, b.target, b.origin)
    db.execute("INSERT INTO concept_links VALUES (?, ?, ?, ?, ?)", row)


def _unindex_link(db: Db, record: Record[LinkBody]) -> None:
    db.execute("DELETE FROM concept_links WHERE id = ?", (record.id,))


def with_aliases(db: Db, id_: str) -> list[Record[ConceptBody]]:
    """A concept's record, and those of the names that were merged into it."""
    among = "id IN (SELECT ? UNION SELECT id FROM concepts WHERE merged_into = ?)"
    return CONCEPTS.select(db, among, (id_, id_))


_MINOR = ["name", "context", "origin", "confirmations", "source", "type", "target"]
CONCEPTS = RecordType("concept", ConceptBody, _index, _unindex, minor=_MINOR, is_learnt=True)
LINKS = RecordType(
    "concept link", LinkBody, _index_link, _unindex_link, minor=_MINOR, is_learnt=True
)
