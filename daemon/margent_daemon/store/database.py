"""One SQLite file: a single writer, and readers that never wait for it."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import apsw

from margent_daemon.store import backup_folder
from margent_daemon.store.checkpoints import Checkpoints
from margent_daemon.store.migrations import Migration, migrate, refuse_if_unknown
from margent_daemon.store.table_versions import Versions
from margent_daemon.store.write_lock import BusyError, Rank, WriteLock
from margent_protocol.errors import StoreError
from margent_protocol.system.disk import flush

Db = apsw.Connection
# Takes a JSON array, so a list of any length is one parameter and one cached statement.
AMONG = "IN (SELECT value FROM json_each(?))"
DAMAGE = (apsw.CorruptError, apsw.NotADBError)

_BUSY_MILLISECONDS = 5_000  # for another program's lock
_BRIEF_MILLISECONDS = 20  # of that at a time, so that no hook queues behind a patient writer
_REFUSAL_SECONDS = 0.2  # longer than between two attempts
_SPARE_READERS = 8  # a pulse reads with one for each source, and opening one parses the schema
_WAL_BYTES_KEPT = 8 * 2**20
_SMALLEST_PAGE = 512  # SQLite may take a shorter file for a new store, and delete its log


def is_damage(error: BaseException) -> bool:
    return isinstance(error, DAMAGE) or isinstance(error.__cause__, DAMAGE)


def refuse_if_empty(path: Path) -> None:
    if path.exists() and path.stat().st_size < _SMALLEST_PAGE:
        raise apsw.CorruptError("the file is empty or cut short")


def _create(path: Path) -> None:
    """Creates a store under another name first, so that no kill leaves half of one."""
    path.parent.mkdir(exist_ok=True)
    backup_folder.delete(partial := path.with_name(f"{path.name}.partial"))
    try:
        with contextlib.closing(apsw.Connection(str(partial))) as db:
            db.pragma("journal_mode", "wal")
        backup_folder.delete(path)  # the log of a store that was deleted
        partial.replace(path)
    finally:
        backup_folder.delete(partial)


def _begin(db: Db) -> apsw.BusyError | None:
    db.set_busy_timeout(_BRIEF_MILLISECONDS)
    try:
        db.execute("BEGIN IMMEDIATE")
    except apsw.BusyError as error:
        return error
    finally:
        db.set_busy_timeout(_BUSY_MILLISECONDS)
    return None


def retired(instance: str) -> StoreError:
    return StoreError(f"the instance {instance} has just been renamed or removed; try again")


class Database:
    def __init__(
        self,
        path: Path,
        migrations: Sequence[Migration],
        *,
        rank: Rank = Rank.INSTANCE,
        back_up: Callable[[str], object] | None = None,  # before a migration, given the reason
    ) -> None:
        self.path = path
        self.writes = 0  # commits
        self.is_suspect = False  # damage was met while it was in use, maybe in another store
        self.is_retired = False  # its instance was renamed, merged or removed
        self.versions = Versions()
        self._watching = self.versions.watching if rank != Rank.REGISTRY else contextlib.nullcontext
        self.write_lock = WriteLock(str(path), rank)
        self._refused = -math.inf  # when another program last held the lock
        self._rank = rank
        self._must_flush = False
        self._readers: list[Db] = []
        self._is_durable = True
        try:
            refuse_if_empty(path)
            refuse_if_unknown(path, migrations)
            if not path.exists():
                _create(path)
            self._writer = self._connect()
            # Only `close` folds the log into the file, so a damaged one stays as it was found.
            self._writer.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            self._writer.pragma("journal_mode", "wal")
            self._writer.pragma("synchronous", "full")
            self._writer.pragma("fullfsync", True)  # or macOS leaves it in the drive's cache
            self._writer.pragma("secure_delete", True)
            self._writer.pragma("journal_size_limit", _WAL_BYTES_KEPT)
            self._checkpoints = Checkpoints(self._writer)
            migrate(self._writer, migrations, back_up)
        except apsw.Error as error:
            raise StoreError(f"{path} cannot be opened: {error}") from error
        self._inode = path.stat().st_ino

    def is_in_place(self) -> bool:
        """Whether the file is still there, and was neither emptied nor replaced."""
        try:
            status = self.path.stat()
        except OSError:
            return False
        return status.st_ino == self._inode and status.st_size >= _SMALLEST_PAGE

    @contextlib.contextmanager
    def reading(self) -> Iterator[Db]:
        """A connection that sees one snapshot."""
        try:
            db = self._readers.pop()
        except IndexError:
            db = self._connect()
            db.pragma("query_only", True)
        try:
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")  # which raises again for damage that the block passed over
        except BaseException as error:
            self.is_suspect |= is_damage(error)
            db.close(force=True)  # a traceback may hold a cursor, and with it the snapshot
            raise
        if len(self._readers) < _SPARE_READERS:
            self._readers.append(db)
        else:
            db.close()

    @contextlib.contextmanager
    def writing(self, *, durable: bool = True, patience: float | None = None) -> Iterator[Db]:
        """A transaction. One that is not `durable` survives a crash, but maybe not a power cut.

        With `patience`, it raises BusyError once another has held the writer for that many seconds,
        and hardly waits for another program's lock.
        """
        with self._begun(durable, patience) as db:
            try:
                yield db
                db.execute("COMMIT")
                if self._must_flush:
                    flush(f"{self.path}-wal")
                self.writes += 1
                self._checkpoints.keep_up(db)
            finally:
                self._must_flush = False
                if db.in_transaction:
                    db.execute("ROLLBACK")

    def is_busy(self, seconds: float) -> bool:
        """Whether the writer has been held this long, or another program has just refused it."""
        is_locked = time.monotonic() - self._refused < _REFUSAL_SECONDS
        return is_locked or self.write_lock.is_held_for(seconds)

    def make_durable(self) -> None:
        """Makes the open transaction survive a power cut, however it was begun."""
        self._must_flush = not self._is_durable  # SQLite's own setting is fixed until the commit

    @contextlib.contextmanager
    def _begun(self, durable: bool, patience: float | None) -> Iterator[Db]:
        deadline = time.monotonic() + (0 if patience else _BUSY_MILLISECONDS / 1_000)
        if self._rank == Rank.REGISTRY:
            patience = None  # its transactions are all short, and a hook cannot do without it
        while True:
            with self.exclusively(patience) as db:
                if durable != self._is_durable:
                    db.pragma("synchronous", "full" if durable else "normal")
                    self._is_durable = durable
                if not (refusal := _begin(db)):
                    yield db
                    return
                self._refused = time.monotonic()
            if time.monotonic() >= deadline:
                raise BusyError(f"{self.path} cannot be written: {refusal}") from refusal
            time.sleep(_BRIEF_MILLISECONDS / 1_000)

    @contextlib.contextmanager
    def exclusively(self, patience: float | None = None) -> Iterator[Db]:
        """The writer, outside any transaction. Raises BusyError if it stays taken."""
        with self.write_lock.held(patience):
            try:
                if self.is_retired:
                    raise retired(self.path.parent.name)
                with self._watching(self._writer):
                    yield self._writer
            except Exception as error:
                self.is_suspect |= is_damage(error)
                raise

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what has just been erased."""
        with self.exclusively() as db, contextlib.suppress(apsw.BusyError):
            db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def rewrite(self) -> bool:
        """Leave no trace of erased rows, not even the stale copies that moving rows leaves in a
        page. False if a long read keeps the old pages alive for now."""
        with self.exclusively() as db:
            db.execute("VACUUM")
            try:
                db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
            except apsw.BusyError:
                return False
        return True

    def drop_caches(self) -> None:
        """Frees the idle readers' caches, each of which may hold 2 MB of pages."""
        with contextlib.suppress(IndexError):
            for _ in range(len(self._readers)):
                db = self._readers.pop(0)
                db.release_memory()
                self._readers.append(db)

    def close(self) -> None:
        while self._readers:
            self._readers.pop().close()
        with self.exclusively() as db:
            if self.is_in_place() and not self.is_suspect:
                db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0)
            db.close()

    def discard(self) -> None:
        """Close a retired store, which nobody can be writing to."""
        while self._readers:
            self._readers.pop().close()
        self._writer.close()

    def _connect(self) -> Db:
        db = apsw.Connection(str(self.path), apsw.SQLITE_OPEN_READWRITE)
        db.set_busy_timeout(_BUSY_MILLISECONDS)
        return db
