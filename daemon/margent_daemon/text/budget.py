"""Fitting lines into a number of characters."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from margent_daemon.text.layout import cost

# Under the 4 of plain English: marks, ids and paths take more tokens, and the budget is a promise.
SAFE_CHARS_PER_TOKEN = 3


class Budget:
    """The room that is left. A line takes its `measure`, and one more for its end."""

    def __init__(self, room: int, measure: Callable[[str], int] = cost) -> None:
        self.left = room
        self._measure = measure

    def spend(self, *lines: str) -> None:
        """Takes the room of lines that must be there, whether or not they fit."""
        self.left -= sum(self._measure(line) + 1 for line in lines)

    def take(self, *lines: str) -> bool:
        """Takes the room of these lines if they all fit, and says whether they did."""
        if fits := sum(self._measure(line) + 1 for line in lines) <= self.left:
            self.spend(*lines)
        return fits


def turns(
    sizes: Sequence[int], at_a_time: Sequence[int] | None = None
) -> Iterator[tuple[int, int]]:
    """Yields (list, position) for lists of these sizes in turn, so that none crowds out another."""
    steps = at_a_time or [1 for _ in sizes]
    for round_ in range(max(sizes, default=0)):
        for which, (size, step) in enumerate(zip(sizes, steps, strict=True)):
            yield from zip(itertools.repeat(which), range(size)[round_ * step :][:step])


def in_turns(lists: Mapping[str, Sequence[str]], room: int) -> list[str]:
    """Returns each heading with as much of the start of its list as fits."""
    budget, headings, kept = Budget(room), list(lists), [list[str]() for _ in lists]
    for which, rank in turns([*map(len, lists.values())]):
        line = f"- {lists[headings[which]][rank]}"
        if len(kept[which]) == rank and budget.take(line, *([] if rank else [headings[which]])):
            kept[which].append(line)
    pairs = zip(headings, kept, strict=True)
    return [line for heading, lines in pairs if lines for line in (heading, *lines)]
