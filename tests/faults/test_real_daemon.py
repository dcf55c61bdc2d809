"""Killed workers and junk frames are tested beside the code that meets them."""

import pytest

from faults import kills, upgrades

surroundings = pytest.importorskip("faults.surroundings", reason="Windows has no `resource`")


def test_a_kill_during_each_kind_of_work_loses_nothing(new_rig):
    rig, other = new_rig(), new_rig("other")
    rig.start()
    other.start()
    rig.remember(3)
    works = [upgrades.Migrations(rig), kills.Writes(rig), kills.Ingest(rig), kills.Scans(rig)]
    for work in [*works, kills.Sync(rig, other)]:
        work.seconds = 0.02
        while not kills.interrupt(work):
            work.seconds /= 2


def test_failing_writes_cost_no_verdict_and_no_new_store(new_rig):
    surroundings.file_size_limit(new_rig())
