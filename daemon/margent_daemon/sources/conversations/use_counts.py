"""How often each file, search and command was used. The text given here is already redacted."""

from collections.abc import Iterable

from margent_daemon.store.database import Db
from margent_protocol.operations.continuity import UseKind

JOB = "counting"
KEPT_DAYS = 90


def add(db: Db, session: str, at: str, uses: Iterable[tuple[str, str, UseKind, str]]) -> None:
    """Counts uses, each a tool call's id, a project, a kind and a text. A call counts once."""
    rows = [(session, *use, at) for use in uses]
    db.executemany("INSERT OR IGNORE INTO chat_uses VALUES (?, ?, ?, ?, ?, ?)", rows)
