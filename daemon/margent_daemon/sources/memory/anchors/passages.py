"""Recognising some lines again in a file that has been edited, without keeping their text.

A file's fingerprint is four bytes for each line that is not blank, so finding a passage is finding
bytes. Spacing and line ends do not count, and neither does how far down the passage stands. Its
section does: `replicas = 4` under `[staging]` is not the line that stood under `[prod]`.
"""

import functools
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from margent_daemon.text.outline import TOP, Outline, outline_of

_WIDTH = 4
_SPACING = b" \t\f\v"
_FURTHEST_LANDMARK = 50  # lines
_NO_LANDMARK = bytes(_WIDTH)
_MOST_RIVALS = 16
_SELF_CONTAINED = 3  # lines, which mean the same in whatever section


class Passage(msgspec.Struct, frozen=True, omit_defaults=True):
    """Some lines, and what tells them from their copies: `port: 5432` may stand under two services.

    A landmark is the nearest line that the file had only once. A team's shared files hold exactly
    these five fields, so the sections' checksums follow the landmark in `above`.
    """

    lines: bytes
    above: bytes = b""
    below: bytes = b""
    copies: int = 1
    copies_between: int = 1  # the landmarks

    @property
    def length(self) -> int:
        return len(self.lines) // _WIDTH

    @property
    def landmark_above(self) -> bytes:
        return self.above[:_WIDTH].removeprefix(_NO_LANDMARK)

    @property
    def sections(self) -> tuple[int, ...]:
        """Its own section, then the others that set the same thing. Empty in an old anchor."""
        count = max(len(self.above) // _WIDTH - 1, 0)
        return struct.unpack_from(f"<{count}I", self.above, _WIDTH) if count else ()


class Survey(NamedTuple):
    """All that is needed of a file to find passages in it."""

    fingerprint: bytes
    outline: Outline


def fingerprint(text: str) -> bytes:
    return _packed([*map(zlib.crc32, filter(None, _bare_lines(text)))])


@functools.lru_cache(maxsize=2)  # a file that was just edited is read for each of its memories
def survey(text: str, file_name: str) -> Survey:
    every = re.split(r"\r\n?|\n", text)
    lines = [every[number - 1] for number in line_numbers(text)]
    return Survey(fingerprint(text), outline_of(lines, file_name))


def line_numbers(text: str) -> list[int]:
    """Returns the numbers of the lines in a text's fingerprint, which ranges here index."""
    return [number for number, line in enumerate(_bare_lines(text), 1) if line]


def passage_at(file: Survey, places: range) -> Passage:
    sums, (sections, keys, *_) = file
    lines = sums[places.start * _WIDTH : places.stop * _WIDTH]
    above = _first_unique(sums, range(places.start - 1, -1, -1)[:_FURTHEST_LANDMARK])
    below = _first_unique(sums, range(places.stop, len(keys))[:_FURTHEST_LANDMARK])
    alike = [at for at, key in enumerate(keys) if key == keys[places.start]]
    alike.sort(key=lambda at: abs(at - places.start))
    recorded = [*dict.fromkeys(sections[at] for at in alike)][: 1 + _MOST_RIVALS]
    passage = Passage(lines, (above or _NO_LANDMARK) + _packed(recorded), below)
    copies, gap = [*_copies(sums, lines)], former_place(file, passage)
    between = _within(gap, copies, passage)
    return msgspec.structs.replace(passage, copies=len(copies), copies_between=len(between))


def find(file: Survey, passage: Passage) -> range | None:
    """Finds where a passage stands now, unless only a copy of it is left."""
    copies, gap = [*_copies(file.fingerprint, passage.lines)], former_place(file, passage)
    if not copies:
        return None
    possible = _in_its_section(file, passage, copies, gap)
    in_place = _within(gap, possible, passage)
    if in_place and len(_within(gap, copies, passage)) >= passage.copies_between:
        at = in_place[0]
    elif possible and len(copies) >= passage.copies:
        at = possible[0]
    else:
        return None
    return None if _is_replaced(file, passage, at, gap) else range(at, at + passage.length)


def former_place(file: Survey, passage: Passage) -> range:
    """What now stands between its landmarks. The file's edge stands in for one that has gone."""
    sums = file.fingerprint
    start = next(_copies(sums, passage.landmark_above), -1) + 1
    end = next(_copies(sums, passage.below, start), len(sums) // _WIDTH)
    return range(start, end)


def _in_its_section(file: Survey, passage: Passage, copies: list[int], gap: range) -> list[int]:
    """The copies that could be the passage, going by the sections that they stand in."""
    outline = file.outline
    if not passage.sections:
        return copies
    home, *rivals = passage.sections
    if own := [at for at in copies if outline.sections[at] == home]:
        return own
    others = [at for at in copies if outline.sections[at] not in rivals]
    if home != TOP and home not in outline.openers:  # renamed
        return others
    if (home, outline.keys[copies[0]]) in zip(outline.sections, outline.keys, strict=True):
        return []  # its section now sets the same thing to something else

    def has_only_moved(at: int) -> bool:
        section = outline.sections[at]
        if outline.encloses(home, section) or section == TOP or passage.length >= _SELF_CONTAINED:
            return True
        is_beside_landmark = at == gap.start and bool(passage.landmark_above)
        return is_beside_landmark or (bool(outline.sentences[at]) and not gap)

    return [*filter(has_only_moved, others)]


def _is_replaced(file: Survey, passage: Passage, at: int, gap: range) -> bool:
    """Whether another line has taken the passage's place, so that the one found is a copy."""
    sums, (sections, keys, *_) = file
    if not gap or (passage.landmark_above and not gap.start):
        return False
    there = sections[gap.start]
    if at in gap:  # which reaches into later sections if the landmark below has gone
        is_first = not passage.sections and passage.landmark_above and passage.copies_between == 1
        earlier = range(gap.start, at) if is_first and sections[at] != there else ()
        return any(
            keys[n] == keys[at] and sections[n] == there and _is_unique(sums, n) for n in earlier
        )
    if passage.sections and sections[at] == passage.sections[0] != there:
        return False
    if len(gap) == passage.length and sections[at] != there:
        return True
    is_bounded = not passage.below or gap.stop < len(keys)
    return any(keys[n] == keys[at] and (is_bounded or sections[n] == there) for n in gap)


def _copies(sums: bytes, lines: bytes, start: int = 0) -> Iterator[int]:
    at = sums.find(lines, start * _WIDTH) if lines else -1
    while at >= 0:
        if at % _WIDTH == 0:
            yield at // _WIDTH
        at = sums.find(lines, at + (1 if at % _WIDTH else len(lines)))


def _within(gap: range, copies: list[int], passage: Passage) -> list[int]:
    return [at for at in copies if gap.start <= at <= gap.stop - passage.length]


def _packed(sums: list[int]) -> bytes:
    return struct.pack(f"<{len(sums)}I", *sums)


def _bare_lines(text: str) -> list[bytes]:
    plain = text.replace("\N{NO-BREAK SPACE}", "").encode(errors="replace")
    return plain.translate(None, _SPACING).splitlines()


def _is_unique(sums: bytes, at: int) -> bool:
    return sums.count(sums[at * _WIDTH : (at + 1) * _WIDTH]) == 1


def _first_unique(sums: bytes, places: Iterable[int]) -> bytes:
    return next(
        (sums[at * _WIDTH : (at + 1) * _WIDTH] for at in places if _is_unique(sums, at)), b""
    )
