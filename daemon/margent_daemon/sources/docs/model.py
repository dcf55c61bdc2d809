"""A document as a reader gives it. Worker processes import this, so it stays light."""

import enum
import re
from collections.abc import Sequence
from typing import NamedTuple


def slug_of(title: str) -> str:
    """A heading's anchor, as GitHub makes it."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


class Target(enum.StrEnum):
    """How a reference names what it points at. Web addresses are not references."""

    PATH = "path"  # "../a.md#setup", "/docs/a.md", "#setup": already unquoted
    PAGE = "page"  # without its suffix, from this folder or a root: Sphinx's :doc:, a wiki link
    LABEL = "label"  # an anchor in any of the project's documents: Sphinx's :ref:


class Reference(NamedTuple):
    kind: Target
    target: str
    line: int


class Chunk(NamedTuple):
    line: int
    text: str  # already redacted, and without the section's heading


class Section(NamedTuple):
    """A heading, and what stands between it and the next."""

    trail: tuple[str, ...]  # outermost first; empty for what comes before any heading
    line: int
    chunks: Sequence[Chunk] = ()
    anchors: Sequence[str] = ()  # all that leads here: its heading's slug, labels, HTML ids
    references: Sequence[Reference] = ()


class Document(NamedTuple):
    title: str  # may be empty
    sections: Sequence[Section]  # in reading order
    tags: Sequence[str] = ()  # its author's, as from front matter
