"""Where backups and damaged files are kept: `.backups/<store>/<time>-<reason>.db`.

That is outside the instance's folder, so that a backup outlives its instance.
"""

import contextlib
import os
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from margent_daemon.text.clock import Clock, timestamp
from margent_protocol.address import BACKUPS

REGISTRY = "registry.db"  # no instance can have this name
DAMAGED = ".damaged"
JOURNALS = ("-wal", "-shm", "-journal")


class Backup(NamedTuple):
    at: float
    store: str
    reason: str
    path: Path
    size: int

    @property
    def id(self) -> str:
        return f"{self.store}/{self.path.stem}"

    @property
    def is_damaged(self) -> bool:
        return self.path.suffix == DAMAGED


class BackupFolder:
    def __init__(self, data: Path, clock: Clock) -> None:
        self._data = data
        self._clock = clock
        self.lock = threading.Lock()  # hold it to keep every backup in place

    def folder(self, store: str) -> Path:
        return self._data / BACKUPS / store

    def new_path(self, store: str, reason: str, suffix: str = ".db") -> Path:
        """Names a backup so that it sorts last, even when the clock has gone back."""
        (self._data / BACKUPS).mkdir(0o700, exist_ok=True)
        self.folder(store).mkdir(0o700, exist_ok=True)
        at = max([self._clock(), *(each.at + 1 for each in self.files(store))])
        name = timestamp(at)[:19].replace("-", "").replace(":", "")
        return self.folder(store) / f"{name}Z-{reason}{suffix}"

    def drop_unfinished(self) -> None:
        """Deletes what a killed daemon was copying, which no erasure would know of."""
        for path in self._data.glob(f"{BACKUPS}/*/*.partial*"):
            with contextlib.suppress(OSError):
                path.unlink()

    def sound(self, store: str | None = None) -> list[Backup]:
        """Lists the backups, newest first."""
        return [each for each in self.files(store) if not each.is_damaged]

    def files(self, store: str | None = None) -> list[Backup]:
        """Lists the backups and the damaged files, newest first."""
        found = []
        paths = self.folder(store).glob("*") if store else self._data.glob(f"{BACKUPS}/*/*")
        for path in paths:
            if path.suffix in (".db", DAMAGED):
                with contextlib.suppress(FileNotFoundError):  # rotated away just now
                    found.append(described(path.parent.name, path))
        return sorted(found, reverse=True)

    def with_reason(self, backup: Backup, reason: str) -> Backup:
        path = backup.path.with_stem(f"{backup.path.stem.partition('-')[0]}-{reason}")
        with self.lock:
            move(backup.path, path)
        return backup._replace(reason=reason, path=path)

    def rename(self, old: str, new: str) -> None:
        for each in self.files(old):
            folder = self.folder(new)
            folder.mkdir(0o700, exist_ok=True)
            if not (folder / each.path.name).exists():
                move(each.path, folder / each.path.name)
            with contextlib.suppress(OSError):
                each.path.parent.rmdir()


def described(store: str, path: Path) -> Backup:
    status, (start, _, reason) = path.stat(), path.stem.partition("-")
    try:
        at = datetime.strptime(start, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC).timestamp()
    except ValueError:
        at = status.st_mtime
    return Backup(at, store, reason, path, status.st_size)


def move(source: Path, target: Path) -> None:
    """Moves a database, its journals first, so that no new file meets an old journal."""
    for ending in (*JOURNALS, ""):
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{source}{ending}", f"{target}{ending}")


def delete(path: Path) -> None:
    for ending in (*JOURNALS, ""):
        Path(f"{path}{ending}").unlink(missing_ok=True)
