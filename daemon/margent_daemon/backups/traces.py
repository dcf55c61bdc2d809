"""Where text that was erased for privacy still is, and how to delete it there."""

import contextlib
import json
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

import apsw

from margent_daemon.area import Erased
from margent_daemon.backups import making
from margent_daemon.call import Call
from margent_daemon.store import shelf, snapshots
from margent_daemon.store.database import Db
from margent_daemon.store.shelf import Backup
from margent_daemon.text.layout import counted
from margent_daemon.text.phrases import Phrases

DAILY_SECONDS = 60.0
_PIECE_BYTES = 2**22
_OVERLAP_BYTES = 2**12
_WITH_TEXT = """
SELECT 1 FROM records WHERE id IN (SELECT value FROM json_each(?1)) AND body != '{}' UNION ALL
SELECT 1 FROM revisions WHERE record IN (SELECT value FROM json_each(?1)) AND body != '{}' LIMIT 1
"""


def of_records(call: Call, ids: Sequence[str]) -> list[Backup]:
    """The backups that hold these records. All stores' count, since records can move."""

    def holds(db: Db) -> bool:
        return bool(db.execute(_WITH_TEXT, (json.dumps(ids),)).get)

    return holding(call, holds, Phrases(ids))


def holding(
    call: Call, holds: Callable[[Db], bool], marks: Phrases, *, with_registry: bool = False
) -> list[Backup]:
    """The backups of which `holds` is true.

    A file that SQLite cannot read counts if its bytes hold one of `marks`, or none is given.
    """

    def counts(backup: Backup) -> bool:
        if not backup.is_damaged:
            try:
                with snapshots.connect(backup.path) as db:
                    return holds(db)
            except apsw.Error:
                pass
        return not marks or any(has_any(Path(f"{backup.path}{end}"), marks) for end in ("", "-wal"))

    call.core.jobs.wait_for(making.JOB, DAILY_SECONDS)  # it may be copying the text just now
    with making.rotating:
        return [
            backup
            for backup in call.core.stores.shelf.files()
            if (with_registry or backup.store != shelf.REGISTRY) and counts(backup)
        ]


def told(call: Call, backups: Sequence[Backup], erased: Erased) -> list[str]:
    """A line for each kind of place."""
    lines = [line for area in call.core.areas if area.copies for line in area.copies(call, erased)]
    stores = call.core.stores
    for name in sorted(stores.aside()):
        lines.append(f"{stores.aside_path(name)} was not searched. Restore it, then erase again.")
    if backups:
        command = shlex.join(["margent", "backup", "delete", *(b.id for b in backups), "--yes"])
        lines.insert(
            0, f"The text stays in {counted(len(backups), 'backup')}. To delete: {command}"
        )
    return lines


def has_any(path: Path, marks: Phrases) -> bool:
    """Whether a file's bytes hold one of the phrases."""
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        tail = b""
        while piece := file.read(_PIECE_BYTES):
            if marks.are_in(tail + piece):
                return True
            tail = piece[-_OVERLAP_BYTES:]
    return False
