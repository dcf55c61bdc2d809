"""`upgrade` in a small real environment, from a clone whose install script stands in for pip."""

import json
import shutil
import site
import sys
from pathlib import Path

import pytest

from harness import BIN, REPOSITORY


@pytest.fixture
def installed(machine):
    """The environment, and the repository that its clone follows."""
    upstream = machine.repository("upstream")
    upstream.git("clone", "-q", ".", machine.home / "clone")
    venv = machine.folder("share/margent/venv")
    machine.execute([sys.executable, "-m", "venv", "--without-pip", venv.path])
    packages = venv.at(next(venv.path.glob("lib/*/site-packages")))
    packages.write("ours.pth", f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n")
    packages.write("margent-0.dist-info/METADATA", "Name: margent\nVersion: 0\n")
    source = {"url": (machine.home / "clone").as_uri(), "dir_info": {}}
    packages.write("margent-0.dist-info/direct_url.json", json.dumps(source))
    for name in ("margent", "margent-hook", "margent-mcp"):
        shutil.copy(BIN / name, venv.path / "bin")
    return venv.path, upstream


def release(upstream, step):
    script = f'#!/bin/sh\ncd "$XDG_DATA_HOME/margent/venv"\n{step}\n'
    upstream.write("scripts/install", script).chmod(0o755)
    upstream.commit()


def test_it_pulls_installs_and_registers_again(machine, installed):
    venv, upstream = installed
    machine.margent(["install"])
    release(upstream, "touch new")
    done = machine.execute([venv / "bin/margent", "upgrade"])
    assert done.status == 0, done.stderr
    assert (venv / "new").exists() and list(venv.parent.iterdir()) == [venv]
    assert str(venv / "bin/margent-mcp") in (machine.home / ".claude.json").read_text()


@pytest.mark.parametrize("step", ["rm -r lib; exit 1", "rm -r lib"])
def test_a_release_that_fails_or_does_not_work_is_undone(machine, installed, step):
    venv, upstream = installed
    release(upstream, step)
    done = machine.execute([venv / "bin/margent", "upgrade"])
    assert done.status == 3 and "is still installed" in done.stderr
    assert machine.execute([venv / "bin/margent", "--version"]).status == 0
    assert list(venv.parent.iterdir()) == [venv]


@pytest.mark.parametrize("fate", ["moved", "upgraded"])
def test_doctor_names_a_lost_python_and_repair_makes_the_environment_anew(machine, installed, fate):
    venv, _ = installed
    machine.env["PATH"] = f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin"
    shutil.copy(REPOSITORY / "client/margent", venv / "bin")
    (packages,) = venv.glob("lib/*/site-packages")
    shutil.copytree(REPOSITORY / "client/margent_client", packages / "margent_client")
    mending = "printf '#!/bin/sh\\necho anew $1' >bin/margent-cli && chmod +x bin/margent-cli"
    release(machine.folder("clone"), mending)
    if fate == "moved":
        (venv / "bin/python").unlink()
        (venv / "bin/python").symlink_to(machine.home / "gone")
    else:
        packages.parent.rename(venv / "lib/python3.0")

    done = machine.execute([venv / "bin/margent", "doctor"])
    assert done.status == 1 and "moved or upgraded" in done.stdout, done
    assert "Run: margent repair" in machine.execute([venv / "bin/margent", "list"]).stderr
    assert machine.execute([venv / "bin/margent", "repair"])[:2] == (0, "anew repair\n")
