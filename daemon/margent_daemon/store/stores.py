"""The stores of a data folder, opened on first use, and the names that they may have."""

import contextlib
import functools
import itertools
import math
import os
import re
import threading
import time
import unicodedata
from collections.abc import Callable, Container, Iterator
from pathlib import Path

import apsw

from margent_daemon.store import backup_folder, pages, snapshots
from margent_daemon.store.backup_folder import REGISTRY as REGISTRY
from margent_daemon.store.backup_folder import Backup, BackupFolder
from margent_daemon.store.database import DAMAGE, Database, Db, is_damage, refuse_if_empty, retired
from margent_daemon.store.migrations import refuse_if_unknown
from margent_daemon.store.snapshots import Format
from margent_daemon.store.write_lock import Rank
from margent_daemon.text.clock import Clock, for_reading, timestamp
from margent_protocol import trouble
from margent_protocol.errors import DamagedError, StoreError
from margent_protocol.instance_names import LONGEST_NAME, RESERVED
from margent_protocol.instance_names import checked_name as checked_name
from margent_protocol.operations import team
from margent_protocol.system.disk import flush

GLOBAL = "global"
STORE_FILE = "margent.db"
MOST_DESCRIPTORS = 72  # without the registry's; macOS starts a process with 256 for everything


def is_mirror(name: str) -> bool:
    """Whether the store only mirrors a checkout's shared files. `Stores.names` leaves those out."""
    return name.startswith(f"{team.FOLDER}/")


def _rank_of(name: str) -> Rank:
    ranks = {GLOBAL: Rank.GLOBAL, REGISTRY: Rank.REGISTRY}
    return ranks.get(name, Rank.MIRROR if is_mirror(name) else Rank.INSTANCE)


