"""The daemon's end of a Unix socket."""

import contextlib
import os
import socket
import sys
from typing import TYPE_CHECKING

from margent_protocol.address import SOCKET, at_socket

if TYPE_CHECKING:
    import trio

assert sys.platform != "win32"

_BACKLOG = 1_024  # macOS cuts it to 128, and a caller that it refuses tries again


def someone_listens(data: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            at_socket(data, probe.connect)
        except OSError:
            return False
    return True


class Endpoint:
    """The daemon's socket. Only the lock's holder makes one, replacing any stale socket."""

    def __init__(self, data: str) -> None:
        self._path = os.path.join(data, SOCKET)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
        self._socket = socket.socket(socket.AF_UNIX)
        at_socket(data, self._socket.bind)
        os.chmod(self._path, 0o600)
        self._socket.listen(_BACKLOG)
        self._inode = os.stat(self._path).st_ino

    def listener(self) -> "trio.abc.Listener[trio.SocketStream]":
        import trio

        return trio.SocketListener(trio.socket.from_stdlib_socket(self._socket))

    def is_reachable(self) -> bool:
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def withdraw(self) -> None:
        """Stops listening, so that the next caller starts a new daemon."""
        if self.is_reachable():
            os.unlink(self._path)
