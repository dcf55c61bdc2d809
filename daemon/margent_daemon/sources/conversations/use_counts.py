"""How often each file, search and command was used. The text given here is already redacted."""

from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.store.database import Db
from margent_protocol.operations.continuity import UseKind

_MOST_USES = 2**62  # SQLite takes no integer much larger

JOB = "counting"
KEPT_DAYS = 90


class Counted(NamedTuple):
    project: str
    kind: UseKind
    text: str
    uses: int
    sessions: int
    last: str


def add(db: Db, session: str, at: str, uses: Iterable[tuple[str, str, UseKind, str]]) -> None:
    """Counts uses, each a tool call's id, a project, a kind and a text. A call counts once."""
    rows = [(session, *use, at) for use in uses]
    db.executemany("INSERT OR IGNORE INTO chat_uses VALUES (?, ?, ?, ?, ?, ?)", rows)


def recurring(db: Db, project: str | None, at_least: int) -> list[Counted]:
    rows = db.execute(
        "SELECT project, kind, text, count(*), count(DISTINCT session_id), max(at) FROM chat_uses"
        " WHERE ?1 IS NULL OR project = ?1 GROUP BY 1, 2, 3 HAVING count(*) >= ?2",
        (project, min(at_least, _MOST_USES)),
    )
    return [Counted(*row) for row in rows]
