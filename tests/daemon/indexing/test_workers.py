import os
import signal

import psutil
import pytest

from harness import posix_only
from margent_daemon.indexing import workers
from margent_daemon.sources.code import parser


def children():
    return [child for child in psutil.Process().children() if workers.__name__ in child.cmdline()]


def test_results_come_in_order_and_no_worker_is_left():
    assert list(workers.mapped(abs, range(0, -20, -1))) == list(range(20))
    assert children() == []


@posix_only
def test_workers_run_at_low_priority():
    assert next(workers.mapped(os.nice, [0])) > os.nice(0)


def test_an_error_is_raised_in_the_job():
    with pytest.raises(ValueError, match="seven"):
        list(workers.mapped(int, ["1", "seven"]))
    assert children() == []


def test_a_killed_worker_costs_no_item():
    results = workers.mapped(abs, range(20))
    first = next(results)
    for child in children():
        child.kill()
    assert [first, *results] == list(range(20))


@posix_only
def test_an_item_that_kills_its_worker_costs_only_itself():
    items = [signal.SIGCONT, signal.SIGKILL, signal.SIGCONT]
    assert list(workers.mapped(signal.raise_signal, items, lambda _: "fatal")) == [
        None,
        "fatal",
        None,
    ]
    with pytest.raises(workers.WorkerDied):
        list(workers.mapped(signal.raise_signal, items))


def test_a_parsers_own_fault_is_logged_and_not_called_a_syntax_error(caplog):
    [parses] = workers.mapped(parser.parse_in_worker, [[("a.py", None)]])
    assert parses[0].has_errors == parser.PARSER_FAULT
    assert "the python parser failed" in caplog.text
