"""PDF. A page's number stands for a line's, and bookmarks for headings."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pypdf import PdfReader

from margent_daemon.sources.docs.readers.blocks import Block, Content, Unreadable
from margent_daemon.sources.docs.readers.outline import Heading

_MOST_PAGES = 3_000


def read(data: bytes) -> Content:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("it needs a password")
    if len(reader.pages) > _MOST_PAGES:
        raise Unreadable(f"it is oversized: over {_MOST_PAGES:,} pages")
    bookmarks = defaultdict[int, list[Heading]](list)
    for number, heading in _bookmarks(reader, reader.outline, 1):
        bookmarks[number].append(heading)
    blocks: list[Block] = []
    for number, page in enumerate(reader.pages, 1):
        text = unicodedata.normalize("NFKC", page.extract_text())  # which parts ligatures
        if bookmarks:
            blocks += _blocks(number, text, bookmarks.get(number, ()))
        elif text.strip():
            blocks += [Block(number, f"Page {number}", 1), Block(number, text.strip())]
    if all(block.level for block in blocks):
        raise Unreadable("it holds no text; a scan needs OCR first")
    title = reader.metadata and reader.metadata.title
    return Content(blocks, str(title or ""))


def _bookmarks(reader: PdfReader, items: Any, level: int) -> Iterator[tuple[int, Heading]]:
    for item in items:
        if isinstance(item, list):
            yield from _bookmarks(reader, item, level + 1)
        elif (page := reader.get_destination_page_number(item)) is not None and item.title.strip():
            yield page + 1, Heading(level, unicodedata.normalize("NFKC", item.title))


def _blocks(number: int, text: str, headings: Sequence[Heading]) -> Iterator[Block]:
    """Cuts pages at bookmarks: where their words make a line, or else as early as can be."""
    for level, title in headings:
        words = r"\s*".join(map(re.escape, title.split()))
        if found := re.search(rf"^[\d. ]*{words} *$", text, re.MULTILINE | re.IGNORECASE):
            yield Block(number, text[: found.start()].strip())
            text = text[found.end() :]
        yield Block(number, title, level)
    if text.strip():
        yield Block(number, text.strip())
