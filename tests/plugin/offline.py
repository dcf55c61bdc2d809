"""A copy of the plugin, and a way to build its environment without downloading.

`scripts/python.sh` takes its Python from $PYTHON. This one makes a real environment whose `pip`
copies Margent's files out of the plugin, and borrows the dependencies of the tests' environment.
"""

import shlex
import shutil
import sys
import sysconfig

from harness import REPOSITORY

_SHIPPED = (".claude-plugin", "client", "daemon", "hooks", "mcp_shim", "protocol", "scripts")
_SITE = f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
_PIP = """
import pathlib, shutil, sys, time

if sys.argv[-2:] == ["config", "list"]:
    print("global.no-index='true'")  # which keeps uv out
elif __name__ == "__main__":
    source, site = pathlib.Path(sys.argv[-1]), pathlib.Path(__file__).parent
    control = pathlib.Path({control!r})
    with open(control / "builds", "a") as builds:
        print(source, file=builds)
    deadline = time.monotonic() + 60
    while (control / "hold").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    if (control / "fail").exists():
        sys.exit((control / "fail").read_text())
    for package in source.glob("*/margent_*"):
        shutil.copytree(package, site / package.name)
    (site / "borrowed.pth").write_text({dependencies!r})
    for script in ("margent", "margent-mcp", "margent-hook"):
        shutil.copy(pathlib.Path({programs!r}, script), pathlib.Path(sys.prefix, "bin"))
"""


def copy_of_the_repository(target):
    for name in _SHIPPED:
        shutil.copytree(REPOSITORY / name, target / name)  # with the bytecode, to save compiling
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, target)
    return target


class OfflinePython:
    """A build waits while the file `hold` exists, and fails with the text of the file `fail`."""

    def __init__(self, folder):
        self.hold, self.fail = folder.path / "hold", folder.path / "fail"
        self._builds = folder.write("builds")
        paths = sysconfig.get_paths()
        pip = _PIP.format(
            control=str(folder.path), dependencies=paths["purelib"], programs=paths["scripts"]
        )
        python, pip_file = map(shlex.quote, (sys.executable, str(folder.write("pip.py", pip))))
        script = folder.write(
            "python",
            '#!/bin/sh\n[ "$1" = -c ] && exit\n'
            f'{python} "$@" --without-pip && cp {pip_file} "$4/{_SITE}"\n',
        )
        script.chmod(0o755)
        self.env = {"PYTHON": str(script)}

    def builds(self):
        return len(self._builds.read_text().splitlines())
