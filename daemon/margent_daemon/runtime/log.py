"""The daemon's log. It names operations, error types and lines of code, never stored text."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from margent_protocol.address import LOG

_FILE_BYTES = 2**20
_OLD_FILES = 2
_INNERMOST_FRAMES = 6


def open_log(data: Path) -> None:
    handler = RotatingFileHandler(data / LOG, "a", _FILE_BYTES, _OLD_FILES, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # a full disk must not fail the request as well
    logger = logging.getLogger("margent_daemon")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def describe(error: BaseException) -> str:
    """The error's type and origin. Its message is left out, since it may quote a user's text."""
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(map(describe, error.exceptions))
    frames = traceback.extract_tb(error.__traceback__)[-_INNERMOST_FRAMES:]
    trail = " < ".join(f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in reversed(frames))
    return f"{type(error).__name__} at {trail}"
