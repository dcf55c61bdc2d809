"""Choosing the one thing whose id starts as somebody typed it."""

from collections.abc import Iterable
from typing import TypeVar

from margent_protocol.errors import InputError, NotFoundError

T = TypeVar("T")

MOST_NAMED = 5


def the_one(typed: str, candidates: Iterable[tuple[str, T]], missing: str) -> T:
    """Returns the first candidate whose id is `typed`, or else the only one whose id starts so.

    Raises NotFoundError with the message `missing`, or InputError naming several ids.
    """
    start, found = typed.strip().casefold(), dict[str, T]()
    for id_, candidate in candidates:
        if start and id_.casefold().startswith(start):
            if id_ == typed.strip():
                return candidate
            found.setdefault(id_, candidate)
    if not found:
        raise NotFoundError(missing)
    if len(found) > 1:
        ids = ", ".join(sorted(found)[:MOST_NAMED])
        raise InputError(f"{typed!r} starts several ids, such as {ids}")
    return found.popitem()[1]
