import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_SECONDS
from margent_daemon.indexing.throttle import paced
from margent_daemon.projects import git
from margent_daemon.runtime import jobs, scheduler
from margent_daemon.runtime.call import Call, Caller


@pytest.fixture
def endless(monkeypatch):
    """So that only what a test does can end a wait."""
    monkeypatch.setattr(scheduler, "_TURN_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(scheduler, "_LONGEST_WAIT_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(jobs, "_GATHER_SECONDS", 10 * PATIENCE_SECONDS)


def test_a_computation_without_statements_can_give_way(endless):
    turns, order = scheduler.Scheduler(), []

    def compute():
        with turns.giving_way():
            (lambda: order.append("job"))()

    with ThreadPoolExecutor() as threads, turns.hook_turn():
        threads.submit(compute)
        time.sleep(0.05)
        order.append("hook")
    assert order == ["hook", "job"]


def test_another_hook_and_an_indexer_wait_for_the_hook_that_is_being_answered(
    lab, clocked, endless
):
    lab.add("port", "8443")
    core, order = clocked.core, []

    def hook():
        with core.scheduler.hook_turn():
            order.append("second hook")

    def index():
        call = Call(core, Caller("/", {}))
        for _ in paced(call, [1]):
            call.write("lab").execute("DELETE FROM receipts")
            order.append("indexer")

    with ThreadPoolExecutor() as threads, core.scheduler.hook_turn():
        others = [threads.submit(hook), threads.submit(index)]
        time.sleep(0.05)
        order.append("first hook")
    assert [each.result() for each in others] == [None, None]
    assert order[0] == "first hook" and len(order) == 3


def test_a_hook_that_hangs_holds_up_neither_hooks_nor_jobs(monkeypatch):
    shared, order = scheduler.Scheduler(), []
    with shared.hook_turn(), shared.hook_turn():
        order.append("second hook")
    monkeypatch.setattr(scheduler, "_TURN_SECONDS", 10 * PATIENCE_SECONDS)
    with shared.hook_turn():
        shared.give_way()
        order.append("job")
    assert order == ["second hook", "job"]


def test_long_work_goes_on_once_the_requests_are_answered(monkeypatch):
    monkeypatch.setattr(scheduler, "_LONGEST_LULL_WAIT_SECONDS", PATIENCE_SECONDS)
    shared = scheduler.Scheduler()
    with ThreadPoolExecutor() as threads, shared.counting_request():
        work = threads.submit(shared.wait_for_lull)
        time.sleep(0.05)
        assert not work.done()
    assert work.done()


def test_a_job_stops_gathering_when_it_is_waited_for(endless):
    running = jobs.Jobs()
    running.start("counting here", running.gather)
    running.wait_for("counting", PATIENCE_SECONDS)
    assert not running.is_busy()


def test_a_slow_git_in_one_project_holds_up_no_hook_in_another(lab, clocked, monkeypatch):
    lab.add("money", "Use cents", "--kind", "rule", "--path", "pay/**")
    huge, began, answered = clocked.repository("huge"), threading.Event(), threading.Event()

    def slowly(_repository):
        began.set()
        assert answered.wait(PATIENCE_SECONDS)

    monkeypatch.setattr(git, "root_commit_of", slowly)
    with ThreadPoolExecutor() as threads:
        listing = threads.submit(huge.text, "list")
        began.wait()
        assert "Use cents" in lab.edit("pay/tax.py").context
        answered.set()
        assert "No memories" in listing.result()
