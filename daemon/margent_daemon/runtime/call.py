"""What a handler is given, and what it returns.

A handler is a plain function that runs in a worker thread. What it reads comes from one snapshot
of each store, and what it writes is committed when it returns.
"""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from propcache.api import cached_property

from margent_daemon.projects import homes, namesakes, registry
from margent_daemon.projects.registry import Checkout, Project, Use
from margent_daemon.runtime.core import Core
from margent_daemon.runtime.settings import Settings
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.database import Database, Db
from margent_daemon.store.lease import Rota, leased
from margent_daemon.store.records import Stamp
from margent_daemon.store.stores import GLOBAL, REGISTRY, checked_name
from margent_daemon.store.write_lock import BusyError
from margent_daemon.text.clock import in_zone, timestamp
from margent_daemon.text.redaction import redact
from margent_protocol.errors import CancelledError, DamagedError, InputError, NotFoundError
from margent_protocol.messages import suggesting
from margent_protocol.system import paths
from margent_protocol.trouble import is_scripted
from margent_protocol.wire import AGENT_VARIABLES

ResultT = TypeVar("ResultT", bound=msgspec.Struct, covariant=True)

# Whoever has held a store's writer for this many seconds is not waited for. A read that must bring
# an index up to date sits out an indexer's transaction, but not an import.
HOOKS_PATIENCE = 0.05
READS_PATIENCE = 0.5
_MOST_SNAPSHOTS = 8  # held until the commit; the stores that a call reads beyond those take turns


@dataclass(frozen=True)
class Reply(Generic[ResultT]):
    result: ResultT
    text: str
    status: int = 0  # 1 for "no answer" and "found something"


@dataclass(frozen=True)
class Caller:
    folder: str
    variables: Mapping[str, str]
    instance: str | None = None  # from --instance
    channel: str = "command"
    cancelled: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[str, int, int], None] | None = None
    request_id: bytes = b""  # the same when a caller sends its request again
    agreed_plan: str | None = None  # the only one that its `yes` is for
    # For a hook, whose jobs would share the interpreter with it: what to start once it is answered.
    deferred: list[Callable[[], None]] | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)  # only for sync's git

    @property
    def is_agent(self) -> bool:
        return self.channel == "mcp" or any(name in self.variables for name in AGENT_VARIABLES)

    @property
    def is_scripted(self) -> bool:
        return is_scripted(self.variables.get("CLAUDE_CODE_ENTRYPOINT", ""))

    @property
    def author(self) -> str:
        return "agent" if self.is_agent else "person"


class InstanceStore(NamedTuple):
    """A store that a read covers."""

    instance: str
    db: Db


