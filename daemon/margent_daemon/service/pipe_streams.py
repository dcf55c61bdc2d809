"""A named pipe as trio's listener and streams, on Windows."""

import _winapi
import contextlib
import sys
from collections.abc import Callable

import trio

assert sys.platform == "win32"

_CHUNK_BYTES = 2**16


class PipeStream(trio.abc.Stream):
    def __init__(self, handle: int) -> None:
        self._handle = handle
        trio.lowlevel.register_with_iocp(handle)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        try:
            await trio.lowlevel.write_overlapped(self._handle, data)
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytearray:
        buffer = bytearray(min(max_bytes or _CHUNK_BYTES, _CHUNK_BYTES))
        try:
            return buffer[: await trio.lowlevel.readinto_overlapped(self._handle, buffer)]
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def aclose(self) -> None:
        """Closes without disconnecting, which would discard an answer not yet read."""
        handle, self._handle = self._handle, _winapi.NULL
        if handle:
            _winapi.CloseHandle(handle)
        await trio.lowlevel.checkpoint()


class PipeListener(trio.abc.Listener[trio.abc.Stream]):
    """Accepts callers. One instance always waits, so no other user can take the name."""

    def __init__(self, first: int, new_instance: Callable[[], int]) -> None:
        self._waiting = first
        self._new_instance = new_instance

    async def accept(self) -> PipeStream:
        await _wait_for_caller(self._waiting)
        connected, self._waiting = self._waiting, self._new_instance()
        return PipeStream(connected)

    async def aclose(self) -> None:
        handle, self._waiting = self._waiting, _winapi.NULL
        if handle:
            _winapi.CloseHandle(handle)
        await trio.lowlevel.checkpoint()


async def _wait_for_caller(handle: int) -> None:
    """Waits on an event, since a handle joins trio's port only once it is connected."""
    try:
        pending = _winapi.ConnectNamedPipe(handle, overlapped=True)
    except BrokenPipeError:
        await trio.lowlevel.checkpoint()
        return  # the caller has been and gone, and what it sent can still be read
    try:
        await trio.lowlevel.WaitForSingleObject(pending.event)
    finally:
        pending.cancel()
        with contextlib.suppress(OSError):
            pending.GetOverlappedResult(True)
