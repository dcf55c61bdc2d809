"""What the command writes to its terminal."""

import sys

from margent_protocol import bare_os
from margent_protocol.errors import MargentError

_BAR_WIDTH = 24
_CLEAR_LINE = "\r\x1b[K"


def show_progress(message: str, done: int, total: int) -> None:
    if sys.stderr and sys.stderr.isatty():
        filled = _BAR_WIDTH * done // total if total else 0
        sys.stderr.write(f"{_CLEAR_LINE}[{'#' * filled:{_BAR_WIDTH}}] {message}")
        sys.stderr.flush()


def finish(stdout: bytes, stderr: bytes, status: int) -> None:
    """Print and exit, skipping the interpreter's clean-up, which takes as long as the request."""
    try:
        if sys.stderr and sys.stderr.isatty():
            sys.stderr.write(_CLEAR_LINE)
        for stream, text in ((sys.stderr, stderr), (sys.stdout, stdout)):
            if stream:  # None if the caller closed it
                stream.flush()
                stream.buffer.write(text)
                stream.flush()
    except BrokenPipeError:
        pass  # the reader, such as `head`, has all it wants
    except OSError as error:
        status = MargentError.status
        bare_os.write(2, f"margent: cannot write the output: {error.strerror}\n".encode())
    finally:
        bare_os._exit(status)
