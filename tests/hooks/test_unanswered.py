"""The hook's own notice, for when there is no daemon to give one."""

import os

import pytest

from harness import SILENCE
from margent_hooks import unanswered
from margent_protocol.operations import health


@pytest.mark.parametrize(
    ("obstacle", "folder"), [(".margent", ".cache/margent"), (".margent/daemon.lock/x", ".margent")]
)
def test_a_daemon_that_never_starts_is_told_of_once(shop, machine, obstacle, folder):
    machine.folder(".").write(obstacle)
    assert [shop.hook("SessionStart") for _ in range(2)] == [SILENCE] * 2
    os.utime(machine.home / folder / "trouble.d/daemon", (1e9, 1e9))
    assert shop.edit("pay.py") == SILENCE
    heard = shop.hook("SessionStart")
    assert heard.context == "" and "daemon does not answer" in heard.message
    assert shop.hook("SessionStart") == SILENCE


def test_it_knows_a_probe():
    assert unanswered._PROBE == health.PROBE
