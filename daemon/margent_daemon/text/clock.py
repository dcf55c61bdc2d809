"""Time of day. What is stored is in UTC, and what a person types or reads is in their own zone.

Whatever expires or decays takes a Clock, so that tests need not wait.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo

Clock = Callable[[], float]  # seconds since the epoch

HOUR = 3_600
DAY = 24 * HOUR

_zone_name = ContextVar[str | None]("zone_name", default=None)


def timestamp(seconds: float) -> str:
    """ISO 8601 in UTC. Later moments sort after earlier ones."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds_of(stamp: str) -> float:
    """The seconds since the epoch at a timestamp. Raises ValueError."""
    return datetime.fromisoformat(stamp).timestamp()


@contextlib.contextmanager
def in_zone(name: str | None) -> Iterator[None]:
    """Makes a caller's `TZ` the zone of this thread. None stands for the system's."""
    token = _zone_name.set(name)
    try:
        yield
    finally:
        _zone_name.reset(token)


def zone() -> tzinfo:
    """The time zone of the caller whose call is running."""
    return _zone_named(_zone_name.get())


def for_reading(stamp: str) -> str:
    """A timestamp as the caller's day, minute and zone."""
    return _local(stamp, "%Y-%m-%d %H:%M %Z")


def day_of(stamp: str) -> str:
    """The caller's day at a timestamp, as YYYY-MM-DD."""
    return _local(stamp, "%Y-%m-%d")


def _local(stamp: str, layout: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(zone()).strftime(layout)
    except (ValueError, OverflowError, OSError):  # an import or a transcript may bring any text
        return stamp


@functools.lru_cache(maxsize=16)
def _zone_named(name: str | None) -> tzinfo:
    """Reads `TZ` as the C library does: a zone's name or file, or a POSIX rule, or else UTC."""
    import zoneinfo

    from dateutil import tz

    if name is None:
        return tz.tzlocal()
    name = name.removeprefix(":")
    with contextlib.suppress(ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        if not name.startswith("/"):
            return zoneinfo.ZoneInfo(name)
        with open(name, "rb") as file:
            return zoneinfo.ZoneInfo.from_file(file)
    with contextlib.suppress(ValueError):
        return tz.tzstr(name, posix_offset=True) if any(map(str.isdigit, name)) else UTC
    return UTC
