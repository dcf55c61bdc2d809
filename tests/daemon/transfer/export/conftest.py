import pytest

from harness import ClockedMachine


@pytest.fixture
def other(tmp_path):
    """A second machine, with an empty home."""
    machine = ClockedMachine(tmp_path / "other")
    yield machine
    machine.shut_down()
