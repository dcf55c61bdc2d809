"""Which lines of a file say what a memory says."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.text import thesaurus
from margent_daemon.text.question import Role, words_of
from margent_daemon.text.words import stems_of

_READ_CHARS = 2_000  # of a value, and of a line
_MOST_LINES = 12
_RANKED_LINES = 200
_NEAR = 3  # lines
_FURTHEST_PARENT = 100  # lines

# What a word counts for, beside a word of the value in the line itself.
_NAMING = 0.5  # of the term
_ABOVE = 0.4  # in what the line stands under
_REMARK = 0.5  # a comment or a title counts for less than the line that it is about

_IS_REMARK = re.compile(r"\s*(?:#|//|/\*|;|-- |<!--)").match
_IS_TITLE = re.compile(r"#+ |\[.*\]\s*$").match


class _Line(NamedTuple):
    at: int
    said: set[str]  # the words of the value that it has
    named: set[str]  # and those of the term
    share: float  # of its own words that these make up


def supporting(lines: Sequence[str], region: range, term: str, value: str) -> list[int]:
    """Finds the line that fits a memory best, and those that supply the rest of its value."""
    saying, naming = _forms(value), _forms(term)
    found = list(_mentions(lines, region, saying, naming))
    counts = Counter(word for line in found for word in line.said | line.named)

    def worth(words: set[str]) -> float:
        return sum(math.log(1 + len(region) / counts.get(word, 1)) for word in words)

    def own_worth(line: _Line) -> float:
        whole = worth(line.said) + _NAMING * worth(line.named - line.said) + line.share
        return whole * (_REMARK if _IS_REMARK(lines[line.at]) else 1)

    def worth_in_place(line: _Line) -> float:
        above = _among(stems_of(_context(lines, line.at)), saying | naming)
        return own_worth(line) + _ABOVE * worth(above - line.said - line.named)

    wanted, name = set(saying.values()), set(naming.values())
    telling = [line for line in found if _could_lead(line, wanted, name)]
    ranked = sorted(telling, key=own_worth, reverse=True)[:_RANKED_LINES]
    chosen = [max(ranked, key=worth_in_place)] if ranked else []
    while 0 < len(chosen) < _MOST_LINES:
        wanted -= chosen[-1].said
        more = [line for line in found if _adds_to(chosen, line, line.said & wanted)]
        if not more:
            break
        chosen.append(max(more, key=lambda m: (worth(m.said & wanted), -abs(m.at - chosen[0].at))))
    return sorted(line.at for line in chosen)


def _forms(text: str) -> dict[str, str]:
    """Maps each spelling of a word, as a stem, to that word."""
    words = words_of(text[:_READ_CHARS], [thesaurus.built_in()])
    subjects = [word for word in words if word.role in (Role.SUBJECT, Role.CHARACTER)] or words
    return {form: word.stem for word in subjects for form in word.own_forms if " " not in form}


def _among(stems: Sequence[str], forms: dict[str, str]) -> set[str]:
    return {forms[stem] for stem in stems if stem in forms}


def _mentions(
    lines: Sequence[str], region: range, saying: dict[str, str], naming: dict[str, str]
) -> Iterator[_Line]:
    # Most lines are ruled out without stemming them. A stem's last letter may not be the word's.
    starts = {form[: max(len(form) - 1, 2)] for form in (*saying, *naming)}
    might_mention = re.compile("|".join(map(re.escape, starts))).search
    for at in region:
        line = lines[at][:_READ_CHARS]
        if might_mention(line.lower()) or not line.isascii():
            stems = stems_of(line)
            if known := [stem for stem in stems if stem in saying or stem in naming]:
                share = len(known) / len(stems)
                yield _Line(at, _among(known, saying), _among(known, naming), share)


def _could_lead(line: _Line, value: set[str], name: set[str]) -> bool:
    """Whether a line shares more with a memory than one chance word."""
    has_much = 2 * len(line.said) >= len(value) > 0 or line.named >= name > set()
    return has_much or len(line.said | line.named) > 1 or (bool(line.said) and line.share > 0.5)


def _adds_to(chosen: list[_Line], line: _Line, new: set[str]) -> bool:
    if not new:
        return False
    if any(abs(line.at - other.at) <= _NEAR for other in chosen):
        return len(new) > 1 or line.share >= 0.5 or next(iter(new))[0].isdigit()
    return len(new) > 1 and line.share >= 0.5


def _context(lines: Sequence[str], at: int) -> str:
    """What a line stands under: a comment, the less indented lines, and a title."""
    above = [lines[at - 1]] if at and _IS_REMARK(lines[at - 1]) else []
    depth = _indent(lines[at])
    for line in reversed(lines[max(at - _FURTHEST_PARENT, 0) : at]):
        if _IS_TITLE(line) or _indent(line) < depth:
            above.append(line)
            depth = _indent(line)
        if _IS_TITLE(line):
            break
    return " ".join(line[:_READ_CHARS] for line in above)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
