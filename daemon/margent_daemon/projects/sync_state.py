"""The git remote that this data folder syncs through, and how it went last time."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from margent_daemon.store.database import Db

_CREDENTIALS = re.compile(r"(?<=http://)[^/\s]+@|(?<=https://)[^/\s]+@|(?<=://)[^/\s:]*:[^/\s]*@")


class Remote(NamedTuple):
    url: str
    last_sync: str | None
    error: str | None
    progress: str | None


def find(registry: Db) -> Remote | None:
    row = registry.execute("SELECT * FROM sync_remote").get
    return Remote(*row) if row else None


def named(registry: Db) -> str | None:
    """Returns the sync remote as a message may name it."""
    remote = find(registry)
    return without_credentials(remote.url) if remote else None


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def choose(registry: Db, url: str | None) -> None:
    registry.execute("DELETE FROM sync_remote WHERE url IS NOT ?", (url,))
    if url and not find(registry):
        registry.execute("INSERT INTO sync_remote (url) VALUES (?)", (url,))


def note_success(registry: Db, url: str, at: str, progress: str) -> None:
    query = "UPDATE sync_remote SET last_sync = ?, progress = ?, error = NULL WHERE url = ?"
    registry.execute(query, (at, progress, url))


def note_failure(registry: Db, url: str, error: str) -> None:
    registry.execute("UPDATE sync_remote SET error = ? WHERE url = ?", (error, url))


def held_in(store: Db, project: str | None = None) -> list[tuple[str, str | None]]:
    """The ids by which sync knows all or one project's part of a store, with their projects."""
    rows = store.execute(
        "SELECT v.id, project FROM records r JOIN revisions v ON v.record = r.id"
        " WHERE parents = '[]' AND coalesce(project = ?1, ?1 IS NULL)"
        " UNION ALL SELECT id, project FROM chat_sessions WHERE coalesce(project = ?1, 1)",
        (project,),
    )
    return list(rows)


def leave_out(registry: Db, held: Iterable[tuple[str, str | None]]) -> None:
    """Keeps sync from bringing these back to this machine."""
    registry.executemany("INSERT OR REPLACE INTO sync_left_out VALUES (?, ?)", held)


def let_in(registry: Db, held: Iterable[tuple[str, str | None]]) -> None:
    """Ends `leave_out`. The next sync then compares everything, to find what it passed over."""
    before = registry.total_changes()
    registry.executemany("DELETE FROM sync_left_out WHERE id = ?", [(id_,) for id_, _ in held])
    if registry.total_changes() > before:
        registry.execute("UPDATE sync_remote SET progress = NULL")


def pair_instead(registry: Db, old: str, new: str) -> None:
    """Makes the projects that other machines had for one project here stand for another."""
    registry.execute(
        "UPDATE sync_projects SET ours = ?2 WHERE ours = ?1 AND theirs != ?1", (old, new)
    )
