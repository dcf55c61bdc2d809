"""Faults around a daemon. Each must be named while it lasts, and all be well once it is lifted."""

import contextlib
import itertools
import os
import resource
import subprocess

from faults.kills import locked
from harness import eventually
from margent_protocol import frames

_YEAR = 365 * 24 * 3_600
_RULE = "Use integer cents"


def can_mount(folder):
    with contextlib.suppress(OSError, subprocess.CalledProcessError), _small_disk(folder):
        return True
    return False


def _mount(*words):
    subprocess.run(["mount", *words], check=True, capture_output=True)


@contextlib.contextmanager
def _small_disk(folder):
    folder.mkdir(exist_ok=True)
    _mount("-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", folder)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def _begin(rig):
    rig.start()
    rig.remember(rig.pick.randint(3, 30))
    rig.ask("add", term="money", value=_RULE, kind="rule", paths=["*.py"])


def _is_refused(rig, cause, op="add", **fields):
    answer = rig.attempt(op, **fields or {"term": "refused", "value": "refused"})
    assert isinstance(answer, frames.Failure) and cause in answer.message, answer


def _gives_the_rule(rig):
    eventually(lambda: _RULE in rig.shop.edit("pay.py", session=rig.words(1)).context)


def _has_recovered(rig):
    rig.remember()
    rig.hooks()
    _gives_the_rule(rig)
    rig.check(excusing={"capture", "backups"})  # these tell of their last attempt until the next
    rig.stop()


def full_disk(rig):
    """It fills up at a random write, and stays full while the daemon is replaced."""
    with _small_disk(rig.machine.data):
        _begin(rig)
        held = {"value": "Ask first", "kind": "rule", "hold": True}
        rig.ask("add", term="schema", paths=["*.sql"], **held)
        rig.ask("add", term="deploy", commands=["make deploy"], **held)
        filler = rig.machine.data / "filler"
        _fill(filler, leaving=rig.pick.randrange(300_000))
        while isinstance(answer := rig.line.outcome(write := rig.a_write()), frames.Result):
            rig.note(write, answer)
        assert "The disk is full" in answer.message, answer
        _fill(filler)
        _is_refused(rig, "The disk is full", "todo", text="first", instance="new")
        assert rig.ask("query", text="money")["answer"]["value"] == _RULE
        assert rig.ask("pulse", topic="money")["memories"]
        _gives_the_rule(rig)
        assert rig.shop.edit("schema.sql").decision == ""
        assert rig.shop.bash("make deploy").decision == ""
        rig.check_guard()
        for end in (rig.kill, rig.stop):
            end()
            _fill(filler, leaving=0)
            rig.start()
            _fill(filler)
            _is_refused(rig, "The disk is full", term="long", value=rig.words(2_000))
        rig.hooks()
        filler.unlink()
        rig.ask("todo", text="first", instance="new")
        _has_recovered(rig)


def _fill(filler, leaving=0):
    with open(filler, "ab", buffering=0) as file:
        with contextlib.suppress(OSError):
            while file.write(bytes(2**16)):
                pass
        file.truncate(file.tell() - leaving)


def file_size_limit(rig):
    """Writes fail as on a full disk, with no need to mount one."""
    _begin(rig)
    limits = rig.daemon.rlimit(resource.RLIMIT_FSIZE)
    rig.daemon.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    _is_refused(rig, "I/O error")
    _is_refused(rig, "File too large", "todo", text="first", instance="new")
    _gives_the_rule(rig)
    rig.check_guard()
    rig.daemon.rlimit(resource.RLIMIT_FSIZE, limits)
    rig.ask("todo", text="first", instance="new")
    _has_recovered(rig)


def read_only_folder(rig):
    """First under a running daemon, and then with none."""
    data = rig.machine.data
    with _small_disk(data):
        _begin(rig)
        rig.stop()
        rig.start()
        _mount("--bind", "-o", "ro", data, data)
        try:
            _is_refused(rig, "is read-only")
            rig.hooks()
        finally:
            subprocess.run(["umount", "--lazy", data], check=True)
        _has_recovered(rig)
        _mount("-o", "remount,ro", data)
        assert "Read-only file system" in rig.shop.error("todo", "refused", status=3)
        rig.hooks()
        _mount("-o", "remount,rw", data)
        rig.start()
        _has_recovered(rig)


def locked_registry(rig):
    _begin(rig)
    with locked(rig.machine.data / "registry.db"):
        rig.check_guard()
        rig.hooks()
    _has_recovered(rig)


def locked_store(rig):
    _begin(rig)
    with locked(rig.machine.data / "shop/margent.db"):
        _is_refused(rig, "Another program has locked")
        assert rig.ask("query", text="money")["answer"]["value"] == _RULE
        _gives_the_rule(rig)
        rig.hooks()
    _has_recovered(rig)


def truncated_store(rig):
    """At a random length, with or without a daemon. What the backup holds must come back."""
    _begin(rig)
    rig.ask("backup")
    rig.stop()
    if is_open := rig.pick.random() < 0.5:
        rig.start()
        rig.memories()
    store = rig.machine.data / "shop/margent.db"
    os.truncate(store, rig.pick.randrange(store.stat().st_size - 4_096))
    if not is_open:
        rig.start()
    if isinstance(answer := rig.line.outcome(write := rig.a_write()), frames.Result):
        rig.note(write, answer)
    else:
        assert "is damaged" in answer.message, answer
    rig.hooks()
    assert "a store is damaged" in [c["summary"] for c in rig.ask("health.check")["checks"]]
    rig.ask("health.rebuild", yes=True)
    _has_recovered(rig)


def broken_config(rig):
    _begin(rig)
    config = rig.machine.data / "config.toml"
    rig.ask("config.set", key="guard_commands.make deploy", value="block")
    sound = config.read_bytes()
    rig.check_guard("make deploy")
    for spoilt in (sound[:-4], b"\xff" + rig.pick.randbytes(200), b"a = " + b"[" * 5_000, None):
        config.unlink()
        if spoilt:
            config.write_bytes(spoilt)
        else:
            config.symlink_to(config)
        rig.note(write := rig.a_write(), answer := rig.line.outcome(write))
        assert str(config) in answer.warning, answer
        rig.check_guard("make deploy")
    config.unlink()
    config.write_bytes(sound)
    assert not rig.attempt("todos").warning
    _has_recovered(rig)


def jumping_clock(rig):
    """By an hour and by years, each way. An edit wins over the last, whatever their times say."""
    rig.set_clock(0)
    _begin(rig)
    edited = next(iter(rig.acknowledged))
    jumps = [3_600, -3_600, rig.pick.randint(1, 30) * _YEAR, rig.pick.randint(-30, -1) * _YEAR]
    rig.pick.shuffle(jumps)
    for before, after in itertools.pairwise([0, *jumps, 0]):
        assert not rig.ask("gates.off", reason="a test")["on"]
        rig.set_clock(after)
        if abs(after - before) > _YEAR / 2:
            assert rig.ask("gates.status")["on"], "a pause outlasts the jump"
        rig.ask("gates.on")
        rig.remember()
        rig.acknowledged[edited] = rig.ask("edit", id=edited, value=rig.words(5))["value"]
        rig.ask("backup")
        rig.hooks()
        rig.check()
    _has_recovered(rig)
