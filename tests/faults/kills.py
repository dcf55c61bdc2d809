"""`kill -9` at a random moment of some work. The next daemon is then sent the same request."""

import contextlib
import threading
import time

import apsw

from faults.rig import result_of
from transcripts import Transcript


def opened(path, flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE):
    return contextlib.closing(apsw.Connection(str(path), flags))


def value_in(path, query, *values):
    with opened(path, apsw.SQLITE_OPEN_READONLY) as db:
        db.set_busy_timeout(10_000)
        return db.execute(query, values).get


@contextlib.contextmanager
def locked(path):
    with opened(path) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


class Work:
    """`prepare` gives the requests, and `verify` their results once all have been answered."""

    is_a_job = False  # the next daemon goes on with it unasked, so its stage is read before that

    def __init__(self, rig, is_large=False):
        self.rig = rig
        self.padding = "x" * 1_000 * is_large  # only a large job is parsed by workers
        self.round = 0
        self.seconds = None  # that it takes, as last seen

    def stage(self):
        """How far the work had got, as the next daemon finds it."""
        raise NotImplementedError

    def wait(self):
        """For what goes on after the answers. False if the daemon is killed first."""
        return True


def stage_of(done, total):
    return "nothing stored" if not done else "all stored" if done == total else "partly stored"


class Writes(Work):
    def prepare(self):
        self._before = len(self.rig.acknowledged)
        self._writes = [self.rig.a_write() for _ in range(8)]
        return self._writes

    def stage(self):
        return stage_of(len(self.rig.memories()) - self._before, len(self._writes))

    def verify(self, answers):
        for write, answer in zip(self._writes, answers, strict=True):
            self.rig.note(write, answer)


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
        return stage_of(self._stored() - self._before, 2 * self._SESSIONS * self._TURNS)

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
        return stage_of(len(self._parses() - self._before), self._FILES + 1)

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
        return stage_of(has_received + (self._remote_tip() != self._tip), 2)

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
    if has_finished := len(answers) == len(requests) and work.wait():
        work.seconds = time.monotonic() - began
    else:
        work.seconds *= 1.05  # or one quick round would keep the later kills from the work's end
    if killer:
        killer.cancel()
        killer.join()
    rig.kill()
    if not work.is_a_job:
        rig.start()
    stage = None if has_finished else work.stage()
    if work.is_a_job:
        rig.start()
    answers += [rig.line.outcome(request) for request in requests[len(answers) :]]
    for answer in answers:
        result_of(answer)
    work.verify(answers)
    rig.check()
    return stage
