"""`margent upgrade`. The code changes under this process, so new code runs only in children."""

import contextlib
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from margent_client import programs, service
from margent_client.diagnosis import installation
from margent_protocol import VERSION
from margent_protocol.address import data_folder
from margent_protocol.errors import MargentError
from margent_protocol.operations.health import Upgrade, Upgraded

_LINES_QUOTED = 3


def upgrade(op: Upgrade) -> tuple[Upgraded, str, int]:
    found = installation.find()
    if found.advice:
        return Upgraded(False, found.tool, [], VERSION, None), found.advice, 1
    commands = [*_pulling(found.clone), found.command]
    shown = list(map(shlex.join, commands))
    if op.dry_run:
        text = "\n".join(f"Would run: {command}" for command in shown)
        return Upgraded(False, found.tool, shown, VERSION, None), text, 0
    margent = programs.words_for(programs.COMMAND)
    with _restoring(Path(sys.prefix)):
        for command in commands:
            print(f"Running: {shlex.join(command)}", file=sys.stderr, flush=True)
            _run(command)
        _run([*margent, "demo"])  # in a scratch folder, so that no store is migrated yet
        version = _run([*margent, "--version"]).split()[-1]
    service.halt(data_folder())  # under the same version number, it would go on with the old code
    lines, status = [f"Upgraded from {VERSION} to {version}."], 0
    if version == VERSION:
        lines = [f"Installed the latest code. The version is still {version}."]
    try:
        _run([*margent, "repair", "--hosts-only"])
    except MargentError as error:
        lines, status = [*lines, f"Registering again failed: {error}"], 1
    return Upgraded(True, found.tool, shown, VERSION, version), "\n".join(lines), status


def _pulling(clone: Path | None) -> list[Sequence[str]]:
    """Returns the step that pulls the folder, if it follows a remote branch."""
    if clone and (clone / ".git").exists():
        with contextlib.suppress(MargentError):
            _run(["git", "-C", str(clone), "rev-parse", "@{upstream}"])
            return [("git", "-C", str(clone), "pull", "--ff-only")]
    return []


@contextlib.contextmanager
def _restoring(environment: Path) -> Iterator[None]:
    """Puts the environment back as it was unless the block succeeds."""
    spare = environment.with_name(f".{environment.name}.before-upgrade")
    try:
        spare.mkdir()  # also keeps a second upgrade out
    except FileExistsError:
        raise MargentError(
            f"another upgrade is running, or was killed. If none runs, delete {spare}"
        ) from None
    try:
        shutil.copytree(environment, spare / "old", symlinks=True)
    except BaseException as error:
        shutil.rmtree(spare)
        if isinstance(error, OSError):
            raise MargentError(f"cannot copy {environment}; is the disk full?") from None
        raise
    try:
        yield
    except BaseException as error:
        with contextlib.suppress(FileNotFoundError):
            environment.rename(spare / "failed")
        (spare / "old").rename(environment)
        shutil.rmtree(spare)
        if isinstance(error, MargentError):
            raise MargentError(f"{error}. Version {VERSION} is still installed.") from None
        raise
    shutil.rmtree(spare)


def _run(command: Sequence[str]) -> str:
    try:
        done = subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    except OSError as error:
        raise MargentError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-_LINES_QUOTED:]
        raise MargentError(f"`{shlex.join(command)}` failed: {' '.join(said).rstrip('.')}")
    return done.stdout
