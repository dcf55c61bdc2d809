"""What a benchmark is given, and what it yields."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class AbsentError(Exception):
    """Names the option for outside data without which a benchmark cannot go on."""


class Run(NamedTuple):
    bin: Path
    size: float
    django: Path | None
    codegraph: Path | None
    history: Path | None

    def sized(self, count: int) -> int:
        return max(round(count * self.size), 2)


class Figure(NamedTuple):
    """The first four cells of a row of the table."""

    name: str
    measured: str
    beside: str = ""  # its peer or floor
    target: str = ""
    is_missed: bool = False


Figures = Iterator[Figure]


def shown(value: float, unit: str = "") -> str:
    """To three significant digits, or as a whole number."""
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def figure(
    name: str, value: float, unit: str, beside: str = "", most: float | None = None
) -> Figure:
    if most is None:
        return Figure(name, shown(value, unit), beside)
    return Figure(name, shown(value, unit), beside, shown(most, unit), value > most)
