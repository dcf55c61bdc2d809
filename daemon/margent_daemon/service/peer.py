"""Frames over one caller's stream. A caller that stalls or sends junk loses only its connection."""

import contextlib

import trio

from margent_protocol import frames, wire

_STALL_SECONDS = 30.0  # within a frame; between frames a caller may be quiet for ever
_CHUNK_BYTES = 2**16


class Peer:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._buffer = bytearray()
        self._sending = trio.Lock()
        self._is_lost = False

    async def receive(self) -> frames.ToDaemon | None:
        """Returns the next frame, or None when the caller has gone or broke the protocol."""
        if not await self._fill(wire.HEADER_BYTES):
            return None
        end = wire.HEADER_BYTES + int.from_bytes(self._buffer[: wire.HEADER_BYTES], "big")
        if end - wire.HEADER_BYTES > wire.MAX_FRAME_BYTES or not await self._fill(end):
            return None
        body, self._buffer = self._buffer[wire.HEADER_BYTES : end], self._buffer[end:]
        try:
            frame: frames.ToDaemon = frames.decode_to_daemon(body)
        except (ValueError, RecursionError):
            return None
        return frame

    async def send(self, frame: frames.ToCaller) -> bool:
        """Sends a frame, and returns whether the caller was still there to take it."""
        async with self._sending:
            if self._is_lost:
                return False
            self._is_lost = True  # half a frame spoils the stream
            with (
                trio.move_on_after(_STALL_SECONDS),
                contextlib.suppress(trio.BrokenResourceError, trio.ClosedResourceError),
            ):
                await self._stream.send_all(wire.with_length(frames.encode(frame)))
                self._is_lost = False
            if self._is_lost:  # a caller that wakes up would wait for ever; now it asks again
                await trio.aclose_forcefully(self._stream)
            return not self._is_lost

    async def _fill(self, size: int) -> bool:
        while len(self._buffer) < size:
            chunk: bytes | bytearray = b""
            with (
                trio.move_on_after(_STALL_SECONDS if self._buffer else float("inf")),
                contextlib.suppress(trio.BrokenResourceError, trio.ClosedResourceError),
            ):
                chunk = await self._stream.receive_some(_CHUNK_BYTES)
            if not chunk:
                return False
            self._buffer += chunk
        return True
