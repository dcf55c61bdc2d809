"""Tying a memory to the lines of its source that support it."""

import bisect
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import definitions
from margent_daemon.sources.memory import fields
from margent_daemon.sources.memory.anchors import freshness, passages
from margent_daemon.sources.memory.anchors.support import supporting
from margent_daemon.sources.memory.body import Anchor, MemoryBody
from margent_daemon.text.words import key_of

_LONGEST_PASSAGE = 200  # lines; within more, only those that support the memory count
_MOST_ADDED = 5  # lines, by which a passage may grow when it is reworded
_LINES = re.compile(r"(?::|#L)(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9})|:\d+)?")


class Anchored(NamedTuple):
    body: MemoryBody
    remark: str = ""  # for whoever stores it


class LinesLost(freshness.Unreadable):
    """The file is there, but nothing shows which of its lines the memory now rests on."""


class SourceFile:
    """A source file, as its lines that are not blank."""

    def __init__(self, path: str, name: str) -> None:
        self.name = name
        self.text = freshness.read(path)
        self.survey = passages.survey(self.text, path)
        self.numbers = passages.line_numbers(self.text)
        every = re.split(r"\r\n?|\n", self.text)
        self.lines = [every[number - 1] for number in self.numbers]
        self.whole = range(len(self.lines))

    def places(self, first: int, last: int) -> range:
        return range(bisect.bisect_left(self.numbers, first), bisect.bisect(self.numbers, last))

    def span(self, places: range) -> str:
        first, last = self.numbers[places[0]], self.numbers[places[-1]]
        return str(first) if first == last else f"{first}-{last}"


def sourced(call: Call, body: MemoryBody, typed: str) -> Anchored:
    """Gives a memory a source, and anchors it there if that is a file."""
    source = fields.source(call, typed.strip())
    text = source.name + source.within
    body = replace(body, source=text or None, source_project=source.project, anchor=None)
    if source.path is None:
        if source.project is None:
            return Anchored(body)
        return _warned(call, body, f"Not anchored: there is no file {source.name}.")
    try:
        file = SourceFile(source.path, source.name)
    except freshness.Unreadable as why:
        return _warned(call, body, f"Not anchored: {source.name} {why}.")
    return _tied(call, body, file, _defined(call, file, body) or _chosen(file, body, source.within))


def anchored_again(call: Call, body: MemoryBody) -> Anchored:
    """Anchors a memory anew after its file or value changed, trusting no line number.

    A memory that rested on lines goes on resting on lines. Raises Unreadable, or LinesLost.
    """
    if moved := freshness.moved_to(call, body):
        body = replace(body, source=f"{moved}::{body.symbol}", anchor=Anchor(moved))
    assert body.anchor and body.source
    if (path := freshness.path_of(call, body)) is None:
        raise freshness.Unreadable("is in a project that is not on this machine")
    within = body.source.removeprefix(body.anchor.file)
    file = SourceFile(path, body.anchor.file)
    if not (_LINES.fullmatch(within) and body.anchor.passages):
        runs = _defined(call, file, body) or _chosen(file, body, within)
        return _tied(call, body, file, runs or followed(file, body, body.anchor.passages))
    runs = followed(file, body, body.anchor.passages)
    lines = file.span(range(runs[0].start, max(run.stop for run in runs)))
    return _tied(call, replace(body, source=f"{file.name}:{lines}"), file, runs)


def sourced_again(call: Call, body: MemoryBody, typed: str) -> Anchored:
    """Gives a memory another source, and follows its old lines there if no line supports it.

    Raises LinesLost.
    """
    moved = sourced(call, body, typed)
    anchor = moved.body.anchor
    if not (anchor and not anchor.passages and body.anchor and body.anchor.passages):
        return moved
    anchor = replace(anchor, passages=body.anchor.passages)
    return anchored_again(call, replace(moved.body, anchor=anchor))


def _defined(call: Call, file: SourceFile, body: MemoryBody) -> list[range]:
    """The definition that the source names. Of a long one, its opening and what supports it."""
    if not body.symbol:
        return []
    runs = []
    for span in definitions.spans(file.name, file.text, body.symbol):
        if len(part := file.places(*span)) > _LONGEST_PASSAGE:
            runs += _runs(sorted({part[0], *supporting(file.lines, part, body.term, body.value)}))
        elif part:
            runs.append(part)
    return runs


def _chosen(file: SourceFile, body: MemoryBody, within: str) -> list[range]:
    """Finds the lines that a source points at. A part that the file lacks is only a clue."""
    if numbered := _LINES.fullmatch(within):
        part = file.places(*sorted(int(numbered[end] or numbered[1]) for end in ("first", "last")))
        if 0 < len(part) <= _LONGEST_PASSAGE:
            return [part]
        within = ""
    else:
        part = _section(file, within[1:]) if within.startswith("#") else range(0)
    if not part:
        return _runs(supporting(file.lines, file.whole, f"{body.term} {within}", body.value))
    return _runs(supporting(file.lines, part, body.term, body.value)) or [part[:_LONGEST_PASSAGE]]


def followed(file: SourceFile, body: MemoryBody, old: Sequence[passages.Passage]) -> list[range]:
    """The same lines where they have moved to, or else those that have taken their place.

    Raises LinesLost.
    """
    runs = {run for passage in old for run in _successors(file, body, passage)}
    if old and not runs:
        raise LinesLost("no longer has its lines, and no others seem to have taken their place")
    return sorted(runs, key=lambda run: (run.start, run.stop))


def _successors(file: SourceFile, body: MemoryBody, passage: passages.Passage) -> list[range]:
    if found := passages.find(file.survey, passage):
        return [found]
    place = passages.former_place(file.survey, passage)
    if len(place) == passage.length:
        return [place]
    for region in (place, file.whole):
        if lines := supporting(file.lines, region, body.term, body.value):
            return _runs(lines)
    return [place] if 0 < len(place) <= passage.length + _MOST_ADDED else []


def _section(file: SourceFile, heading: str) -> range:
    """Finds the lines under a Markdown heading, given as its text or as its link."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(file.text)
    headings = [
        (token.map[0] + 1, token.tag, _slug(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    for at, (line, level, slug) in enumerate(headings):
        if slug == _slug(unquote(heading)):
            ends = (start - 1 for start, other, _ in headings[at + 1 :] if other <= level)
            section = file.places(line, next(ends, file.numbers[-1]))
            return section[1:] or section
    return range(0)


def _slug(heading: str) -> str:
    return "".join(filter(str.isalnum, key_of(heading)))


def _runs(places: list[int]) -> list[range]:
    """Makes each line a passage by itself, so that they may be reordered or parted."""
    return [range(at, at + 1) for at in places]


def _tied(call: Call, body: MemoryBody, file: SourceFile, runs: list[range]) -> Anchored:
    anchor = Anchor(file.name, tuple(passages.passage_at(file.survey, run) for run in runs))
    body = replace(body, anchor=anchor)
    if runs:
        return Anchored(body, f"Anchored to {file.name}:{','.join(map(file.span, runs))}.")
    return _warned(
        call,
        body,
        f"No line of {file.name} seems to say this, so it goes stale only if the file goes. "
        f"To name the lines, give the source as {file.name}:FIRST-LAST.",
    )


def _warned(call: Call, body: MemoryBody, remark: str) -> Anchored:
    call.remarks.append(remark)
    return Anchored(body, remark)
