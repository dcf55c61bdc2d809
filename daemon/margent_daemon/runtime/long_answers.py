"""Answers that are too long to give an agent at once, kept in memory to be read page by page."""

import secrets
import threading
from collections.abc import Iterator

import cachetools

from margent_daemon.text.layout import CHARS_PER_TOKEN, cost
from margent_protocol.errors import NotFoundError
from margent_protocol.operations.pages import AnswerPage

PAGE_COST = 4_000 * CHARS_PER_TOKEN
_KEPT_PAGES = 1_000


class LongAnswers:
    def __init__(self) -> None:
        self._pages = cachetools.LRUCache[str, list[str]](
            _KEPT_PAGES, lambda pages: min(len(pages), _KEPT_PAGES)
        )
        self._lock = threading.Lock()

    def first_page(self, text: str) -> str:
        """The text if it fits a page. Otherwise its start, and how to read on."""
        if len(text) <= PAGE_COST and cost(text) <= PAGE_COST:
            return text
        answer, pages = secrets.token_hex(3), list(_split(text))
        with self._lock:
            self._pages[answer] = pages
        return self.page(f"{answer}-1").text

    def page(self, id_: str) -> AnswerPage:
        answer, _, typed = id_.strip().rpartition("-")
        with self._lock:
            pages = self._pages.get(answer)
        if not pages:
            raise NotFoundError(f"the answer of {id_!r} is not kept; ask its question again")
        if not (typed.isdecimal() and 1 <= (number := int(typed)) <= len(pages)):
            raise NotFoundError(f"that answer's pages are {answer}-1 to {answer}-{len(pages)}")
        footer = f"Page {number} of {len(pages)}."
        if number < len(pages):
            footer += f" The next: margent page {answer}-{number + 1}"
        text = pages[number - 1].removesuffix("\n")
        return AnswerPage(f"{text}\n{footer}", number, len(pages))

    def clear(self) -> None:
        with self._lock:
            self._pages.clear()


def _split(text: str) -> Iterator[str]:
    """Pages that join up to the text, each ending with a line unless that would half empty it."""
    start = 0
    while start < len(text):
        page = text[start : start + PAGE_COST]
        while (spent := cost(page)) > PAGE_COST:
            page = page[: len(page) * PAGE_COST // spent]
        if start + len(page) < len(text) and (end := page.rfind("\n")) > len(page) // 2:
            page = page[: end + 1]
        yield page
        start += len(page)
