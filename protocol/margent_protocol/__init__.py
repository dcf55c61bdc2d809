"""What the daemon and its callers agree on. Every hook imports this, so it imports nothing."""

VERSION = "0.3.0"


def version_order(version: str) -> tuple[int, ...]:
    """A key under which later releases sort after earlier ones."""
    return tuple(int(part) for part in version.split(".") if part.isdecimal())
