"""`margent` and `margent-hook` in a real environment, where they start Python without `site`."""

import json
import shutil
import sys
import sysconfig

import pytest

from harness import BIN, REPOSITORY, posix_only

pytestmark = posix_only

EDIT = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Write"}


@pytest.fixture
def env(machine):
    """It holds Margent's callers, borrows the rest, and leaves a file whenever `site` runs."""
    env = machine.folder("it's my env")
    machine.execute([sys.executable, "-m", "venv", "--without-pip", env.path])
    packages = next(env.path.glob("lib/*/site-packages"))
    for name in ("client", "hooks", "protocol"):
        (packages / f"margent_{name}").symlink_to(REPOSITORY / name / f"margent_{name}")
    (packages / "borrowed.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
        f"import os; os.makedirs({str(env.path / 'site-ran')!r}, exist_ok=True)\n"
    )
    for script in ("client/margent", "hooks/margent-hook"):
        shutil.copy(REPOSITORY / script, env.path / "bin")
    return env.path


def test_they_work_however_they_are_installed_and_started(machine, env):
    shop = machine.repository("shop")
    shop.rule("money", "Use integer cents", "--path", "*.py")

    def check(*before, folder):
        edit = EDIT | {"session_id": f"{before}{folder}", "tool_input": {"file_path": "pay.py"}}
        hook = machine.execute(
            [*before, folder / "margent-hook"], shop.path, json.dumps(edit).encode()
        )
        assert "integer cents" in hook.stdout
        assert (
            "integer cents"
            in machine.execute([*before, folder / "margent", "list"], shop.path).stdout
        )

    profiled = [env / "bin/python", "-IS", "-X", "importtime"]

    def imported(*words):
        lines = machine.execute([*profiled, *words], shop.path, b"{}").stderr.splitlines()
        return {line.split()[-1] for line in lines if "margent_" not in line}

    built_in = {"_socket"} | imported("-c", "import posix, _signal, _thread")
    for script, *words in (["margent", "list"], ["margent-hook"], ["margent-hook", "--plugin"]):
        assert {"_socket"} <= imported(env / "bin" / script, *words) <= built_in

    links, user = machine.folder("links").path, machine.folder("user/bin").path
    for name in ("margent", "margent-hook"):
        (links / name).symlink_to(f"../{env.name}/bin/{name}")
        shutil.copy(env / "bin" / name, user)
        shutil.copy(BIN / f"{name}-cli", user)
    check(folder=env / "bin")
    check(folder=links)
    check(folder=user)
    assert not (env / "site-ran").exists()
    assert machine.execute([env / "bin/margent", "service", "status"]).status == 0
    assert (env / "site-ran").exists()
    check(env / "bin/python", folder=env / "bin")


def test_a_broken_installation_gets_silence(machine, env):
    (package := next(env.glob("lib/*/site-packages/margent_hooks"))).unlink()
    package.mkdir()
    (package / "__init__.py").write_text("raise ImportError")
    assert machine.execute([env / "bin/margent-hook"], stdin=b"{}") == (0, "", "")
    (env / "bin/python").unlink()
    assert machine.execute([env / "bin/margent-hook"], stdin=b"{}") == (0, "", "")
