"""When each host's hook last arrived, kept as the time of an empty file named after the host."""

import os
from pathlib import Path

FOLDER = "arrivals.d"
PRECISION_SECONDS = 60  # a host's arrivals are noted no oftener


def note(data: Path, host: str, now: float) -> None:
    """Raises OSError if it cannot be written."""
    (data / FOLDER).mkdir(0o700, exist_ok=True)
    (data / FOLDER / host).touch(0o600)
    os.utime(data / FOLDER / host, (now, now))


def latest(data: Path, host: str) -> float | None:
    try:
        return (data / FOLDER / host).stat().st_mtime
    except OSError:
        return None