class Call:
    def __init__(self, core: Core, caller: Caller) -> None:
        self.core = core
        self.caller = caller
        self.written: dict[str, Db] = {}
        self.has_redacted = False  # then the answer says so
        self.remarks: list[str] = []  # the warnings among the lines of the answer's text
        self.has_failed = False  # in a part that the answer goes without
        self.can_write = True  # if not, a read goes without its tallies and new vectors
        self.patience = HOOKS_PATIENCE if caller.channel == "hook" else None
        self.gives_way = caller.channel == "job"  # to hooks, before each statement
        self.backups: dict[str, Backup] = {}  # made for this call, by store
        self.before_writing: Callable[[str], object] | None = None  # given the store
        self.plan = ""  # a digest of what it would destroy
        self._began = time.monotonic()
        self._read: dict[str, Db | None] = {}
        self._rota: Rota | None = None
        self.has_committed = False  # a write, before the call's end
        self.memo: dict[Hashable, Any] = {}  # for what must stay the same throughout the call
        self._writers: dict[str, Database] = {}
        self._snapshots = contextlib.ExitStack()
        self._transactions = contextlib.ExitStack()
        self._afterwards: list[Callable[[], None]] = []
        self._real_path: Callable[[str], str] = paths.real
        self._of_file: Callable[[str, str], Checkout | None] = functools.partial(
            core.projects.of_file, is_hook=caller.channel == "hook"
        )
        if caller.channel == "hook":  # which is brief, and whose parts ask about the same file
            self._real_path = functools.cache(self._real_path)
            self._of_file = functools.cache(self._of_file)

    @contextlib.contextmanager
    def transaction(self) -> Iterator["Call"]:
        """Runs a block, and commits what it wrote unless it raises."""
        with in_zone(self.caller.variables.get("TZ")):
            try:
                with self._transactions, self._snapshots:
                    yield self
            except BaseException:
                self._afterwards.clear()
                raise
            finally:
                self.commit()  # also after a failure, since a hook's other parts go on

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """Runs one part of a transaction, and commits it or rolls it back by itself.

        A step that only read leaves its snapshots to the next.
        """
        try:
            yield
        except BaseException:
            with self.transaction():
                raise
        if self.written or self._afterwards:
            self.commit()

    def commit(self) -> None:
        """Commits now and ends the snapshots. Using an earlier connection then raises."""
        self.has_committed |= bool(self.written)
        self.written, self._read, self._rota = {}, {}, None
        with self._transactions:
            self._snapshots.close()  # first: one that outlasts the commit keeps the log growing
        actions, self._afterwards = self._afterwards, []  # one that fails drops the rest
        for action in actions:
            action()

    def after_commit(self, action: Callable[[], None]) -> None:
        self._afterwards.append(action)

    def bookkeeping(self, work: Callable[["Call"], object]) -> None:
        """Runs a write that the answer does not depend on, in a call of its own after this one.

        If a store's writer is taken, it is queued as a job, so that no read or hook waits.
        """

        def is_done(patience: float | None) -> bool:
            own = Call(self.core, self.caller)
            own.patience = patience
            try:
                with own.transaction():
                    work(own)
            except BusyError as error:
                if error.__cause__:  # another program's lock, which may never end
                    raise
                return False
            return True

        def when_free() -> None:
            while not (self.core.jobs.stopping.is_set() or is_done(None)):
                pass

        def now_or_later() -> None:
            if not is_done(HOOKS_PATIENCE):
                self.core.jobs.enqueue(f"bookkeeping {self.instance}", when_free)

        if self.can_write:
            self.after_commit(now_or_later)

    # Stores

    def read(self, instance: str) -> Db | None:
        """Returns a snapshot of an instance's store, or None if nothing was stored there."""
        if instance in self.written:
            return self.written[instance]
        if instance not in self._read:
            store = self.core.stores.find(instance)
            self._read[instance] = self._snapshot(instance, store) if store else None
        return self._read[instance]

    def _snapshot(self, instance: str, store: Database) -> Db:
        def begin(until: contextlib.ExitStack) -> Db:
            return self._lend(instance, until.enter_context(store.reading()), until)

        if len(self._read) < _MOST_SNAPSHOTS or instance in (GLOBAL, REGISTRY):
            return begin(self._snapshots)
        self._rota = self._rota or self._snapshots.enter_context(Rota())
        return self._rota.reader(begin)

    def write(self, instance: str, *, durable: bool = True) -> Db:
        """Returns a store's writer, in a transaction. Raises LockOrderError out of `Rank`."""
        if instance not in self.written:
            if self.before_writing:
                self.before_writing(instance)
            store = self.core.stores.open(instance, self._began)
            writing = store.writing(durable=durable, patience=self.patience)
            db = self._transactions.enter_context(writing)
            self.written[instance] = self._lend(instance, db, self._transactions)
            self._writers[instance] = store
        elif durable:
            self._writers[instance].make_durable()
        return self.written[instance]

    def _lend(self, instance: str, db: Db, until: contextlib.ExitStack) -> Db:
        """Returns the connection as a handler gets it: usable only until the next commit."""
        if self.gives_way and instance != REGISTRY:  # which hooks need, so nothing pauses with it
            db.exec_trace = self._give_way
            until.callback(setattr, db, "exec_trace", None)
        return until.enter_context(leased(db))

    def _give_way(self, *_: object) -> bool:
        if REGISTRY not in self.written:
            self.core.scheduler.give_way()
        return True

    def is_busy(self, instance: str) -> bool:
        """Whether a long write holds the instance's store, so that no update is worth awaiting."""
        store = self.core.stores.find(instance)
        return bool(store and store.is_busy(self.patience or READS_PATIENCE))

    def registry(self) -> Db:
        if (db := self.read(REGISTRY)) is None:
            reading = self.core.stores.open(REGISTRY).reading()
            db = self._lend(REGISTRY, self._snapshots.enter_context(reading), self._snapshots)
            self._read[REGISTRY] = db
        return db

    def stores(self, *instances: str) -> list[InstanceStore]:
        """The stores that exist among these instances, or this call's, and then `global`."""
        names = dict.fromkeys([*(instances or [self.instance]), GLOBAL])
        found = []
        for name in names:
            try:
                if db := self.read(name):
                    found.append(InstanceStore(name, db))
            except DamagedError:
                # The loss of `global` must not stop every instance.
                if name != GLOBAL or len(names) == 1:
                    raise
        return found

    # Place

    @cached_property
    def home(self) -> str:
        return paths.real(self.caller.variables.get("HOME") or Path.home())

    @cached_property
    def checkout(self) -> Checkout:
        return self.checkout_at(self.path("."))

    @cached_property
    def chosen_instance(self) -> str | None:
        """The instance that the caller named, if it did."""
        named = self.caller.instance
        if named is None:
            named = self.caller.variables.get("MARGENT_INSTANCE") or None
        return None if named is None else checked_name(named)

    @cached_property
    def instance(self) -> str:
        own = self.checkout.project.instance  # also when one is chosen: the folder may be ignored
        return self.chosen_instance or own

    def checkout_at(self, folder: str) -> Checkout:
        if homes.STAND_INS in folder and (
            absent := homes.stood_for(self.registry(), self.core.data, folder)
        ):
            return absent
        checkout = self.core.projects.of_folder(
            folder, self.home, is_hook=self.caller.channel == "hook"
        )
        if self.caller.channel != "hook":
            self.core.projects.identify(checkout)
        self._read.pop(REGISTRY, None)  # an earlier snapshot may lack it
        return checkout

    def checkout_of_file(self, path: str) -> Checkout | None:
        """The checkout that holds a real path, wherever the caller is. Raises Ignored."""
        found = self._of_file(path, self.home)
        return found or (self.checkout if self.checkout.relative(path) else None)

    def instances_of(self, checkout: Checkout | None) -> list[str]:
        """Returns the instances that keep a checkout's knowledge, or the chosen one."""
        if checkout is None or checkout.project.id == self.checkout.project.id:
            return [self.instance]
        return [checkout.project.instance, *filter(None, [self.chosen_instance])]

    def claim(self) -> Project:
        """Notes that something is about to be stored for the caller's project, and returns it."""
        use = Use.VISITED if self.caller.channel in ("hook", "job") else Use.FILLED
        self.core.projects.claim(self.checkout, use)
        self._read.pop(REGISTRY, None)
        return self.checkout.project

    def path(self, typed: str) -> str:
        """The real path of what the caller typed."""
        if "\0" in typed:
            raise InputError("a path cannot hold a NUL character")
        if typed == "~" or paths.slashed(typed).startswith("~/"):
            typed = self.home + typed[1:]
        if not (self.caller.folder or os.path.isabs(typed)):
            raise InputError("the current folder has been deleted")
        return self._real_path(os.path.join(self.caller.folder, paths.from_shell(typed)))

    def folder(self, typed: str) -> str:
        if not os.path.isdir(folder := self.path(typed)):
            raise NotFoundError(f"{typed} is not a folder")
        return folder

    def project_named(self, typed: str) -> Project:
        """Finds a project by name, id or folder. A name in this instance wins."""
        known = registry.projects(self.registry())
        named = [p for p in known if typed.casefold() in (p.name.casefold(), p.id) and p.claimed]
        if not named and "/" in typed:
            named = [project for project in known if self.project_name(project.id) == typed]
        if len(named) > 1:
            named = [project for project in named if project.instance == self.instance] or named
        if len(named) > 1:
            ids = ", ".join(project.id for project in named)
            raise InputError(
                f"several projects are called {typed!r}; give a folder or an id: {ids}"
            )
        if named:
            return named[0]
        if os.path.isdir(folder := self.path(typed)):
            return self.checkout_at(folder).project
        if typed.casefold() == self.checkout.project.name.casefold():
            return self.checkout.project
        names = [project.name for project in known]
        raise NotFoundError(suggesting(f"there is no project {typed!r}", typed, names))

    def narrowed_to(self, typed: str | None) -> str | None:
        """The project id for a `--project` option."""
        return None if typed is None else self.project_named(typed).id

    def project_name(self, project_id: str | None) -> str | None:
        return project_id and (namesakes.name_of(self.registry(), project_id) or project_id)

    # The rest

    @cached_property
    def settings(self) -> Settings:
        return self.core.settings.load().settings

    def redacted(self, typed: str) -> str:
        """What may be stored of the caller's own text."""
        clean = redact(typed)
        self.has_redacted |= clean != typed
        return clean

    def now(self) -> str:
        return timestamp(self.core.clock())

    def stamp(self) -> Stamp:
        return Stamp(registry.machine(self.registry()), self.now())

    def end_if_cancelled(self) -> None:
        if self.caller.cancelled.is_set() or self.core.jobs.stopping.is_set():
            raise CancelledError("cancelled")

    def progress(self, message: str, done: int, total: int) -> None:
        """Reports progress, and raises CancelledError if the request was cancelled."""
        self.end_if_cancelled()
        if self.caller.on_progress:
            self.caller.on_progress(message, done, total)

    def in_background(self, key: str, work: Callable[["Call"], None]) -> None:
        """Run `work` as a job, in a call of its own from the same place."""
        own = self.caller
        caller = Caller(own.folder, own.variables, own.instance, "job", environment=own.environment)

        def job() -> None:
            if own.deferred is None:
                self.core.scheduler.give_way()
            else:  # a hook's
                self.core.scheduler.admit()
            with Call(self.core, caller).transaction() as call:
                work(call)

        if self.caller.deferred is None:
            self.core.jobs.start(key, job)
        else:
            self.caller.deferred.append(functools.partial(self.core.jobs.start, key, job))
