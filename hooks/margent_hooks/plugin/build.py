"""Building the plugin's environment: in the background, and once however many ask."""

from __future__ import annotations

import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from margent_hooks.plugin.folder import BUILT, PluginFolder

_STEPS = (
    '. "$1/scripts/python.sh" && make_environment "$2" && install_into "$2" "$1"'
    ' && compile_bytecode "$2"'
)
_FETCH_MODEL = '. "$1/scripts/python.sh" && fetch_model "$2"'
# The host's keys, and what would make pip install somewhere else.
_WITHHELD = (
    "ANTHROPIC_", "CLAUDE", "PYTHONPATH", "PYTHONHOME", "PIP_USER", "PIP_TARGET", "PIP_PREFIX",
)  # fmt: skip
_REMIND_SECONDS = 24 * 3_600
_REASON_CHARS = 300


def start(source: Path, folder: PluginFolder) -> None:
    """Starts the builder and returns. Its lock dies with it, so none is ever stale."""
    if sys.platform == "win32":
        raise OSError("the plugin is for Linux and macOS")
    folder.path.mkdir(parents=True, exist_ok=True)
    with folder.lock.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        if folder.is_built():
            return
        with folder.log.open("wb") as log:
            if child := os.fork():
                os.waitpid(child, 0)
                return
            try:
                _detach(log.fileno())
                _build(source, folder, lock.fileno())
            finally:
                os._exit(0)


def _detach(log: int) -> None:
    """Leaves the hook's streams and group, which the host would wait for or kill."""
    if sys.platform == "win32":
        raise OSError("the plugin is for Linux and macOS")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.setsid()
    if os.fork():
        os._exit(0)


def _build(source: Path, folder: PluginFolder, lock: int) -> None:
    try:
        folder.environments.mkdir(exist_ok=True)
        (folder.environment / BUILT).unlink(missing_ok=True)
        _run(_STEPS, source, folder, lock)
        _put_to_use(folder)
        os.close(lock)  # a download must not keep the next build out
        _run(_FETCH_MODEL, source, folder)
    except subprocess.CalledProcessError:
        output = folder.log.read_text(encoding="utf-8", errors="replace").strip()
        _fail(folder, _cause_in(output))
    except OSError as error:
        _fail(folder, str(error))


def _run(steps: str, source: Path, folder: PluginFolder, *locks: int) -> None:
    subprocess.run(
        ["/bin/sh", "-c", steps, "sh", source, folder.environment],
        cwd=folder.path,  # a project's own files must not choose the Python or its modules
        env={key: value for key, value in os.environ.items() if not key.startswith(_WITHHELD)},
        pass_fds=locks,
        check=True,
    )


def _cause_in(output: str) -> str:
    """Finds the line of pip's output that names the cause, which is seldom the last."""
    if "after connection broken by" in output:
        return "the package index cannot be reached"
    errors = re.findall(r"^\s*ERROR: (.+)", output, re.MULTILINE)
    return str(errors[0]) if errors else output.rpartition("\n")[2] or "the build was stopped"


def _put_to_use(folder: PluginFolder) -> None:
    is_update = folder.current.is_symlink()
    # Through `current`, so that what `margent install` registers outlasts an update.
    command = shlex.quote(str(folder.current / "bin/margent"))
    folder.command.parent.mkdir(exist_ok=True)
    folder.command.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    folder.command.chmod(0o755)
    link = folder.current.with_suffix(".new")
    link.unlink(missing_ok=True)
    link.symlink_to(folder.environment.relative_to(folder.path))
    link.replace(folder.current)
    folder.failure.unlink(missing_ok=True)
    folder.leave_notice(_ready(folder, is_update))
    (folder.environment / BUILT).touch()
    for environment in folder.outdated():
        shutil.rmtree(environment, ignore_errors=True)


def _ready(folder: PluginFolder, is_update: bool) -> str:
    if is_update:
        return f"Margent is updated to {folder.version}."
    text = f"Margent {folder.version} is ready. Run /margent-init in a project to begin."
    if shutil.which("margent"):
        return text
    link = f"mkdir -p ~/.local/bin && ln -s {shlex.quote(str(folder.command))} ~/.local/bin/"
    return f"{text} It also offers to put `margent` on your PATH, as this does: {link}"


def _fail(folder: PluginFolder, cause: str) -> None:
    """Records a failure, which is told once a day."""
    text = (
        f"Margent {folder.version} could not be set up: {cause[:_REASON_CHARS].rstrip('. ')}."
        f" It tries again with each new session. The log is {folder.log}"
    )
    if not (
        folder.failure.exists()
        and folder.failure.read_text(encoding="utf-8") == text
        and time.time() - folder.failure.stat().st_mtime < _REMIND_SECONDS
    ):
        folder.leave_notice(text)
        folder.failure.write_text(text, encoding="utf-8")
