"""Mending commands that name a file."""

import shlex
from pathlib import Path


def editing(file: Path) -> str:
    return on_file("${EDITOR:-vi}", file)


def on_file(program: str, file: Path) -> str:
    return f"{program} {shlex.quote(str(file))}"
