"""Learning from the headings of indexed documents. A document is one source."""

import json
import zlib

from margent_daemon.sources.concepts import evidence
from margent_daemon.sources.concepts.evidence import DOCUMENT, Passage
from margent_daemon.store.database import Db
from margent_daemon.store.records import Stamp
from margent_daemon.text.clock import seconds_of

_FILES_LOOKED_AT, _FILES_LEARNT = 200, 5  # in a transaction
_HEADINGS = 50  # of a document
_SOURCE = f"'{DOCUMENT}' || n || ' ' || indexed"
_FILES = f"""
SELECT n, {_SOURCE}, project, indexed,
    EXISTS (SELECT 1 FROM concept_evidence WHERE source = {_SOURCE.replace(" n ", " f.n ")})
FROM docs_files f WHERE n > ? ORDER BY n LIMIT ?
"""


def version(db: Db) -> int:
    """Returns a number that changes when a document comes, changes or goes; 0 for none."""
    count, latest = db.execute("SELECT count(*), max(indexed) FROM docs_files").get
    return zlib.crc32(f"{count} {latest}".encode()) if count else 0


def withdraw_outdated(db: Db, stamp: Stamp) -> None:
    """Takes back what was learnt from documents that have changed or gone."""
    rows = db.execute(
        f"SELECT source FROM concept_evidence WHERE source GLOB '{DOCUMENT}*'"
        f" EXCEPT SELECT {_SOURCE} FROM docs_files"
    )
    doubted = evidence.withdraw(db, [source for (source,) in rows])
    evidence.drop_unfounded(db, doubted, stamp, even_confirmed=False)


def learn_after(db: Db, after: int, stamp: Stamp) -> int:
    """Learns a few documents past a number, and returns the last one's, or 0 at the end."""
    last = learnt = 0
    query = "SELECT trail FROM docs_nodes WHERE file = ? LIMIT ?"
    for last, source, project, at, is_known in list(db.execute(_FILES, (after, _FILES_LOOKED_AT))):
        if is_known:
            continue
        trails = (json.loads(trail) for (trail,) in db.execute(query, (last, _HEADINGS)))
        text = "\n\n".join(trail[-1] for trail in trails if trail)
        evidence.learn(db, Passage(source, text, seconds_of(at), project), stamp)
        if (learnt := learnt + 1) == _FILES_LEARNT:
            break
    return last
