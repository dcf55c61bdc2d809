import sys
import threading

from harness import PATIENCE_SECONDS
from margent_daemon.runtime.jobs import Jobs
from margent_daemon.runtime.log import describe

FLOOD = """
import logging, pathlib
from margent_daemon.runtime.log import open_log
open_log(pathlib.Path.cwd())
for _ in range(600):
    logging.getLogger("margent_daemon.test").info("x" * 10_000)
"""


def test_the_log_is_rotated(machine):
    assert machine.execute([sys.executable, "-c", FLOOD]).status == 0
    sizes = [file.stat().st_size for file in machine.home.iterdir()]
    assert len(sizes) == 3 and max(sizes) <= 2**20


def test_a_group_of_errors_is_described_by_its_members():
    said = describe(ExceptionGroup("zebra", [KeyError("zebra")]))
    assert "KeyError" in said and "zebra" not in said


def test_a_job_asked_for_while_it_runs_follows_once_even_after_a_failure(caplog):
    jobs, began, release, runs = Jobs(), threading.Event(), threading.Event(), []

    def failing():
        began.set()
        release.wait()
        raise ValueError("zebra")

    jobs.start("index zebra", failing)
    began.wait()
    for n in range(3):
        jobs.start("index zebra", lambda n=n: runs.append(n))
    assert jobs.is_busy()
    release.set()
    jobs.wait(PATIENCE_SECONDS)
    assert runs == [2] and not jobs.is_busy()
    assert "job index failed" in caplog.text and "zebra" not in caplog.text
