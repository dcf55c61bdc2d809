"""A store for each checkout, holding what its shared files say now and the user trusts.

It is no instance: backups, exports and sync pass it by, it keeps no history, and it can be deleted.
It is brought up to date before it is read.
"""

import json
import math
import os
import shutil
import time
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from margent_daemon.indexing import refresher
from margent_daemon.indexing.watch import is_settled, stamp_of
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team import folder, marks
from margent_daemon.sources.memory.team.folder import File, Listing
from margent_daemon.sources.memory.team.marks import EVERYTHING, Mark
from margent_daemon.store.database import AMONG, DAMAGE, Database, Db
from margent_daemon.store.records import id_for
from margent_daemon.store.stores import GLOBAL
from margent_protocol.errors import StoreError
from margent_protocol.operations.team import FOLDER

# So that a new daemon reads only the files that changed while none ran.
_FILES = "CREATE TABLE IF NOT EXISTS shared_files (name TEXT PRIMARY KEY, file BLOB NOT NULL)"
# Versions found to be the user's, which stay so after git's reflog has expired.
_OWN = "CREATE TABLE IF NOT EXISTS shared_own (digest TEXT PRIMARY KEY) WITHOUT ROWID"
_CHANGED = "somebody else has changed it; `margent trust --dry-run` shows it, and `trust` uses it"
_decode_file = msgspec.msgpack.Decoder(File).decode


class State(NamedTuple):
    is_trusted: bool = False
    used: Mapping[str, File] = {}  # by id
    skipped: Mapping[str, str] = {}  # the reason, by name
    waiting: int = 0
    store: str | None = None


class _Mirror(refresher.Refresher):
    def __init__(self, checkout: Checkout) -> None:
        self.store = _store_for(checkout)
        super().__init__(f"team {self.store}", folder.is_memory)
        self._checkout = checkout
        self._listing = Listing({}, [])
        self._folder_stamps: list[str] = []
        self._inputs: object = None
        self._state = State()
        self._twins: set[str] = set()
        self._versions: list[int] = []  # of the user's own records, when twins were last sought

    def catch_up(self, call: Call) -> Listing:
        """Returns what the checkout's `.margent` folder holds now."""
        root = self._checkout.root
        # Git and most editors replace a file, which shows at once in its folder's stamp.
        stamps = [stamp_of(f"{root}/{name}") for name in self._listing.folders]
        if stamps != self._folder_stamps or not self.is_current(call):
            self.take_changes(call)
            began, listing = time.time(), folder.listing(root)
            self._listing, self._folder_stamps = listing, stamps
            is_large = len(listing.stamps) > refresher.LOOKED_AT_BY_HOOKS
            is_trusted = is_large and all(map(is_settled, listing.stamps.values()))
            watched = ["", *listing.folders] if is_large else []
            self.note_walk(call, began if is_trusted else -math.inf, root, watched)
        return self._listing

    def refreshed(self, call: Call, checkout: Checkout) -> State:
        listing = self.catch_up(call)
        trusted = marks.subjects(call, checkout, Mark.TRUSTED)
        if not trusted:
            skipped = {folder.NAME: listing.refusal} if listing.refusal else {}
            return State(skipped=skipped, waiting=len(listing.stamps))
        muted = marks.subjects(call, checkout, Mark.MUTED)
        inputs = (listing, trusted, muted)
        is_there = call.core.stores.path_of(self.store).exists()
        if self._have_twins_changed(call, checkout) or inputs != self._inputs or not is_there:
            self._inputs = None  # stays so if storing fails
            try:
                self._state = self._stored(call, checkout, listing, trusted, muted)
            except (StoreError, *DAMAGE):
                self._discard(call)
                self._state = self._stored(call, checkout, listing, trusted, muted)
            self._inputs = inputs
        return self._state

    def _have_twins_changed(self, call: Call, checkout: Checkout) -> bool:
        stores = _own_stores(call, checkout)
        versions, self._versions = self._versions, [s.versions.of("records".__eq__) for s in stores]
        return versions != self._versions and _twins(stores, self._state.used) != self._twins

    def _stored(
        self,
        call: Call,
        checkout: Checkout,
        listing: Listing,
        trusted: frozenset[str],
        muted: frozenset[str],
    ) -> State:
        (call.core.data / FOLDER).mkdir(exist_ok=True)
        with call.core.stores.open(self.store).writing(durable=False) as db:
            files = self._read(db, checkout, listing)
            state = _judged(files, trusted)
            if not state.is_trusted:
                state = _only_own(call, db, checkout, state)
            self._twins = _twins(_own_stores(call, checkout), state.used)
            wanted = {
                id_: replace(file.body, muted=id_ in muted, shared=file.name)
                for id_, file in state.used.items()
                if file.body and id_ not in self._twins
            }
            _hold_only(call, db, checkout.project.id, wanted)
        if listing.refusal:
            state = state._replace(skipped={folder.NAME: listing.refusal})
        return state._replace(store=self.store if wanted else None)

    def _read(self, db: Db, checkout: Checkout, listing: Listing) -> dict[str, File]:
        db.execute(_FILES)
        rows = db.execute("SELECT name, file FROM shared_files")
        known = {name: _decode_file(file) for name, file in rows}
        files = {}
        for name, stamp in sorted(listing.stamps.items()):
            file = known.get(name)
            if not (file and file.stamp == stamp):
                file = folder.read(checkout, name, stamp)
                file = file._replace(body=file.body and MEMORIES.redacted(file.body))
                row = (file.name, msgspec.msgpack.encode(file))
                db.execute("INSERT OR REPLACE INTO shared_files VALUES (?, ?)", row)
            files[file.name] = file
        db.executemany("DELETE FROM shared_files WHERE name = ?", zip(known.keys() - files.keys()))
        return files

    def _discard(self, call: Call) -> None:
        call.core.stores.close(self.store)
        path = call.core.stores.path_of(self.store)
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink()


