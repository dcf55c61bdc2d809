"""One SQLite file: a single writer, and readers that never wait for it.

Connections open on demand, so a store that nobody is using can rest without any.
"""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import apsw

from margent_daemon.store import backup_folder, pages
from margent_daemon.store.checkpoints import Checkpoints
from margent_daemon.store.migrations import Migration, migrate, refuse_if_unknown
from margent_daemon.store.readers import Readers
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
_WAL_BYTES_KEPT = 8 * 2**20


def is_damage(error: BaseException) -> bool:
    return isinstance(error, DAMAGE) or isinstance(error.__cause__, DAMAGE)


def refuse_if_empty(path: Path) -> None:
    if path.exists() and path.stat().st_size < pages.SMALL:
        # SQLite may take it for a new store, and delete its log.
        raise apsw.CorruptError("the file is empty or cut short")


def _create(path: Path, migrations: Sequence[Migration], rank: Rank) -> None:
    """Creates a store under another name first, so that no kill leaves half of one."""
    path.parent.mkdir(exist_ok=True)
    backup_folder.delete(partial := path.with_name(f"{path.name}.partial"))
    try:
        if rank == Rank.REGISTRY:  # no copy would do, since each names its own machine
            with contextlib.closing(apsw.Connection(str(partial))) as db:
                db.pragma("journal_mode", "wal")
        else:
            partial.write_bytes(pages.empty_store(tuple(migrations)))
            flush(partial)
        backup_folder.delete(path)  # the log of a store that was deleted
        partial.replace(path)
    finally:
        backup_folder.delete(partial)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextlib.contextmanager
def _briefly(db: Db) -> Iterator[None]:
    """Hardly waits for the lock of another connection."""
    db.set_busy_timeout(_BRIEF_MILLISECONDS)
    try:
        yield
    finally:
        db.set_busy_timeout(_BUSY_MILLISECONDS)


def _begin(db: Db) -> apsw.BusyError | None:
    try:
        with _briefly(db):
            db.execute("BEGIN IMMEDIATE")
    except apsw.BusyError as error:
        return error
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
        make_room: Callable[["Database"], object] = lambda _: None,  # before each new connection
    ) -> None:
        self.path = path
        self.writes = 0  # commits
        self.used = time.monotonic()
        self.is_suspect = False  # damage was met while it was in use, maybe in another store
        self.is_retired = False  # its instance was renamed, merged or removed
        self.versions = Versions()
        self._watching = self.versions.watching if rank != Rank.REGISTRY else contextlib.nullcontext
        self.write_lock = WriteLock(str(path), rank)
        self._refused = -math.inf  # when another program last held the lock
        self._rank = rank
        self._must_flush = False
        self._make_room = make_room
        self._readers = Readers(self._connect)
        self._writer: Db | None = None
        self._is_durable = True
        self._is_closed = False
        self._left_as: tuple[int, int, int] | None = None  # the file's stamp, while it rests
        try:
            refuse_if_empty(path)
            refuse_if_unknown(path, migrations)
            if not path.exists():
                _create(path, migrations, rank)
            migrate(self._open_writer(), migrations, back_up)
        except (apsw.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"{path} cannot be opened: {cause}") from error
        self._inode = path.stat().st_ino

    @property
    def descriptors(self) -> int:
        """How many it holds: the file and the log for each connection, and the log's index."""
        connections = self._readers.most + (self._writer is not None)
        return connections and 2 * connections + 1

    def is_in_place(self) -> bool:
        """Whether the file is still there, and was neither emptied nor replaced."""
        left_as = self._left_as
        try:
            status = self.path.stat()
        except OSError:
            return False
        if left_as and left_as is self._left_as:  # a closed file's inode may be given to another
            return _stamp(status) == left_as
        return status.st_ino == self._inode and status.st_size >= pages.SMALL

    @contextlib.contextmanager
    def reading(self) -> Iterator[Db]:
        """A connection that sees one snapshot."""
        self.used = time.monotonic()
        try:
            with self._readers.lent() as db:
                db.execute("BEGIN")
                yield db
                db.execute("COMMIT")  # which raises again for damage that the block passed over
        except BaseException as error:
            self.is_suspect |= is_damage(error)
            raise

    @contextlib.contextmanager
    def kept_open(self) -> Iterator[None]:
        """For a block with a read-only connection of its own, which would leave the log behind."""
        with self._readers.lent() as db:
            db.pragma("user_version")
            yield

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
                if self._has_small_pages:
                    self._enlarge(db, if_outgrown=True)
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
                self.used = time.monotonic()
                with self._watching(db := self._writer or self._open_writer()):
                    yield db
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

    def expect_much(self) -> None:
        """Readies a small store for one long transaction."""
        with self.exclusively() as db:
            if self._has_small_pages:
                self._enlarge(db, if_outgrown=False)

    def fold_log(self) -> None:
        """Empties the log into the file, as closing would, unless that means waiting."""
        with self.write_lock.if_free() as is_free:
            if is_free and self._writer and not self.is_suspect:
                with contextlib.suppress(apsw.Error), _briefly(self._writer):
                    self._writer.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def drop_caches(self) -> None:
        self._readers.drop_caches()

    def rest(self) -> None:
        """Closes the connections until they are next needed, unless one is in use."""
        with self.write_lock.if_free() as is_free:
            if not is_free or self.is_suspect or self.is_retired or not self.is_in_place():
                return
            with self._readers.shut_out() as is_alone, contextlib.suppress(OSError):
                if is_alone:
                    self._close_writer()
                    self._left_as = _stamp(self.path.stat())

    def close(self) -> None:
        self._readers.close()
        with self.write_lock.held():
            self._is_closed = True
            self._close_writer()

    def discard(self) -> None:
        """Close a retired store, which nobody can be writing to."""
        self._readers.close()
        if self._writer:
            self._writer.close()

    def _enlarge(self, db: Db, *, if_outgrown: bool) -> None:
        with contextlib.suppress(apsw.Error):  # nothing is lost, and the next commit tries again
            if if_outgrown and not pages.are_outgrown(db):
                return
            with self._readers.shut_out() as is_alone:
                if is_alone:
                    with _briefly(db):  # it fails if any other connection is open
                        db.pragma("journal_mode", "delete")
                    db.pragma("synchronous", "full")
                    self._is_durable = True
                    pages.enlarge(db)
                    self._has_small_pages = pages.are_small(db)

    def _open_writer(self) -> Db:
        if self._is_closed:
            raise StoreError(f"{self.path} has just been closed; try again")
        db = self._connect()
        # Only a sound store's log is folded into the file, so a damaged one stays as it was found.
        db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        db.pragma("journal_mode", "wal")
        db.pragma("synchronous", "full")
        db.pragma("fullfsync", True)  # or macOS leaves it in the drive's cache
        db.pragma("secure_delete", True)
        db.pragma("journal_size_limit", _WAL_BYTES_KEPT)
        self._checkpoints, self._has_small_pages = Checkpoints(db), pages.are_small(db)
        self._writer, self._is_durable = db, True
        return db

    def _close_writer(self) -> None:
        db, self._writer = self._writer, None
        if db:
            if self.is_in_place() and not self.is_suspect:
                db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0)
            db.close(force=True)

    def _connect(self) -> Db:
        if self.is_retired:
            raise retired(self.path.parent.name)
        self._left_as = None
        self._make_room(self)
        db = apsw.Connection(str(self.path), apsw.SQLITE_OPEN_READWRITE)
        db.set_busy_timeout(_BUSY_MILLISECONDS)
        return db