def name_from(folder_name: str) -> str:
    """A valid name that resembles a folder's, with room for a suffix."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", folder_name).lower())
    name = "-".join(words)[: LONGEST_NAME - 12].rstrip("-") or "project"
    return f"{name}-project" if name == GLOBAL or RESERVED.fullmatch(name) else name


def free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name[: LONGEST_NAME - 6]}-{n}" for n in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def restore_command(name: str) -> str:
    return f"margent restore {'--registry' if name == REGISTRY else f'--instance {name}'}"


@functools.lru_cache(maxsize=256)  # each part of a hook asks, and paths are slow to build
def _path_of(data: Path, name: str) -> Path:
    return data / name if name == REGISTRY else data / name / STORE_FILE


class Stores:
    """A data folder's stores. A damaged one is set aside, and refused from then on."""

    def __init__(self, data: Path, clock: Clock, instances: Format, registry: Format) -> None:
        self.backups = BackupFolder(data, clock)
        self._data = data
        self._clock = clock
        self._format, self._registry_format = instances, registry
        self._open: dict[str, Database] = {}
        self._retired: dict[str, float] = {}  # when, on the monotonic clock
        self._opening: dict[str, threading.Lock] = {}
        self._copying: dict[str, threading.Lock] = {}
        for folders in ("*", f"{team.FOLDER}/*"):
            for journal in data.glob(f"{folders}/{STORE_FILE}-journal"):
                pages.undo_unfinished(journal.with_name(STORE_FILE))

    def open(self, name: str, known_at: float = math.inf) -> Database:
        """The store of an instance, or the registry. Creates it if need be.

        A name that was retired since `known_at` is refused, or a late write would be stranded.
        """
        store = self._open.get(name)
        if store and store.is_in_place() and self._retired.get(name, -math.inf) < known_at:
            return store
        with self._lock(name):
            if self._retired.get(name, -math.inf) >= known_at:
                raise retired(name)
            store = self._open.get(name)
            if not (store and store.is_in_place()):
                self.close(name)
                store = self._open[name] = self._opened(name)
            return store

    def find(self, name: str) -> Database | None:
        """Opens a store only if it exists, so that a mistyped name leaves no folder behind."""
        store = self._open.get(name)
        if store and store.is_in_place():
            return store
        return self.open(name) if self.exists(name) else None

    def exists(self, name: str) -> bool:
        path = self.path_of(name)
        return path.exists() or os.path.exists(f"{path}{backup_folder.DAMAGED}")

    def path_of(self, name: str) -> Path:
        return _path_of(self._data, name)

    def format_of(self, name: str) -> Format:
        return self._registry_format if name == REGISTRY else self._format

    def names(self) -> list[str]:
        """Lists the instances that have a store, without those that are set aside."""
        return sorted(path.parent.name for path in self._data.glob(f"*/{STORE_FILE}"))

    def close(self, name: str) -> None:
        if store := self._open.pop(name, None):
            store.close()

    def fold_log(self, name: str) -> None:
        if store := self._open.get(name):
            store.fold_log()

    def drop_caches(self) -> None:
        for store in list(self._open.values()):
            store.drop_caches()

    def close_all(self) -> None:
        for name in list(self._open):
            self.close(name)

    @contextlib.contextmanager
    def retiring(self, name: str) -> Iterator[Db]:
        """The store's writer, outside a transaction. Unless the block raises, the store goes."""
        store = self.open(name)
        with contextlib.ExitStack() as closing_down:
            with store.exclusively() as db:
                yield db
                closing_down.enter_context(self._lock(name))
                store.is_retired, self._retired[name] = True, time.monotonic()
                self._open.pop(name, None)
            store.discard()
            store.path.unlink()  # before its log, without which it would seem whole and not be
            backup_folder.delete(store.path)

    def adopt(self, name: str, file: Path) -> None:
        """Makes a closed store that of a new instance."""
        with self._lock(name):
            if self.exists(name):
                raise StoreError(f"an instance {name} has just been made")
            backup_folder.delete(self.path_of(name))  # any log that a crash left
            file.replace(self.path_of(name))

    # Backups

    def snapshot(
        self, name: str, reason: str, note: str = "", should_stop: Callable[[], bool] | None = None
    ) -> Backup:
        with self._copying.setdefault(name, threading.Lock()):
            refuse_if_empty(source := self.path_of(name))
            refuse_if_unknown(source, self.format_of(name).migrations)
            target = self.backups.new_path(name, reason)
            try:
                snapshots.write(source, target, self.format_of(name), note, should_stop)
            except DAMAGE:
                if store := self._open.get(name):
                    store.is_suspect = True
                raise
            return backup_folder.described(name, target)

    def replace(self, name: str, new: Path, reason: str, note: str = "") -> Backup | None:
        """Puts a closed store in this one's place. Returns what is kept of the old one."""
        path, kept = self.path_of(name), None
        with self._lock(name):
            with contextlib.suppress(*DAMAGE):
                self.close(name)
            if path.exists():
                try:
                    kept = self.snapshot(name, reason, note)
                except (*DAMAGE, apsw.SQLError):
                    self._set_aside(name)
            path.parent.mkdir(0o700, exist_ok=True)
            for ending in backup_folder.JOURNALS:
                Path(f"{path}{ending}").unlink(missing_ok=True)
            new.replace(path)
            flush(path.parent)
            trouble.recovered(str(self._data), f"{trouble.STORE}.{name}")
            damaged = self._shelve_damaged(name)
            return kept or damaged

    # Damage

    def aside_path(self, name: str) -> Path:
        return Path(f"{self.path_of(name)}{backup_folder.DAMAGED}")

    def is_aside(self, name: str) -> bool:
        return self.aside_path(name).exists() and not self.path_of(name).exists()

    def aside(self) -> list[str]:
        folders = (
            path.parent.name for path in self._data.glob(f"*/{STORE_FILE}{backup_folder.DAMAGED}")
        )
        return [name for name in (REGISTRY, *sorted(folders)) if self.is_aside(name)]

    def in_use(self) -> list[str]:
        return list(self._open)

    def suspects(self) -> list[str]:
        return [name for name, store in list(self._open.items()) if store.is_suspect]

    def set_aside(self, name: str) -> None:
        with self._lock(name):
            self._set_aside(name)

    def refusal(self, name: str) -> DamagedError:
        salvage = "`margent repair --yes` saves every row that can still be read"
        if backups := self.backups.sound(name):
            when = for_reading(timestamp(backups[0].at))
            salvage += f", and `{restore_command(name)}` goes back to the backup of {when}"
        return DamagedError(
            f"{self.path_of(name)} is damaged, and set aside as {self.aside_path(name).name}. "
            f"{salvage}."
        )

    def _lock(self, name: str) -> threading.Lock:
        """Returns the lock for opening one store, so a long migration holds up no other."""
        return self._opening.setdefault(name, threading.Lock())

    def _make_room(self, opening: Database) -> None:
        """Rests the stores that were used least recently, until the others' descriptors fit."""
        stores = list(self._open.items())
        awake = [store for name, store in stores if name != REGISTRY and store.descriptors]
        for store in sorted(awake, key=lambda each: each.used):
            if sum(each.descriptors for each in awake) < MOST_DESCRIPTORS:
                break
            if store is not opening:
                store.rest()

    def _opened(self, name: str) -> Database:
        if self.is_aside(name):
            raise self.refusal(name)
        try:
            return Database(
                self.path_of(name),
                self.format_of(name).migrations,
                rank=_rank_of(name),
                back_up=None if is_mirror(name) else functools.partial(self.snapshot, name),
                make_room=self._make_room,
            )
        except StoreError as error:
            if not is_damage(error):
                raise
            self._set_aside(name)
            if is_mirror(name):
                return self._opened(name)
            raise self.refusal(name) from error.__cause__

    def _set_aside(self, name: str) -> None:
        if not self.path_of(name).exists():
            return
        if store := self._open.get(name):
            store.is_suspect = True
        self.close(name)
        if is_mirror(name):  # it is made anew from the files
            backup_folder.delete(self.path_of(name))
            return
        self._shelve_damaged(name)
        backup_folder.move(self.path_of(name), self.aside_path(name))
        with contextlib.suppress(OSError):
            trouble.failed(str(self._data), f"{trouble.STORE}.{name}", self._clock())

    def _shelve_damaged(self, name: str) -> Backup | None:
        if not self.aside_path(name).exists():
            return None
        target = self.backups.new_path(name, "set-aside", backup_folder.DAMAGED)
        backup_folder.move(self.aside_path(name), target)
        return backup_folder.described(name, target)
