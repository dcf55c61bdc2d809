"""Reading an anonymous pipe under trio on Windows, which has no event for one."""

import trio

_CHUNK_BYTES = 2**16


class ThreadedReader(trio.abc.ReceiveStream):
    def __init__(self, descriptor: int) -> None:
        self._file = open(descriptor, "rb", buffering=0)  # noqa: SIM115 - see `aclose`
        self._threads = trio.CapacityLimiter(1)  # its own, as it waits for a worker's whole life

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await trio.to_thread.run_sync(
            self._file.read,
            max_bytes or _CHUNK_BYTES,
            abandon_on_cancel=True,
            limiter=self._threads,
        )

    async def aclose(self) -> None:
        """Closes the pipe in a thread, since that waits for a read that is under way."""
        trio.lowlevel.start_thread_soon(self._file.close, lambda _: None)
        await trio.lowlevel.checkpoint()
