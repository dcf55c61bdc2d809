import json
import runpy
import shlex
import shutil
import sys

import pytest

from harness import DOWNLOAD_SECONDS, REPOSITORY, Machine
from installing import downloads, index_variables

INSTALL = REPOSITORY / "scripts/install"


def test_without_python_or_uv_it_says_what_to_get(machine):
    tools = machine.folder("tools").path
    (tools / "dirname").symlink_to(shutil.which("dirname"))
    done = machine.execute([INSTALL], env={"PATH": str(tools)})
    assert done.status == 1
    assert "Python 3.11 or later" in done.stderr


def test_a_python_that_is_too_old_is_passed_over(machine):
    tools = machine.folder("tools")
    for name, version in {"python3": (3, 9), "python3.14": (3, 14)}.items():
        code = f"import sys, ensurepip, venv; sys.version_info = {version}; $2"
        script = f'[ "$1" = -c ] && exec {shlex.quote(sys.executable)} -c "{code}"; echo {name}'
        tools.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    steps = ["/bin/sh", "-euc", '. "$0" && make_environment venv', INSTALL.with_name("python.sh")]
    assert machine.execute(steps, env={"PATH": str(tools.path)}) == (0, "python3.14\n", "")


def test_another_program_of_the_same_name_is_not_overwritten(machine):
    other = machine.folder(".local/bin").write("margent", "mine")
    assert "in the way" in machine.execute([INSTALL]).stderr
    assert other.read_text() == "mine"


def test_an_unknown_option_installs_nothing(machine):
    assert machine.execute([INSTALL, "--dry-run"]).status == 2
    assert list(machine.home.iterdir()) == []


@pytest.mark.parametrize(
    ("listing", "variables"),
    [
        ("global.timeout='60'\ndownload.no-index='true'", {}),
        (
            ":env:.index-url='https://a.invalid/?k=1'\nglobal.index-url='https://b.invalid'",
            {"UV_INDEX_URL": "https://a.invalid/?k=1"},
        ),
        ("install.find-links='\\n/a\\n/b'", {"UV_FIND_LINKS": "/a,/b"}),
        ("global.no-index='true'", None),
        ("global.proxy='http://proxy.invalid'", None),
    ],
)
def test_uv_is_given_pips_settings_or_is_not_used(listing, variables):
    translate = runpy.run_path(INSTALL.with_name("packages.py"))["variables_for_uv"]
    assert translate(listing) == variables


@downloads
def test_it_installs_and_updates_in_a_home_with_a_space(tmp_path, request):
    machine = Machine(tmp_path / "my files")
    request.addfinalizer(machine.shut_down)
    machine.env |= index_variables()
    machine.folder(".claude")
    margent = machine.home / ".local/bin/margent"

    done = machine.execute([INSTALL], seconds=DOWNLOAD_SECONDS)
    assert done.status == 0, done.stderr
    assert "The model is in" in done.stdout
    assert "integer cents" in done.stdout and "first on your PATH" in done.stdout

    settings = json.loads((machine.home / ".claude/settings.json").read_text())
    hook = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert machine.execute(["sh", "-c", hook], stdin="{}") == (0, "", "")
    server = json.loads((machine.home / ".claude.json").read_text())["mcpServers"]["margent"]
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert json.loads(machine.execute([server["command"]], stdin=ping).stdout)["result"] == {}

    assert "Running" in machine.execute([margent, "service", "start"]).stdout
    on_path = {"PATH": f"{margent.parent}:{machine.env['PATH']}"}
    again = machine.execute([INSTALL], env=on_path, seconds=DOWNLOAD_SECONDS)
    assert "already connected" in again.stdout and "PATH" not in again.stdout
    assert "Not running" in machine.execute([margent, "service", "status"]).stdout
