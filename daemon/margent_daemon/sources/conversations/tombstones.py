"""What was erased from a store, and no ingest, import or hook may bring back."""

import json
from collections.abc import Iterable

from margent_daemon.store.database import AMONG, Db


def has_session(db: Db, id_: str) -> bool:
    return bool(db.execute("SELECT 1 FROM chat_erased_sessions WHERE id = ?", (id_,)).get)


def among(db: Db, uuids: Iterable[str]) -> set[str]:
    rows = db.execute(f"SELECT uuid FROM chat_erased WHERE uuid {AMONG}", (json.dumps([*uuids]),))
    return {uuid for (uuid,) in rows}


def pruned_before(db: Db) -> str:
    """Returns the time before which all was pruned, or "" if nothing was."""
    return db.execute("SELECT max(before) FROM chat_pruned").get or ""
