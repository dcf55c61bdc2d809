"""The daemon's end of a named pipe, which stands in for the socket on Windows.

Pipes' names are shared by all users. So this one's is random, and kept in the socket's place.
"""

import _winapi
import contextlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import win32pipe

from margent_protocol.address import SOCKET, pipe_of
from margent_protocol.system import disk, windows

if TYPE_CHECKING:
    import trio

assert sys.platform == "win32"

_BYTES_FROM_THIS_MACHINE = 0x8  # PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS
_BUFFER_BYTES = 2**16


def someone_listens(data: str) -> bool:
    try:
        _winapi.WaitNamedPipe(pipe_of(data), 1)
    except OSError as error:
        return error.winerror == _winapi.ERROR_SEM_TIMEOUT
    return True


class Endpoint:
    """The daemon's named pipe. Only the lock's holder makes one."""

    def __init__(self, data: str) -> None:
        self._file, self._secret = Path(data, SOCKET), os.urandom(16)
        self._name = pipe_of(data, self._secret)
        self._first = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        self._file.write_bytes(self._secret)

    def listener(self) -> "trio.abc.Listener[trio.abc.Stream]":
        from margent_daemon.service.pipe_streams import PipeListener

        return PipeListener(self._first, self._instance)

    def is_reachable(self) -> bool:
        with contextlib.suppress(OSError):
            return self._file.read_bytes() == self._secret
        return False

    def withdraw(self) -> None:
        """Stops listening, so that the next caller starts a new daemon."""
        if self.is_reachable():
            disk.once_closed(self._file.unlink)

    def _instance(self, flags: int = 0) -> int:
        """Creates an instance of the pipe, which serves one caller."""
        with windows.Translating():
            handle: int = win32pipe.CreateNamedPipe(
                self._name,
                _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
                _BYTES_FROM_THIS_MACHINE,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                _BUFFER_BYTES,
                _BUFFER_BYTES,
                0,
                windows.for_user_only(),
            ).Detach()
        return handle
