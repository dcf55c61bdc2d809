"""The transaction protocol, as the code enforces it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from margent_daemon.runtime.call import Call, Caller
from margent_daemon.service.areas import handlers
from margent_daemon.service.dispatch import Dispatcher
from margent_daemon.sources.memory import notes
from margent_daemon.store import database
from margent_daemon.store.lease import LeaseEndedError
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.store.write_lock import BusyError, LockOrderError
from margent_protocol import frames
from margent_protocol.operations.notes import Todo


@pytest.fixture
def call(lab, clocked):
    lab.add("port", "8443")
    return Call(clocked.core, Caller(str(lab.path), clocked.env))


@pytest.mark.parametrize("order", [(REGISTRY, "lab"), (REGISTRY, GLOBAL), (GLOBAL, "lab")])
def test_locks_in_the_wrong_order_raise_at_once(call, order):
    with pytest.raises(LockOrderError), call.transaction():
        for name in order:
            call.write(name)
    with call.transaction():
        for name in reversed(order):
            call.write(name)


def test_a_lock_that_the_thread_holds_raises_at_once(call):
    with call.transaction():
        call.write("lab")
        with pytest.raises(LockOrderError), call.core.stores.open("lab").writing():
            pass


def test_of_two_threads_that_wait_for_each_other_one_gives_up(clocked):
    both = threading.Barrier(2)

    def move(source, target):
        with clocked.core.stores.open(source).writing():
            both.wait()
            with clocked.core.stores.open(target).writing():
                pass

    with ThreadPoolExecutor() as threads:
        moves = [threads.submit(move, *names) for names in ("ab", "ba")]
    errors = [error for each in moves if (error := each.exception())]
    assert errors and all(isinstance(error, BusyError) for error in errors)


@pytest.mark.parametrize("get", [Call.read, Call.write])
def test_a_connection_cannot_be_used_after_its_commit(call, get):
    with call.transaction():
        db = get(call, "lab")
        call.commit()
        with pytest.raises(LeaseEndedError):
            db.execute("SELECT 1")
        assert get(call, "lab").execute("SELECT count(*) FROM memories").get == 1


@pytest.mark.parametrize(("second", "flushes"), [(False, 0), (True, 1)])
def test_a_later_wish_for_durability_is_honoured(call, monkeypatch, second, flushes):
    flushed = []
    monkeypatch.setattr(database, "flush", flushed.append)
    with call.transaction():
        call.write("lab", durable=False).execute("DELETE FROM receipts")
        call.write("lab", durable=second)
    assert len(flushed) == flushes


def test_a_handler_that_commits_early_is_not_run_again_by_a_retry(lab, call, monkeypatch):
    def commit_early(op, call):
        reply = notes.todo(op, call)
        call.commit()
        return reply

    monkeypatch.setitem(handlers(), Todo, commit_early)
    request = frames.Argv(b"one request", b"", b"", b"todo\0Send receipts")
    first, second = (Dispatcher(call.core).answer(request, call.caller) for _ in range(2))
    assert first == second and lab.json("todos")["total"] == 1
