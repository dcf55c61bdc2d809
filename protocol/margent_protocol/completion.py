"""`--install-completion`. Typer's installer would set PowerShell's policy to `Unrestricted`."""

import codecs
import subprocess
from pathlib import Path
from typing import Any

import shellingham
import typer
from typer import completion

from margent_protocol.errors import MargentError

_POWERSHELLS = ("powershell", "pwsh")
_PROFILE = "[Console]::OutputEncoding = [Text.Encoding]::UTF8; $PROFILE"
_PROFILE_SECONDS = 60
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def install(ctx: Any, parameter: Any, value: object, *, program: str, variable: str) -> None:
    """Sets up completion in the caller's shell and exits, if the option was given."""
    if not value or ctx.resilient_parsing:
        return
    shell = value if isinstance(value, str) else _callers_shell()
    if not shell or shell not in _POWERSHELLS:
        completion.install_callback(ctx, parameter, value)
        return
    script = completion.get_completion_script(  # type: ignore[attr-defined]
        prog_name=program, complete_var=variable, shell=shell
    )
    try:
        profile = _profile_of(shell)
        _append_once(profile, script, variable)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise MargentError(f"cannot add completion to the profile of {shell}: {error}") from None
    typer.echo(f"{shell} completion installed in {profile}")
    typer.echo("It takes effect in a new terminal, if your execution policy lets profiles run.")
    raise typer.Exit


def _callers_shell() -> str | None:
    try:
        name: str = shellingham.detect_shell()[0]
    except shellingham.ShellDetectionFailure:
        return None
    return name


def _profile_of(shell: str) -> Path:
    command = [shell, "-NoProfile", "-NonInteractive", "-Command", _PROFILE]
    done = subprocess.run(command, capture_output=True, check=True, timeout=_PROFILE_SECONDS)
    if not (named := done.stdout.decode("utf-8-sig").strip()):
        raise ValueError("it names none")
    return Path(named)


def _append_once(profile: Path, script: str, mark: str) -> None:
    """Appends in the profile's own encoding, unless the profile holds `mark`."""
    profile.parent.mkdir(parents=True, exist_ok=True)
    with profile.open("a+b") as file:
        file.seek(0)
        present = file.read()
        encoding = _WIDE.get(present[:2], "ascii")
        if mark.encode(encoding) not in present:
            file.write(f"\n{script}\n".encode(encoding))
