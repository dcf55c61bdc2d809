"""Every name that a checkout defines, as one text, in which a word is found in a millisecond."""

import bisect
import heapq
import itertools
import re
from array import array
from collections import Counter
from collections.abc import Collection, Sequence

_LINES_READ = 2_000  # shared among the words: all of a rare one's, and the first of a common one's


class Catalogue:
    def __init__(self, files: Sequence[tuple[str, str]]) -> None:
        """Each file with its qualified names, one on each line."""
        self._files = files
        self._firsts = [0, *itertools.accumulate(names.count("\n") + 1 for _, names in files)]
        lowered = "\n".join(names for _, names in files).lower().split("\n")
        self._whole = _Lines(lowered)
        self._own = _Lines([name.rpartition(".")[2] for name in lowered])

    def holding_most(self, parts: Collection[str], count: int) -> list[tuple[str, str]]:
        """Finds each (file, name) with the most of some words, the shortest among equals."""
        numbers: set[int] = set()
        for part in filter(None, parts):
            numbers.update(self._own.holding(part, _LINES_READ // len(parts)))
        lines = self._whole.numbered(numbers)
        shared = Counter([at for part in parts for at, line in lines.items() if part in line])
        best = heapq.nsmallest(count, [(-n, len(lines[at]), at) for at, n in shared.items()])
        return [self._name_at(at) for *_, at in best]

    def _name_at(self, number: int) -> tuple[str, str]:
        place = bisect.bisect(self._firsts, number) - 1
        file, names = self._files[place]
        line = number - self._firsts[place]
        return file, names.split("\n", line + 1)[line]


class _Lines:
    """Lines kept as one text, which is several times smaller and quicker than a list."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._text = "\n".join(lines) + "\n"
        self._starts = array("L", [0, *itertools.accumulate(len(line) + 1 for line in lines)])

    def holding(self, part: str, most: int) -> list[int]:
        found = itertools.islice(re.finditer(f"{re.escape(part)}.*", self._text), most)
        return [bisect.bisect(self._starts, one.start()) - 1 for one in found]

    def numbered(self, numbers: Collection[int]) -> dict[int, str]:
        text, starts = self._text, self._starts
        return {at: text[starts[at] : starts[at + 1] - 1] for at in numbers}
