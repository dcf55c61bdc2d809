"""What every reader gives: a file as a flat run of headings and passages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from margent_daemon.sources.docs.model import Reference, Target

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.|#?$|.*[{$<]")  # an address, or a template


class Unreadable(Exception):
    """A file cannot be read. The message is the reason, and quotes nothing of it."""


@dataclass
class Block:
    line: int
    text: str
    level: int = 0  # of a heading, from 1
    is_whole: bool = False  # code or a table, which is never cut
    anchors: list[str] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)


class Content(NamedTuple):
    blocks: Sequence[Block]
    title: str = ""
    tags: Sequence[str] = ()


def linked(address: str, line: int) -> list[Reference]:
    """Returns the reference that a link makes, unless it leaves the project."""
    if _ELSEWHERE.match(target := unquote(address.strip())):
        return []
    return [Reference(Target.PATH, re.sub(r"\?[^#]*", "", target), line)]
