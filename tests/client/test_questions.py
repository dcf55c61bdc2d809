import os
import pty
import subprocess
import sys

from harness import PATIENCE_SECONDS

# A signal that another thread takes leaves the state of one that comes just before the read:
# Python has noted it, and no system call is interrupted.
UNSEEN_INTERRUPT = """
import signal, threading
from margent_client.questions import confirm

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
confirm("Go on?", False)
"""


def test_an_interrupt_that_the_read_does_not_see_still_cancels():
    keyboard, terminal = pty.openpty()
    try:
        done = subprocess.run(
            [sys.executable, "-c", UNSEEN_INTERRUPT],
            stdin=terminal,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert b"Nothing was changed" in done.stderr
