"""Pass the host's payload to the daemon and print its answer, or fall back in time.

A hook runs before every edit, so this and all it imports use only what Python has built in.
"""

import _signal
import _thread
import sys

from margent_client.connection import Connection, asking
from margent_protocol import bare_os, wire

# With the interpreter's start, these end the wait within one second, and two on a cold start.
PATIENCE_SECONDS = 0.9
COLD_START_EXTRA_SECONDS = 0.95
# Then the guard may take this long without the daemon. Hosts end a hook after five seconds.
FALLBACK_SECONDS = 2.5
PARTING_SECONDS = 0.3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

if sys.platform == "win32":
    import os
    import time

    # No shell there reads `NAME=value program` as the others do, so a registration's follow it.
    os.environ.update(word.partition("=")[::2] for word in sys.argv if word.startswith("MARGENT_"))

    def alarm(seconds: float, ring: "Callable[..., None]") -> None:
        """Sets an alarm with a thread, as Windows has no such signal. It cannot be cancelled."""

        def wait() -> None:
            time.sleep(seconds)
            ring()

        _thread.start_new_thread(wait, ())

else:

    def alarm(seconds: float, ring: "Callable[..., None]") -> None:
        _signal.signal(_signal.SIGALRM, ring)
        _signal.setitimer(_signal.ITIMER_REAL, seconds)


def main() -> None:
    connection = Connection()
    payload = b""
    speaking = _thread.allocate_lock()  # the host gets the daemon's answer or the fallback's

    def give_up(*_: object) -> None:
        alarm(FALLBACK_SECONDS + PARTING_SECONDS, lambda *_: bare_os._exit(0))
        if speaking.acquire(blocking=False):
            try:
                from margent_hooks import unanswered

                unanswered.answer(payload, FALLBACK_SECONDS)
            finally:
                bare_os._exit(0)

    def wait_longer_if_cold(*_: object) -> None:
        if connection.is_cold():
            alarm(COLD_START_EXTRA_SECONDS, give_up)
        else:
            give_up()

    alarm(PATIENCE_SECONDS, wait_longer_if_cold)
    payload = sys.stdin.buffer.read(wire.MAX_FRAME_BYTES)
    try:
        reply = connection.exchange(wire.pack_flat(wire.HOOK, *asking(), payload))
    except Exception:  # noqa: BLE001 - the process's boundary
        give_up()
    speaking.acquire()
    if wire.tag_of(reply) == wire.PRINTED:
        sys.stdout.buffer.write(wire.unpack_flat(reply)[0][0])
        sys.stdout.buffer.flush()
