import pytest

from harness import ClockedMachine


@pytest.fixture
def three(tmp_path):
    """Clones of one repository, each under another name and already a project of its own."""
    machines = [ClockedMachine(tmp_path / name) for name in "abc"]
    origin, remote = machines[0].repository("origin"), tmp_path / "remote.git"
    origin.git("init", "-q", "--bare", remote)
    clones = [machine.folder(f"shop-{n}") for n, machine in enumerate(machines)]
    for clone in clones:
        clone.git("clone", "-q", origin.path, ".")
        clone.text("sync", "remote", remote)
        clone.text("list")
    yield clones
    for machine in machines:
        machine.shut_down()
