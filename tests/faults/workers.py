"""Workers that are killed, or left behind by a killed daemon."""

import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from faults import kills
from faults.rig import result_of
from gateways import FAULTY
from harness import eventually


def killed_parser(rig):
    rig.start()
    rig.remember()
    for work in (kills.Scans(rig, is_large=True), kills.Ingest(rig, is_large=True)):
        (request,) = work.prepare()
        with ThreadPoolExecutor() as threads:
            answer = threads.submit(rig.line.outcome, request)
            while not (has_killed := _kill_a_parser(rig)) and not answer.done():
                time.sleep(0.005)
        assert has_killed, "the work ended before any parser was seen"
        result_of(answer.result())
        work.verify([answer.result()])
    rig.check()
    rig.stop()


def _kill_a_parser(rig):
    for child in rig.daemon.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            if child.cmdline()[-1:] == ["margent_daemon.indexing.workers"]:
                child.kill()
                return True
    return False


def killed_gateway_worker(rig):
    """It is replaced, but not for a jump of the clock, and it dies with the daemon."""
    rig.set_clock(0)
    rig.start()
    rig.remember()
    rig.shop.text("gateway", "add", "f", "--", *FAULTY)

    def serving():
        done = rig.shop.run("gateway", "call", "f", "where")
        return done.status == 0 and json.loads(done.stdout)["pid"]

    psutil.Process(first := serving()).kill()
    assert (second := eventually(serving)) != first
    rig.set_clock(10**6)
    rig.hooks()
    assert serving() == second
    rig.shop.text("gateway", "call", "f", "entrench")
    rig.kill()
    rig.start()
    assert serving()
    rig.check()
    rig.stop()
