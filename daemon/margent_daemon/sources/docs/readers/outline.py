"""For formats that read well as they are written: a parser marks lines, and the text is kept."""

import bisect
from typing import NamedTuple

from margent_daemon.sources.docs.model import Reference
from margent_daemon.sources.docs.readers.blocks import Block


class Heading(NamedTuple):
    level: int
    title: str


class Outline:
    """The marks that a parser puts on a text's lines, which count from 1."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.headings: dict[int, Heading] = {}
        self.anchors: list[tuple[int, str]] = []
        self.references: list[Reference] = []
        self._whole: set[int] = set()
        self._joined: set[int] = set()  # to the line above, even if blank
        self._hidden: set[int] = set()

    def keep_whole(self, first: int, last: int) -> None:
        self._whole.update(range(first, last + 1))
        self._joined.update(range(first + 1, last + 1))

    def hide(self, first: int, last: int) -> None:
        self._hidden.update(range(first, last + 1))

    def blocks(self) -> list[Block]:
        """Cuts the text into blocks. A hidden line's marks go to the next block."""
        spans = self._spans()
        blocks = [self._block(first, last) for first, last in spans]
        ends = [last for _, last in spans[:-1]]
        for line, anchor in self.anchors if blocks else ():
            blocks[bisect.bisect_left(ends, line)].anchors.append(anchor)
        for reference in self.references if blocks else ():
            blocks[bisect.bisect_left(ends, reference.line)].references.append(reference)
        return blocks

    def _spans(self) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        is_open = False
        for number, line in enumerate(self.lines, 1):
            if number in self.headings:
                spans.append((number, number))
                is_open = False
            elif number in self._hidden or not (line.strip() or number in self._joined):
                is_open = False
            elif is_open and (number in self._joined or not self._is_edge(number)):
                spans[-1] = (spans[-1][0], number)
            elif line.strip():
                spans.append((number, number))
                is_open = True
        return spans

    def _is_edge(self, number: int) -> bool:
        return number in self._whole or number - 1 in self._whole

    def _block(self, first: int, last: int) -> Block:
        if heading := self.headings.get(first):
            return Block(first, heading.title, heading.level)
        text = "\n".join(line.rstrip() for line in self.lines[first - 1 : last]).rstrip()
        return Block(first, text, is_whole=first in self._whole)