def state_of(call: Call, checkout: Checkout) -> State:
    """Returns the state of a checkout's team files, which is the same throughout a call."""
    if (key := (_Mirror, checkout.root)) not in call.memo:
        call.memo[key] = _state_now(call, checkout)
    state: State = call.memo[key]
    return state


def shared_store(call: Call, checkout: Checkout) -> str | None:
    """Brings the mirror of a checkout's team files up to date, and returns its store's name."""
    return None if call.chosen_instance == GLOBAL else state_of(call, checkout).store


def memory_stores(call: Call, checkout: Checkout | None = None) -> list[InstanceStore]:
    """Returns the stores that a checkout reads, the caller's by default, with its team's mirror.

    Nothing that writes, exports or syncs may use these.
    """
    checkout = checkout or call.checkout
    name = shared_store(call, checkout)
    shared = [InstanceStore(name, db)] if name and (db := call.read(name)) else []
    return [*call.stores(*call.instances_of(checkout)), *shared]


def _state_now(call: Call, checkout: Checkout) -> State:
    if not folder.is_in(call, checkout.root):
        return State()
    if (mirror := refresher.shared(call, new := _Mirror(checkout))) is new:
        call.in_background("sweeping", _sweep)
    with mirror.lock:
        return mirror.refreshed(call, checkout)


def _sweep(call: Call) -> None:
    """Delete the stores of checkouts that have gone."""
    if not (present := list((call.core.data / FOLDER).glob("*"))):
        return
    known = registry.checkouts(call.registry())
    wanted = {_store_for(checkout) for checkout in known if os.path.isdir(checkout.root)}
    for path in present:
        if (store := f"{FOLDER}/{path.name}") not in wanted:
            call.core.stores.close(store)
            shutil.rmtree(path, ignore_errors=True)


def _store_for(checkout: Checkout) -> str:
    return f"{FOLDER}/{id_for(checkout.root, checkout.project.id)}"


def _judged(files: Mapping[str, File], trusted: frozenset[str]) -> State:
    used: dict[str, File] = {}
    skipped, waiting = {}, 0
    for file in sorted(files.values(), key=lambda file: len(file.name)):
        if file.problem:
            skipped[file.name] = file.problem
            continue
        # People start a new file by copying one.
        id_ = folder.id_by_name(file.name) if file.id in used else file.id
        if EVERYTHING in trusted or id_ in trusted:
            used[id_] = file._replace(id=id_)
        else:
            waiting += 1
    return State(EVERYTHING in trusted, used, skipped, waiting)


def _only_own(call: Call, db: Db, checkout: Checkout, state: State) -> State:
    """Keeps the files that say what the user shared, and skips those that others changed."""
    db.execute(_OWN)
    own = {digest for (digest,) in db.execute("SELECT digest FROM shared_own")}
    own |= marks.subjects(call, checkout, Mark.WROTE)
    used, skipped = {}, dict(state.skipped)
    for id_, file in state.used.items():
        digest = folder.digest(file.body)
        if digest in own or folder.was_written_here(checkout, file.name):
            db.execute("INSERT OR IGNORE INTO shared_own VALUES (?)", (digest,))
            used[id_] = file
        else:
            skipped[file.name] = _CHANGED
    return state._replace(used=used, skipped=skipped)


def _own_stores(call: Call, checkout: Checkout) -> list[Database]:
    return [*filter(None, map(call.core.stores.find, (checkout.project.instance, GLOBAL)))]


def _twins(stores: list[Database], used: Mapping[str, File]) -> set[str]:
    """Returns the ids that the user also keeps with the same text, to tell them once."""
    values = {id_: file.body.value for id_, file in used.items() if file.body}
    condition = f"id {AMONG} AND +state = 'live'"
    twins = set()
    for store in stores:
        with store.reading() as db:
            own = MEMORIES.select(db, condition, (json.dumps(list(values)),))
        twins |= {record.id for record in own if record.body.value == values[record.id]}
    return twins


def _hold_only(call: Call, db: Db, project: str, wanted: dict[str, MemoryBody]) -> None:
    """Makes the mirror hold these memories. An unchanged one keeps its revision."""
    new, stamp = dict(wanted), call.stamp()
    for record in MEMORIES.in_state(db):
        if wanted.get(record.id) == record.body:
            del new[record.id]
        else:
            MEMORIES.remove(db, record)
    for id_, body in new.items():
        MEMORIES.create(db, project, body, stamp, id_)
