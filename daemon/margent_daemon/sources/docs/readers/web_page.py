"""HTML: what a reader of the page sees, less its menus."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from margent_daemon.sources.docs.readers.blocks import Block, Content, linked
from margent_daemon.text.decoder import text_of

_UNSEEN = ("title", "script", "style", "template", "noscript", "svg", "nav", "footer", "button")
_PERMALINKS = {"headerlink", "hash-link", "header-anchor"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_WHOLE = ("pre", "table")
_BREAKING = """p div section article main header aside blockquote ul ol li dl dt dd figure
    figcaption details summary form hr body"""
_BLOCKS = {*_BREAKING.split(), *_LEVELS, *_WHOLE}
_SEPARATORS = {"br": "\n", "tr": "\n", "td": " | ", "th": " | "}


def read(data: bytes) -> Content:
    page = BeautifulSoup(text_of(data), "html.parser")
    gathered = _Gatherer()
    for element, is_end in _events(page.find("main") or page.find(role="main") or page):
        if not isinstance(element, Tag):
            gathered.write(str(element))
        elif is_end:
            gathered.close(element)
        else:
            gathered.open(element)
    gathered.end_block()
    return Content(gathered.blocks, page.title.get_text() if page.title else "")


def _events(root: Tag) -> Iterator[tuple[PageElement, bool]]:
    """Walks the tree without recursion, since unclosed tags nest without end."""
    waiting: list[tuple[PageElement, bool]] = [(root, False)]
    while waiting:
        element, is_end = event = waiting.pop()
        if isinstance(element, NavigableString):
            if not isinstance(element, PreformattedString):  # as a comment is
                yield event
        elif isinstance(element, Tag) and _is_seen(element):
            yield event
            if not is_end:
                waiting += [(element, True), *((one, False) for one in reversed(element.contents))]


def _is_seen(tag: Tag) -> bool:
    is_menu = tag.get("role") == "navigation" or _PERMALINKS & {*tag.get_attribute_list("class")}
    return not (is_menu or tag.name in _UNSEEN)


class _Gatherer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._next = Block(1, "")
        self._parts: list[str] = []
        self._line = 1
        self._within: Tag | None = None  # the heading, code or table that is one block

    def open(self, tag: Tag) -> None:
        self._line = tag.sourceline or self._line
        if tag.name in _BLOCKS and self._within is None:
            self.end_block()
            self._next.level, self._next.is_whole = _LEVELS.get(tag.name, 0), tag.name in _WHOLE
            self._within = tag if self._next.level or self._next.is_whole else None
        elif self._parts and self._parts[-1] != "\n":
            self._parts.append(_SEPARATORS.get(tag.name, (" " if tag.name in _BLOCKS else "")))
        if anchor := tag.get("id") or (tag.name == "a" and tag.get("name")):
            self._next.anchors.append(str(anchor))
        if tag.name == "a":
            self._next.references += linked(str(tag.get("href", "")), self._line)

    def close(self, tag: Tag) -> None:
        if tag is self._within or (tag.name in _BLOCKS and self._within is None):
            self._within = None
            self.end_block()

    def write(self, text: str) -> None:
        is_code = self._within is not None and self._within.name == "pre"
        if not self._parts:
            self._next.line = self._line + text[: len(text) - len(text.lstrip())].count("\n")
        if self._parts or text.strip() or is_code:
            self._parts.append(text if is_code else re.sub(r"\s+", " ", text))
        self._line += text.count("\n")

    def end_block(self) -> None:
        """Ends the current block. Anchors that have no text yet wait for the next."""
        text, self._parts = "".join(self._parts), []
        self._next.text = text.strip("\n").rstrip() if self._next.is_whole else text.strip()
        if self._next.text:
            self.blocks.append(self._next)
            self._next = Block(self._line, "")
        self._next.level, self._next.is_whole = 0, False
