"""How far sync has got. It moves on only after a push, so an interrupted sync is simply repeated.

Each store has a mark, and the registry has its token. If they differ, one of the two was restored
or replaced, and the next sync compares everything.
"""

import msgspec

from margent_daemon.store.database import Db
from margent_daemon.store.portable import Cursor


class Mark(msgspec.Struct):
    token: str = ""
    sent: int = 0  # the number of the last revision that the remote is known to have
    revision: str | None = None  # its id
    cursors: dict[str, Cursor] = {}  # for each portable


class Progress(msgspec.Struct):
    basis: str = ""  # all else that decides what is taken from a parcel
    commit: str | None = None
    tokens: dict[str, str] = {}  # by instance


def progress_in(text: str | None) -> Progress:
    return msgspec.json.decode(text or "{}", type=Progress)


def of(db: Db | None) -> Mark:
    """Returns a store's mark, or an empty one if its revisions are not those it counted."""
    if db is None:
        return Mark()
    text = db.execute("SELECT value FROM sync_marks WHERE name = 'mark'").get
    mark = msgspec.json.decode(text or "{}", type=Mark)
    there = db.execute("SELECT id FROM revisions WHERE n = ?", (mark.sent,)).get
    return mark if there == mark.revision else Mark()


def latest_revision(db: Db) -> tuple[int, str | None]:
    """Returns the latest revision that is no merge, since a merge may be replaced."""
    query = "SELECT n, id FROM revisions WHERE machine != '' ORDER BY n DESC LIMIT 1"
    return db.execute(query).get or (0, None)


def save(db: Db, mark: Mark) -> None:
    db.execute("REPLACE INTO sync_marks VALUES ('mark', ?)", (msgspec.json.encode(mark).decode(),))
