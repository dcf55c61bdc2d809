"""`kill -9` at a random moment of some work. The next daemon is then sent the same request."""

import contextlib
import threading
import time

import apsw

from faults.rig import result_of
from margent_daemon.admin import migrations
from transcripts import Transcript

_MIGRATIONS = migrations.STORE


def opened(path, flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE):
    return contextlib.closing(apsw.Connection(str(path), flags))


@contextlib.contextmanager
def locked(path):
    with opened(path) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


class Work:
    """`prepare` gives the requests, and `verify` their results once all have been answered."""

    def __init__(self, rig, is_large=False):
        self.rig = rig
        self.padding = "x" * 1_000 * is_large  # only a large job is parsed by workers
        self.round = 0
        self.seconds = None  # that it takes, as last seen

    def stage(self):
        """How far the work had got, as the next daemon finds it."""
        raise NotImplementedError


def _stage(done, total):
    return "nothing stored" if not done else "all stored" if done == total else "partly stored"


class Writes(Work):
    def prepare(self):
        self._before = len(self.rig.acknowledged)
        self._writes = [self.rig.a_write() for _ in range(8)]
        return self._writes

    def stage(self):
        return _stage(len(self.rig.memories()) - self._before, len(self._writes))

    def verify(self, answers):
        for write, answer in zip(self._writes, answers, strict=True):
            self.rig.note(write, answer)


class Migrations(Work):
    """A store of an earlier format appears, and is migrated by the first request to it."""

    def prepare(self):
        rig, self._name = self.rig, f"old-{self.round}"
        self._memories = rig.memories()
        self._format = rig.pick.choice(_MIGRATIONS[:-1]).number
        draft = rig.machine.folder(self._name).path  # where no daily backup meets it half made
        self._path = draft / "margent.db"
        with opened(":memory:") as model, opened(rig.machine.data / "shop/margent.db") as source:
            for migration in (m for m in _MIGRATIONS if m.number <= self._format):
                model.execute(migration.sql).fetchall()
            source.execute("VACUUM INTO ?", (str(self._path),))
            self._take_back_to(model)
        self._path = draft.rename(rig.machine.data / self._name) / "margent.db"
        return [rig.line.request("list", instance=self._name)]

    def _take_back_to(self, model):
        schema = "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY rootpage"
        wanted = set(model.execute(schema))
        with opened(self._path) as db:
            db.pragma("synchronous", "off")
            with db:
                for kind, name, sql in db.execute(schema).fetchall():
                    if (kind, name, sql) not in wanted:
                        db.execute(f"DROP {kind} IF EXISTS {name}")
            assert set(db.execute(schema)) == wanted, "a migration alters a table: undo it here"
            db.pragma("user_version", self._format)
            db.pragma("journal_mode", "wal")

    def stage(self):
        with opened(self._path, apsw.SQLITE_OPEN_READONLY) as db:
            found = db.pragma("user_version")
        assert found in (self._format, _MIGRATIONS[-1].number)
        if found > self._format:
            return "all stored"
        has_begun = any(self.rig.machine.data.glob(f".backups/{self._name}/*"))
        return "partly stored" if has_begun else "nothing stored"

    def verify(self, answers):
        assert self.rig.memories(self._name) == self._memories
        self.rig.check()
        self.rig.ask("instances.remove", name=self._name, yes=True)


class Ingest(Work):
    _SESSIONS, _TURNS = 3, 100

    def prepare(self):
        self._before = self._stored()
        for _ in range(self._SESSIONS):
            transcript = Transcript(self.rig.shop)
            for _ in range(self._TURNS):
                transcript.user(self.rig.words(6), padding=self.padding).assistant(
                    self.rig.words(12)
                )
            folder = transcript.write().parent
        return [self.rig.line.request("index-chat", **{"from": str(folder)})]

    def _stored(self):
        return self.rig.ask("chat.list", page_size=1)["total"]

    def stage(self):
        return _stage(self._stored() - self._before, 2 * self._SESSIONS * self._TURNS)

    def verify(self, answers):
        assert self.stage() == "all stored"


class Scans(Work):
    """Every file changes, and then imports and calls a function of this round."""

    _FILES = 150

    def prepare(self):
        name = f"pay_{self.round}"
        self.rig.shop.write("base.py", f"def {name}():\n    pass\n")
        for n in range(self._FILES):
            text = f"from base import {name}\n\n\ndef step_{n}():\n    {name}()\n#{self.padding}"
            self.rig.shop.write(f"step_{n}.py", text)
        self._before = self._parses()
        return [self.rig.line.request("scan", dir=".")]

    def _parses(self):
        with opened(self.rig.machine.data / "shop/margent.db", apsw.SQLITE_OPEN_READONLY) as db:
            return set(db.execute("SELECT digest FROM code_parses"))

    def stage(self):
        return _stage(len(self._parses() - self._before), self._FILES + 1)

    def verify(self, answers):
        assert result_of(answers[0])["files"] == self._FILES + 1
        uses = self.rig.ask("code.uses", name=f"pay_{self.round}", limit=1_000)["uses"]
        calls = {use["file"] for use in uses if use["certain"] and use["line"] == 5}
        assert calls == {f"step_{n}.py" for n in range(self._FILES)}


class Sync(Work):
    """Both machines have news, so the one that is killed fetches, merges and pushes."""

    def __init__(self, rig, other):
        super().__init__(rig)
        self._other = other
        self._remote = rig.machine.root / "remote.git"
        rig.shop.git("init", "-q", "--bare", self._remote)
        for each in (rig, other):
            each.ask("sync.remote", url=str(self._remote))
        self._shared = {}

    def prepare(self):
        self._share(self._other)
        self._other.ask("sync")
        self._share(self.rig)
        self._tip = self._remote_tip()
        return [self.rig.line.request("sync")]

    def _share(self, rig):
        for _ in range(3):
            value = rig.words(12)
            added = rig.ask("add", instance="global", term=rig.words(3), value=value)
            self._shared[added["id"]] = value

    def _remote_tip(self):
        return (self._remote / "refs/heads/margent").read_text()

    def stage(self):
        has_received = self.rig.memories("global") == self._shared
        return _stage(has_received + (self._remote_tip() != self._tip), 2)

    def verify(self, answers):
        self._other.ask("sync")
        assert self._other.memories("global") == self.rig.memories("global") == self._shared
        self.rig.acknowledged |= self._shared


def interrupt(work):
    """One round. The stage at which the kill landed, or None if all had been answered by then."""
    rig = work.rig
    work.round += 1
    requests, answers = work.prepare(), []
    killer = (
        threading.Timer(rig.pick.random() * work.seconds, rig.daemon.kill) if work.seconds else None
    )
    began = time.monotonic()
    if killer:
        killer.start()
    for request in requests:
        if (answer := rig.line.outcome(request)) is None:
            break
        answers.append(answer)
    if has_finished := len(answers) == len(requests):
        work.seconds = time.monotonic() - began
    else:
        work.seconds *= 1.05  # or one quick round would keep the later kills from the work's end
    if killer:
        killer.cancel()
        killer.join()
    rig.kill()
    rig.start()
    stage = None if has_finished else work.stage()
    answers += [rig.line.outcome(request) for request in requests[len(answers) :]]
    for answer in answers:
        result_of(answer)
    work.verify(answers)
    rig.check()
    return stage
