"""Asking the person at the terminal. A verb asks everything before it changes anything."""

import select
import sys
from collections.abc import Callable
from typing import TypeVar

from margent_protocol.errors import CancelledError, InputError

_Answer = TypeVar("_Answer")
_GLANCE_SECONDS = 0.1


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def confirm(question: str, default: bool) -> bool:
    def read(typed: str) -> bool:
        if typed.lower() not in ("", "y", "yes", "n", "no"):
            raise InputError("Answer y or n.")
        return typed.lower().startswith("y") if typed else default

    return ask(f"{question} [{'Y/n' if default else 'y/N'}]", "", read)


def ask(question: str, default: str, read: Callable[[str], _Answer]) -> _Answer:
    """Asks again, with the reason, for as long as `read` raises InputError."""
    try:
        while True:
            _show(f"{question} [{default}]: " if default else f"{question}: ")
            try:
                return read(_next_line().strip() or default)
            except InputError as reason:
                _show(f"  {reason}\n")
    except (KeyboardInterrupt, EOFError):
        _show("\n")  # the question's line stays in sight
        raise CancelledError("cancelled. Nothing was changed.") from None


def _show(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


def _next_line() -> str:
    """Waits in short spells: a blocking read sleeps through a Ctrl-C that came just before it."""
    while sys.platform != "win32" and not select.select([sys.stdin], [], [], _GLANCE_SECONDS)[0]:
        pass
    return input()
