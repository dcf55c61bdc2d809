"""The places that name something, as text: every file first, and then as many lines as fit."""

import itertools
from collections.abc import Callable, Sequence

from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.queries import doubts
from margent_daemon.text.budget import Budget
from margent_daemon.text.layout import cost, counted, one_line
from margent_protocol.operations.code import TextMention

_LINES_NAMED = 8
_LINES_QUOTED = 8  # of one file, until every file has its own quoted
_RAISE = "  … and {:,} more. Raise --budget for the rest."


def as_text(
    places: Sequence[TextMention], label: Callable[[TextMention], str], room: int
) -> list[str]:
    written = [one for one in places if one.kind != "bulk"]
    files = [(name, list(group)) for name, group in itertools.groupby(written, label)]
    bulk = doubts.by_file([one for one in places if one.kind == "bulk"], label)
    total = counted(len({*map(label, places)}), "file")
    heading = f"Named on {counted(len(places), 'line')} in {total}:"
    budget = Budget(room)
    budget.spend(heading, _RAISE, *bulk)
    shown = [*itertools.takewhile(lambda lines: budget.take(*lines), (_listed(*f) for f in files))]
    for most in (1, _LINES_QUOTED, len(places)):
        for at, brief in enumerate(shown):
            fuller = _quoted(*files[at], most)
            if (more := _cost(fuller) - _cost(brief)) <= budget.left:
                budget.left -= more
                shown[at] = fuller
    rest = [_RAISE.format(len(files) - len(shown))] if len(shown) < len(files) else []
    return [heading, *itertools.chain(*shown), *rest, *(f"  {line}" for line in bulk)]


def _listed(name: str, places: Sequence[TextMention]) -> list[str]:
    return [f"  {one_line(name)}:{_numbers(places)}"]


def _quoted(name: str, places: Sequence[TextMention], most: int) -> list[str]:
    if most == 1 or len(places) == 1:
        telling = next((one for one in places if "import " not in one.text), places[0])
        others = [one for one in places if one is not telling]
        return [f"{_listed(name, [telling, *others])[0]}  {_line(telling)}"]
    lines = [f"    {one.line}  {_line(one)}" for one in places[:most]]
    return [
        f"  {one_line(name)}",
        *lines,
        *[f"    {_numbers(places[most:])}"][: len(places) > most],
    ]


def _line(place: TextMention) -> str:
    within = last_part(place.within or "") if place.kind == "program" else ""
    return place.text + ("" if within in place.text else f"  (in {within})")


def _numbers(places: Sequence[TextMention]) -> str:
    numbers = ",".join(str(one.line) for one in places[:_LINES_NAMED])
    return numbers + (f" (+{len(places) - _LINES_NAMED:,})" if len(places) > _LINES_NAMED else "")


def _cost(lines: Sequence[str]) -> int:
    return sum(cost(line) + 1 for line in lines)
