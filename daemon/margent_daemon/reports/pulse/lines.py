"""From what the sources found to the lines of one answer. Pure functions."""

from collections.abc import Mapping, Sequence

from margent_daemon.reports.pulse.source import Item
from margent_daemon.text.budget import Budget, in_turns
from margent_daemon.text.layout import CHARS_PER_TOKEN, gist, one_line
from margent_daemon.text.words import telling_terms

Items = Mapping[str, Sequence[Item]]

_REPEATED = 0.85  # of a line's words, in one earlier line
_FEWEST_COMPARED = 4  # words; a bare name repeats nothing
_WIDTHS = (400, 240, 160, 110)  # in characters: lines get shorter before any is dropped


def without_repeats(found: Items, most: int | None = None) -> dict[str, list[Item]]:
    """Keeps up to `most` items of each source, less those that repeat an earlier one."""
    said: list[set[str]] = []
    kept: dict[str, list[Item]] = {name: [] for name in found}
    for name, items in found.items():
        for item in items:
            if len(kept[name]) == most:
                break  # what is not shown must not stand in for a later line
            stems = {term.stem for term in telling_terms(item.passage or item.says[: _WIDTHS[0]])}
            if not (item.passage and any(_repeats(stems, earlier) for earlier in said)):
                kept[name].append(item)
                said.append(stems)
    return kept


def _repeats(stems: set[str], earlier: set[str]) -> bool:
    new = stems - earlier
    if len(stems) < _FEWEST_COMPARED or len(new) > (1 - _REPEATED) * len(stems):
        return False
    return not any(stem[0].isdigit() for stem in new)


def fitted(found: Items, notices: Sequence[str], tokens: int) -> str:
    """Writes what was found in a budget: notices first, and then the sources in turn."""
    found = {name: [item for item in items if item.says] for name, items in found.items()}
    budget = Budget(tokens * CHARS_PER_TOKEN)
    told = [notice for notice in notices if budget.take(notice)]
    room, whole = budget.left, sum(len(items) + 1 for items in found.values() if items)
    for width in _WIDTHS:
        lists = {
            f"{name.capitalize()}:": [f"{gist(i.says, width)} ({one_line(i.note)})" for i in items]
            for name, items in found.items()
        }
        if len(lines := in_turns(lists, room)) == whole:
            return "\n".join([*lines, *told])
    more = "Raise --budget for more."
    lines = in_turns(lists, room - len(more) - 1)
    return "\n".join([*lines, *([more] if len(more) <= room else []), *told])
