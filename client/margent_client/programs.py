"""Where this installation's own programs are."""

import os
import shlex
import sys
from pathlib import Path

from margent_protocol.errors import MargentError
from margent_protocol.files import replace_file

COMMAND = "margent"
HOOK = "margent-hook"
MCP_SERVER = "margent-mcp"

_IS_WINDOWS = sys.platform == "win32"


def path_of(name: str) -> Path:
    """Finds a program beside the interpreter or, after `pip install --user`, the command."""
    for folder in (Path(sys.executable).parent, Path(sys.argv[0]).resolve().parent):
        for file in (folder / f"{name}.exe", folder / name) if _IS_WINDOWS else (folder / name,):
            if os.access(file, os.X_OK):
                return file
    raise MargentError(f"{name} is missing beside {sys.executable}; install Margent again")


def is_named(word: str, name: str) -> bool:
    return Path(word).name.removesuffix(".exe") == name


def words_for(name: str) -> list[str]:
    """The command that runs it. pip writes a `#!` line that cannot cope with a space."""
    if _IS_WINDOWS:  # it reads no `#!` line, and all its shells take `/`
        file = path_of(name)
        interpreter = [] if file.suffix else [Path(sys.executable).as_posix()]
        return [*interpreter, file.as_posix()]
    interpreter = [sys.executable] if _has_space(sys.executable) else []
    return [*interpreter, str(path_of(name))]


def mend() -> list[Path]:
    """Start through `sh`, as pip's own wrappers do, the scripts whose `#!` line has a space."""
    if _IS_WINDOWS or not _has_space(sys.executable):
        return []
    start = f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} \"$0\" \"$@\"\n' '''\n"
    mended = []
    for script in map(path_of, (COMMAND, HOOK)):
        first, _, rest = script.read_bytes().partition(b"\n")
        if _has_space(os.fsdecode(first)) and os.access(script.parent, os.W_OK):
            replace_file(script, os.fsencode(start) + rest)
            mended.append(script)
    return mended


def _has_space(path: str) -> bool:
    return any(map(str.isspace, path))
