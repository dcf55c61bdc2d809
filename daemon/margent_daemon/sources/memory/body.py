"""What a memory's record holds."""

import re
from typing import NamedTuple

import msgspec

from margent_daemon.sources.memory.anchors.passages import Passage

_SOURCE = re.compile(r"(?P<file>.+?)(?P<within>:\d+(?:[-:]\d+)?|::\S+|#.+)?")


class Anchor(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a memory rests on. With no passages, that is only the file's being there."""

    file: str  # from the root of the source's project, or absolute if it has none
    passages: tuple[Passage, ...] = ()


class Imported(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a memory that `rules import` made came from."""

    format: str
    always: bool = False  # its own host gives it to every session
    summary: str | None = None  # the file's own description of itself


class MemoryBody(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    term: str
    value: str
    origin: str = "person"
    category: str | None = None
    source: str | None = None
    source_project: str | None = None  # the project that a file source is relative to
    anchor: Anchor | None = None
    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    hold: bool = False
    forbid: str | None = None
    muted: bool = False
    polarity: str | None = None  # of a lesson: "worked" or "burned"
    weight: float = 1.0
    imported: Imported | None = None
    shared: str | None = None  # the file that holds it; its author's record is then set aside
    beside: tuple[str, ...] = ()  # ids of those that it was confirmed not to clash with

    @property
    def is_untitled(self) -> bool:
        """Whether it was given as one sentence, which then serves as its term too."""
        return self.term == self.value

    @property
    def is_binding(self) -> bool:
        """Whether it says how to act, and not what is so."""
        return self.kind in ("rule", "lesson", "preference")

    @property
    def is_standing(self) -> bool:
        """Whether it belongs at the start of a session."""
        is_always = not self.imported or self.imported.always
        return self.is_binding and not self.occasions and is_always

    @property
    def occasions(self) -> set[str]:
        """The globs of the files and the commands that bring it up."""
        return {*self.paths, *self.commands}

    @property
    def symbol(self) -> str | None:
        """The name in a source like `shop/order.py::Order.save`."""
        return (self.source.partition("::")[2] or None) if self.source else None

    @property
    def globs(self) -> tuple[str, ...]:
        """The paths that it covers: all, for a ban or a file hold that names none."""
        covers_all = self.forbid or (self.hold and not self.commands)
        return self.paths or (("**",) if covers_all else ())


class SourceParts(NamedTuple):
    file: str
    within: str  # ":12", ":12-20", "#heading", "::name" or nothing


def split_source(source: str) -> SourceParts:
    found = _SOURCE.fullmatch(source)
    return SourceParts(found["file"], found["within"] or "") if found else SourceParts(source, "")
