"""Limits for YAML, in which a few lines can stand for billions of values."""

from collections.abc import Iterable
from typing import Any

DEEPEST = 100
MOST_REPEATED = 100_000  # values that aliases add


def check(events: Iterable[Any]) -> None:
    """Raises ValueError if a parser's events stand for too much. Nothing has been built yet."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    total = repeated = 0
    for event in events:
        match type(event).__name__:
            case "AliasEvent":
                size = sizes.get(event.anchor, 1)
                total, repeated = total + size, repeated + size
            case "ScalarEvent":
                total, sizes[event.anchor] = total + 1, 1
            case "SequenceStartEvent" | "MappingStartEvent":
                opened.append((event.anchor, total))
                total, sizes[event.anchor] = total + 1, MOST_REPEATED + 1  # within itself, endless
            case "SequenceEndEvent" | "MappingEndEvent":
                anchor, before = opened.pop()
                sizes[anchor] = total - before
        if repeated > MOST_REPEATED:
            raise ValueError(f"its aliases stand for over {MOST_REPEATED:,} values")
        if len(opened) > DEEPEST:
            raise ValueError(f"it is nested over {DEEPEST} deep")
