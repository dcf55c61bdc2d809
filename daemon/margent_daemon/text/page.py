"""One page of a long list, and the line that says where it lies."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

LINES_A_PAGE = 100


class Page(NamedTuple):
    total: int  # items on all pages
    number: int  # from 1
    size: int = LINES_A_PAGE

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1) if self.size else 1

    @property
    def span(self) -> range:
        """The positions of this page's items."""
        return range(self.total)[(self.number - 1) * self.size : self.number * self.size]

    @property
    def more(self) -> str:
        """A sentence on how to get the next page, after a space. Empty on the last."""
        return f" For more: --page {self.number + 1}" if self.number < self.last else ""

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.span.start : self.span.stop]

    def footer(self) -> list[str]:
        """Returns the line that places this page, unless it is the only one."""
        if not self.size or self.number == self.last == 1:
            return []
        if self.number > self.last:
            return [f"There is no page {self.number}: the last is {self.last}."]
        return [f"Page {self.number} of {self.last}.{self.more}"]


def paged(lines: Sequence[str], number: int, size: int = LINES_A_PAGE) -> list[str]:
    """Returns a page of lines, with its footer."""
    page = Page(len(lines), number, size)
    return [*page.of(lines), *page.footer()]
