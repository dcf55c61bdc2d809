"""Deleting concepts, and moving or erasing a project's bookkeeping."""

import json
from collections.abc import Sequence

from msgspec.structs import replace

from margent_daemon.sources.concepts.bodies import CONCEPTS, LEARNT, LINKS
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import Stamp

# Of `concepts c`.
UNTOUCHED = (
    f"origin = '{LEARNT}' AND confirmations = 0 AND merged_into IS NULL"
    " AND NOT EXISTS (SELECT 1 FROM concepts WHERE merged_into = c.id)"
)


def purge(db: Db, ids: Sequence[str], stamp: Stamp) -> None:
    """Erases concepts with their links and all text in their history."""
    if not ids:
        return
    listed = json.dumps(ids)
    touching = f"id IN (SELECT id FROM concept_links WHERE source {AMONG} OR target {AMONG})"
    for link in LINKS.select(db, touching, (listed, listed)):
        LINKS.purge(db, link, stamp)
        db.execute("DELETE FROM concept_evidence WHERE subject = ?", (link.id,))
    for record in CONCEPTS.select(db, f"id {AMONG}", (listed,)):
        CONCEPTS.purge(db, record, stamp)
    merged = f"id IN (SELECT id FROM concepts WHERE merged_into {AMONG})"
    for alias in CONCEPTS.select(db, merged, (listed,)):
        CONCEPTS.revise(db, alias, "unmerged", stamp, replace(alias.body, merged_into=None))
    db.execute(f"DELETE FROM concept_uses WHERE concept {AMONG}", (listed,))


def prunable(db: Db, ids: Sequence[str]) -> set[str]:
    """Keeps the concepts that nobody wrote, confirmed, merged or removed."""
    query = f"SELECT id FROM concepts c WHERE id {AMONG} AND {UNTOUCHED}"
    rows = db.execute(query, (json.dumps(ids),))
    return {id_ for (id_,) in rows}
