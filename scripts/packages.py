"""Installs packages into the environment of the Python that runs this, with uv if it can.

uv is several times as fast as pip, but reads none of pip's settings. So they are translated, and
pip does the work if one cannot be. Neither compiles bytecode: most modules are never imported.
"""

import ast
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PIP = [sys.executable, "-I", "-m", "pip", "--disable-pip-version-check"]
PIP_INSTALL = [*PIP, "install", "--quiet", "--no-compile", "--prefer-binary"]
# For each setting of pip: uv's variable, and what stands between the items of a list.
VARIABLES = {
    "index-url": ("UV_INDEX_URL", None),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "constraint": ("UV_CONSTRAINT", " "),
    "cert": ("SSL_CERT_FILE", None),
}
# These have no bearing on what is fetched, or from where.
HARMLESS = {
    "break-system-packages", "cache-dir", "default-timeout", "disable-pip-version-check",
    "no-cache-dir", "prefer-binary", "progress-bar", "require-virtualenv", "retries",
    "root-user-action", "timeout",
}  # fmt: skip


def variables_for_uv(listing: str) -> dict[str, str] | None:
    """Translates the output of `pip config list`. None if uv could not obey all of it."""
    lines = [line.partition("=") for line in listing.splitlines()]
    settings = {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # each overrides the one before
        for name, _, value in lines
        if name.startswith(section)
    }
    variables = {}
    for name in settings.keys() - HARMLESS:
        if name not in VARIABLES:
            return None
        variable, between = VARIABLES[name]
        if value := settings[name]:
            variables[variable] = between.join(value.split()) if between else value
    if "UV_EXTRA_INDEX_URL" in variables:
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # as pip chooses among indexes
    return variables


def uv_install(uv: str, packages: list[str]) -> list[str]:
    """An older wheel is better than a build, but uv cannot prefer wheels, only insist on them."""
    options = ["--quiet", "--only-binary", ":all:", "--no-binary", "margent"]
    options += ["--reinstall-package", "margent", "--python", sys.executable]
    return [uv, "pip", "install", *options, *packages]


def try_uv(packages: list[str]) -> bool:
    listed = subprocess.run([*PIP, "config", "list"], capture_output=True, errors="replace")
    if listed.returncode or (variables := variables_for_uv(listed.stdout)) is None:
        return False
    # In the environment, so that uv can link files from its cache instead of copying them.
    with tempfile.TemporaryDirectory(dir=sys.prefix, ignore_cleanup_errors=True) as scratch:
        own = {}
        if not (uv := shutil.which("uv")):
            fetch = [*PIP_INSTALL, "--retries", "0", "--only-binary", "uv", "--target", scratch]
            subprocess.run([*fetch, "uv"], capture_output=True)
            uv = shutil.which("uv", path=Path(scratch, "bin"))
            own = {"UV_CACHE_DIR": os.path.join(scratch, "cache")}
        if not uv:
            return False
        env = own | dict(os.environ) | variables
        return not subprocess.run(uv_install(uv, packages), env=env, capture_output=True).returncode


def install(packages: list[str]) -> int:
    if not importlib.util.find_spec("pip"):  # uv made this environment
        if uv := shutil.which("uv"):
            return subprocess.call(uv_install(uv, packages))
        sys.exit(f"{sys.prefix} was made by uv, which is not on the PATH.")
    return 0 if try_uv(packages) else subprocess.call([*PIP_INSTALL, *packages])


if __name__ == "__main__":
    sys.exit(install(sys.argv[1:]))
