"""The tables that find live memories. All of it can be rebuilt from the records."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence

from margent_daemon.search.embeddings.vector_table import VectorTable
from margent_daemon.search.questions import spelt_out
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.body import MemoryBody, split_source
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import Record, RecordType
from margent_daemon.text import globs
from margent_daemon.text.words import key_of, stems_of, telling_terms

_MEANING_CHARS = 1_000

_REWRITTEN_PER_ERASED = 100  # memories whose words cost as much to rewrite as one's to erase
_SECURE = "INSERT INTO memory_text (memory_text, rank) VALUES ('secure-delete', ?)"


def _texts(db: Db, numbers: Sequence[int]) -> dict[int, str]:
    records = MEMORIES.numbered(db, numbers)
    return {record.n: meaning_of(secrets.masked(record.body)) for record in records}


def meaning_of(body: MemoryBody) -> str:
    return spelt_out(" ".join([body.term, *body.cues, body.value[:_MEANING_CHARS]]))


VECTORS = VectorTable("memory_vectors", _texts)


EVERY_MEMORY = ""  # a stem that every memory has, so that its count is the total


def _index(db: Db, record: Record[MemoryBody]) -> None:
    body = secrets.masked(record.body)
    if body != record.body:
        db.execute("INSERT INTO memory_secrets VALUES (?)", (record.n,))
    is_withheld = body.value == secrets.WITHHELD
    is_silent = body.muted or is_withheld
    value = "" if is_withheld else body.value
    texts = (body.term, " ".join(body.cues), f"{value} {body.category or ''}")
    columns = [" ".join(stems_of(text)) for text in texts]
    keys = (key_of(record.body.term), body.category and key_of(body.category))
    names = [[sorted(t.forms) for t in telling_terms(name)] for name in (body.term, *body.cues)]
    traits = (is_silent, body.is_standing and not is_silent, record.updated, json.dumps(names))
    db.execute(
        "INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (record.n, record.project, body.kind, *keys, *traits, *columns),
    )
    VECTORS.queue(db, record.n)
    db.execute(
        "INSERT INTO memory_text (rowid, title, cues, body) VALUES (?, ?, ?, ?)",
        (record.n, *columns),
    )
    db.executemany(
        "INSERT INTO memory_stems VALUES (?, 1) ON CONFLICT DO UPDATE SET memories = memories + 1",
        _distinct(columns),
    )
    if not is_silent or (not body.muted and (body.hold or body.forbid)):
        _index_paths(db, record)
        _index_commands(db, record)


def _index_commands(db: Db, record: Record[MemoryBody]) -> None:
    traits = (record.project, record.revision, record.body.is_binding, record.body.hold)
    db.executemany(
        "INSERT OR IGNORE INTO memory_commands VALUES (?, ?, ?, ?, ?, ?)",
        [(record.n, pattern, *traits) for pattern in record.body.commands],
    )


def _index_paths(db: Db, record: Record[MemoryBody]) -> None:
    body = record.body
    has_exceptions = any(glob.startswith("!") for glob in body.globs)
    exceptions = json.dumps(body.globs) if has_exceptions else None
    rows = [(glob, record.project, exceptions) for glob in globs.selecting(body.globs)]
    if body.source and body.source_project and not body.is_binding:
        rows.append((globs.exactly(split_source(body.source).file), body.source_project, None))
    traits = (record.revision, body.is_binding, body.hold, bool(body.forbid))
    db.executemany(
        "INSERT OR IGNORE INTO memory_paths VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (glob.folder, record.n, glob.pattern, glob.ending, *scope, glob.specificity, *traits)
            for glob, *scope in rows
        ],
    )


def _unindex(db: Db, record: Record[MemoryBody]) -> None:
    key = (record.n,)
    columns = db.execute("SELECT title, cues, body FROM memories WHERE n = ?", key).get
    db.execute("DELETE FROM memory_text WHERE rowid = ?", key)
    db.execute("DELETE FROM memories WHERE n = ?", key)
    db.execute("DELETE FROM memory_paths WHERE n = ?", key)
    db.execute("DELETE FROM memory_commands WHERE n = ?", key)
    db.execute("DELETE FROM memory_secrets WHERE n = ?", key)
    VECTORS.drop(db, record.n)
    stems = _distinct(columns)
    db.executemany("UPDATE memory_stems SET memories = memories - 1 WHERE stem = ?", stems)
    db.executemany("DELETE FROM memory_stems WHERE stem = ? AND memories = 0", stems)


def _distinct(columns: Iterable[str]) -> list[tuple[str]]:
    return [(stem,) for stem in {EVERY_MEMORY, *" ".join(columns).split()}]


MEMORIES = RecordType(
    "memory",
    MemoryBody,
    _index,
    _unindex,
    patterns=["forbid"],
    minor=["origin", "anchor", "weight"],
    from_files=["imported"],
)


def with_term(db: Db, project: str | None, kind: str, term: str) -> Record[MemoryBody] | None:
    """The newest live memory with this kind and term, whatever it applies to."""
    return next(iter(namesakes(db, project, kind, term)), None)


def namesakes(db: Db, project: str | None, kind: str, term: str) -> list[Record[MemoryBody]]:
    """The live memories with this kind and term, the newest first."""
    query = (
        "SELECT n FROM memories WHERE term_key = ? AND project IS ? AND kind = ? ORDER BY n DESC"
    )
    numbers = [n for (n,) in db.execute(query, (key_of(term), project, kind))]
    return MEMORIES.numbered(db, numbers) if numbers else []


def holds_secret(db: Db, n: int) -> bool:
    """Whether a live memory was found to hold a secret when it was indexed."""
    return bool(db.execute("SELECT 1 FROM memory_secrets WHERE n = ?", (n,)).get)


def with_secrets(db: Db) -> list[Record[MemoryBody]]:
    """The live memories that hold a secret, the newest first."""
    query = "SELECT n FROM memory_secrets ORDER BY n DESC"
    return MEMORIES.numbered(db, (n for (n,) in db.execute(query)))


def mask_secrets(db: Db) -> None:
    """Takes the secrets of an earlier format's memories out of the index and the concepts."""
    numbers = [n for (n,) in db.execute("SELECT n FROM memories ORDER BY n")]
    for n in numbers:
        for record in MEMORIES.numbered(db, [n]):
            if secrets.masked(record.body) != record.body:
                _unindex(db, record)
                _index(db, record)
                db.execute("DELETE FROM concept_cursors WHERE feed = 'memories'")  # learnt anew


def standing(db: Db) -> list[Record[MemoryBody]]:
    """Returns the memories for the start of a session, unless they are muted."""
    return MEMORIES.numbered(
        db, (n for (n,) in db.execute("SELECT n FROM memories WHERE is_standing"))
    )


def frequencies(db: Db, stems: Iterable[str]) -> dict[str, int]:
    """How many memories have each of these stems, for those that any has."""
    query = f"SELECT stem, memories FROM memory_stems WHERE stem {AMONG}"
    return dict(db.execute(query, (json.dumps(list(stems)),)))


@contextlib.contextmanager
def erasing_project(db: Db, project: str) -> Iterator[None]:
    """Rewrites the index once after the block, if the project has many memories.

    Erasing a memory's words in place takes longer the larger the index is.
    """
    query = "SELECT count(*) FILTER (WHERE project = ?), count(*) FROM memories"
    erased, total = db.execute(query, (project,)).get
    if erased * _REWRITTEN_PER_ERASED <= total:
        yield
        return
    db.execute(_SECURE, (0,))
    yield
    db.execute("INSERT INTO memory_text (memory_text) VALUES ('optimize')")
    db.execute(_SECURE, (1,))
