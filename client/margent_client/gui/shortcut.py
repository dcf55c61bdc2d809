"""A desktop launcher. It opens a terminal, so that closing that window stops the server."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from margent_client import programs
from margent_client.gui import STATIC
from margent_client.hosts.host import DATA_VARIABLE
from margent_protocol.errors import InputError
from margent_protocol.files import replace_file

_RUNS_GUI = re.compile(rb"""margent(?:\.exe)?["']? "?gui\b""")


def make(port: int | None, instance: str | None) -> Path:
    words = [*programs.words_for(programs.COMMAND), "gui"]
    words += ["--instance", instance] if instance else []
    words += ["--port", str(port)] if port is not None else []
    data = os.environ.get(DATA_VARIABLE)
    variables = {DATA_VARIABLE: os.path.abspath(os.path.expanduser(data))} if data else {}
    file, text = launcher(sys.platform, words, os.getcwd(), variables)
    try:
        replace_file(file, os.fsencode(text))
        file.chmod(0o755)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    return file


def existing() -> Path | None:
    """The launcher, unless there is none or the file of its name does something else."""
    file, _ = launcher(sys.platform, [], "", {})
    try:
        return file if _RUNS_GUI.search(file.read_bytes()) else None
    except OSError:
        return None


def launcher(
    platform: str, words: Sequence[str], folder: str, variables: Mapping[str, str]
) -> tuple[Path, str]:
    """Returns the desktop launcher's path and text."""
    settings = [f"{name}={value}" for name, value in variables.items()]
    if platform == "win32":
        lines = [
            "@echo off",
            "chcp 65001 >nul",
            *(f"set {_for_cmd(setting)}" for setting in settings),
            f"cd /d {_for_cmd(folder)}",
            " ".join(map(_for_cmd, words)),
        ]
        return Path.home() / "Desktop/Margent.cmd", "\r\n".join([*lines, ""])
    command = ["env", *settings, *words] if settings else words
    if platform == "darwin":
        script = f"#!/bin/sh\ncd {shlex.quote(folder)}\nexec {shlex.join(command)}\n"
        return Path.home() / "Desktop/Margent.command", script
    entry = {
        "Type": "Application",
        "Name": "Margent",
        "Comment": "See and correct what your agents remember",
        "Exec": " ".join(map(_for_desktop_entry, command)),
        "Path": folder,
        "Icon": str(STATIC / "icon.svg"),
        "Terminal": "true",
        "Categories": "Development;",
    }
    escapes = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
    text = "".join(f"{key}={value.translate(escapes)}\n" for key, value in entry.items())
    share = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return share / "applications/margent.desktop", f"[Desktop Entry]\n{text}"


def _for_cmd(word: str) -> str:
    return '"' + word.replace("%", "%%") + '"'


def _for_desktop_entry(word: str) -> str:
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'
