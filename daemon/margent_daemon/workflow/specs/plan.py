"""A plan's header, chunks and observations."""

import bisect
import itertools
import re
from operator import attrgetter
from typing import NamedTuple

from margent_daemon.text import frontmatter, lazy_regex
from margent_protocol.operations.specs import Chunk

# The first of these that a plan's headings use names its chunks.
_NAMINGS = [
    lazy_regex.regex(rf"\W*{word}(?:\s*#?(\d+(?:\.\d+)*)|\s+[A-Z]\b|\s*:)", re.IGNORECASE)
    for word in ("chunk", "phase", "task", "step", "part")
] + [lazy_regex.regex(r"(\d+)[.):]\s")]
_OBSERVATIONS = lazy_regex.regex(r"\W*observations?\W*($|[:(]|(from|for|after|so far|log)\b)", re.I)
_LABEL = lazy_regex.regex(r"[\s*_>-]*observations?[*_]*:[*_]*", re.IGNORECASE)
_COMMENT = lazy_regex.regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_START = attrgetter("start")


class _Section(NamedTuple):
    level: int
    title: str
    start: int  # lines count from 0
    body: int
    end: int  # the first line after it

    def holds(self, other: "_Section") -> bool:
        return self.start < other.start < self.end


class Plan:
    def __init__(self, text: str) -> None:
        self._lines = text.removesuffix("\n").split("\n")
        body = frontmatter.split(text).body
        above = text.count("\n") - body.count("\n")
        self._sections, self._labelled = _outline("\n" * above + body, len(self._lines))
        self._notes = _outermost([s for s in self._sections if _OBSERVATIONS.match(s.title)])
        self.chunks = _chunks(self._sections, self._notes)
        self._positions = {str(chunk.number): at for at, chunk in enumerate(self.chunks, 1)}

    def header(self) -> str:
        return self._text(0, self.chunks[0].start_line - 1)

    def text_of(self, chunk: Chunk) -> str:
        return self._text(chunk.start_line - 1, chunk.end_line)

    def observations(self) -> list[tuple[int, str, str]]:
        """Lists the observations below the header, with how many chunks miss each."""
        found = []
        for note in self._notes:
            if note.start >= self.chunks[0].start_line and not self._position(note.start):
                found += self._shared(note)
        spans = [(note.body, note.end) for note in self._notes]
        spans += [s for s in self._labelled if not _lies_in(self._notes, s[0])]
        for start, end in sorted(spans):
            if start < end and (position := self._position(start)):
                text = self._text(start, end)
                label = _LABEL.match(text)
                title = self.chunks[position - 1].title
                found.append((position, title, text[label.end() if label else 0 :]))
        cleaned = ((at, source, _COMMENT.sub("", text).strip()) for at, source, text in found)
        return [one for one in cleaned if one[2].strip("-*_ \n")]

    def _shared(self, note: _Section) -> list[tuple[int, str, str]]:
        """A section for the whole plan, which may have a heading for each chunk."""
        first, end = (
            bisect.bisect_left(self._sections, n, key=_START) for n in (note.body, note.end)
        )
        parts = _outermost(self._sections[first:end])
        found = [
            (0, "The whole plan", self._text(note.body, parts[0].start if parts else note.end))
        ]
        for part in parts:
            number = next((m[1] for naming in _NAMINGS if (m := naming.match(part.title))), "")
            found.append(
                (self._positions.get(number, 0), part.title, self._text(part.body, part.end))
            )
        return found

    def _position(self, line: int) -> int:
        """Returns the number of the chunk that holds a line, from 1, or else 0."""
        at = bisect.bisect_right(self.chunks, line + 1, key=attrgetter("start_line"))
        return at if at and line < self.chunks[at - 1].end_line else 0

    def _text(self, start: int, end: int) -> str:
        return "\n".join(self._lines[start:end]).lstrip("\n").rstrip()


def _outline(text: str, length: int) -> tuple[list[_Section], list[tuple[int, int]]]:
    """The sections, and the lines from each `Observations:` label to the next heading."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(text)
    sections: list[_Section] = []
    labelled = []
    ends = dict.fromkeys(range(1, 7), length)  # where a section of each level would end
    for token, inline in reversed(list(itertools.pairwise(tokens))):
        start, body = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            level = int(token.tag[1])
            sections.append(_Section(level, inline.content, start, body, ends[level]))
            ends |= dict.fromkeys(range(level, 7), start)
        elif token.type == "paragraph_open" and _LABEL.match(inline.content):
            labelled.append((start, ends[6]))
    return sections[::-1], labelled


def _outermost(sections: list[_Section]) -> list[_Section]:
    kept: list[_Section] = []
    for section in sections:
        if not (kept and kept[-1].holds(section)):
            kept.append(section)
    return kept


def _lies_in(sections: list[_Section], line: int) -> bool:
    """Whether a line is in one of these spans, which are in order and do not nest."""
    at = bisect.bisect_right(sections, line, key=_START)
    return at > 0 and line < sections[at - 1].end


def _chunks(sections: list[_Section], notes: list[_Section]) -> list[Chunk]:
    """Finds the chunks, numbered as their headings are if those are whole and distinct."""
    eligible = [s for s in sections if not _lies_in(notes, s.start)]
    if len(titles := [s for s in eligible if s.level == 1]) == 1 and titles[0] is eligible[0]:
        eligible = eligible[1:] or eligible  # "Phase 2: refunds" may be the plan's own title
    for naming in _NAMINGS:
        if found := _outermost([s for s in eligible if naming.match(s.title)]):
            typed = [match[1] or "" for s in found if (match := naming.match(s.title))]
            break
    else:
        found, typed = [s for s in eligible if s.level == 2], []
    numbers = list(dict.fromkeys(int(n) for n in typed if n.isdecimal() and len(n) < 6))
    if len(numbers) != len(found):
        numbers = list(range(1, len(found) + 1))
    return [Chunk(n, s.title, s.start + 1, s.end) for n, s in zip(numbers, found, strict=True)]
