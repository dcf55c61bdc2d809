"""Where this installation's own programs are."""

import os
import sys
from pathlib import Path

from margent_protocol.errors import MargentError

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
    """The command that runs it."""
    if _IS_WINDOWS:  # it reads no `#!` line, and all its shells take `/`
        file = path_of(name)
        interpreter = [] if file.suffix else [Path(sys.executable).as_posix()]
        return [*interpreter, file.as_posix()]
    return [str(path_of(name))]
