"""Where text that was erased for privacy still is, and how to delete it there."""

import contextlib
import json
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import apsw

from margent_daemon.admin.erasure.logs import Erased
from margent_daemon.projects import sync_state
from margent_daemon.runtime import backups
from margent_daemon.runtime.call import Call
from margent_daemon.store import backup_folder, pages, records, snapshots
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.database import Db
from margent_daemon.text.layout import counted
from margent_daemon.text.phrases import Phrases
from margent_daemon.transfer.sync.git_remote import BRANCH
from margent_protocol.operations.sync import FOLDER
from margent_protocol.system.disk import flush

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
        files = (Path(f"{backup.path}{end}") for end in ("", "-wal"))
        is_there = not marks or any(has_any(file, marks) for file in files)
        return is_there or any(map(marks.are_in, pages.seams(backup.path)))

    call.core.jobs.wait_for(backups.JOB, DAILY_SECONDS)  # it may be copying the text just now
    with call.core.stores.backups.lock:
        return [
            backup
            for backup in call.core.stores.backups.files()
            if (with_registry or backup.store != backup_folder.REGISTRY) and counts(backup)
        ]


def erase_in(backup: Backup, erase: Callable[[Db], bool]) -> None:
    """Replaces a backup if `erase` finds anything in a copy, so a kill leaves none half done."""
    partial = backup.path.with_suffix(".partial")
    try:
        partial.touch(0o600)
        with (
            contextlib.closing(
                apsw.Connection(str(backup.path), apsw.SQLITE_OPEN_READWRITE)
            ) as old,
            contextlib.closing(apsw.Connection(str(partial))) as db,
        ):
            db.pragma("journal_mode", "memory")
            with db.backup("main", old, "main") as copying:
                copying.step()
            with db:
                if not erase(db):
                    return
            db.execute("VACUUM")
        partial.replace(backup.path)
        flush(partial.parent)
    finally:
        partial.unlink(missing_ok=True)


def told(call: Call, backups: Sequence[Backup], erased: Erased) -> list[str]:
    """Returns a line for each kind of place that still holds erased text."""
    lines = [*_in_repositories(call, erased), *_on_the_remote(call, erased)]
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


def _in_repositories(call: Call, erased: Erased) -> Iterator[str]:
    files = {
        file
        for db in filter(None, map(call.read, erased.instances))
        for id_ in erased.records
        for revision in records.history(db, id_)
        if (file := revision.body.get("shared"))
    }
    for file in sorted(files):
        yield (
            f"It was shared as {file}. Commits of that file keep the text until you rewrite the "
            "repository's history, as with git-filter-repo."
        )


def _on_the_remote(call: Call, erased: Erased) -> Iterator[str]:
    mirror = call.core.data / FOLDER
    if erased.instances and (name := sync_state.named(call.registry())) and mirror.exists():
        yield (
            f"If it was synced, the text stays in the history of {name} and in its copy {mirror}. "
            f"To delete: sync every machine, delete the branch `{BRANCH.rpartition('/')[2]}` of "
            "the remote and have it collect its garbage, then sync every machine again. "
            "Each sends what it still has."
        )
