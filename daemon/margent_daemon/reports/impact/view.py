"""An impact as text or as a Mermaid chart, within a budget."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.reports.impact import places_view
from margent_daemon.sources.code.queries import doubts
from margent_daemon.sources.conversations.recall import excerpt
from margent_daemon.sources.memory import view
from margent_daemon.text.budget import Budget, turns
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import cost, counted, gist, one_line
from margent_daemon.text.words import stems_of
from margent_protocol.operations.impact import Changed, CoChange, Dependent, Reach

_LINES_NAMED = 6
_SYMBOLS_CHARS = 120
_QUOTED_CHARS = 200
_MOST_EDGES = 400  # Mermaid refuses more than 500
_PLACES_SHARE = 0.8  # of the room
_CAVEATS_PART = 3  # they get a third of it at most
_RAISE = "Raise --budget for the rest."


class _Section(NamedTuple):
    title: str
    entries: Sequence[str]


def as_text(reach: Reach, home: str, room: int) -> list[str]:
    """Writes an impact in `room` characters. Files of the project `home` get no prefix."""

    def place(one: Dependent) -> str:
        lines = ",".join(map(str, one.lines[:_LINES_NAMED])) + (
            ",…" if len(one.lines) > _LINES_NAMED else ""
        )
        return f"{_label(one.project, one.file, home)}:{lines}"

    stems = {stem for one in reach.changed for stem in stems_of(_changed(one, home))}
    sections = [
        _Section(
            "Changed", [_changed(one, home) for one in reach.changed if len(reach.changed) > 1]
        ),
        _Section("Direct dependents", [place(one) for one in reach.direct]),
        _Section(
            "Transitive dependents",
            [f"{place(d)} via {_label(d.via_project, d.via, home)}" for d in reach.transitive],
        ),
        _Section("Matched by name only", [place(one) for one in reach.possible]),
        _Section(
            "Tests to run", [f"{_label(t.project, t.file, home)} ({t.reason})" for t in reach.tests]
        ),
        _Section("Usually changes with it", [_co_change(one, reach) for one in reach.co_changes]),
        _Section(
            "Last commits to its lines", [f"{c.id[:8]} {c.date} {c.subject}" for c in reach.commits]
        ),
        _Section(
            "Mentions in text",
            doubts.by_file(reach.mentions, lambda one: _label(one.project, one.file, home)),
        ),
        _Section("Rules, decisions and notes", [view.listed(one) for one in reach.memories]),
        _Section(
            "Conversations",
            [
                f"[{hit.uuid[:8]}] {day_of(hit.at)} {hit.kind}"
                + (", earlier: " if hit.is_earlier else ": ")
                + excerpt(hit.passage, stems, _QUOTED_CHARS)
                for hit in reach.conversations
            ],
        ),
    ]
    heading = _heading(reach, home)
    sections = [one for one in sections if one.entries]
    spare = Budget(room // _CAVEATS_PART)
    implicit, unread = ([*filter(spare.take, lines)] for lines in (reach.implicit, reach.unread))
    room -= sum(cost(line) + 1 for line in (heading, *implicit, *unread))
    titles = sum(len(_title(one, 0)) + 4 for one in sections) + len(_RAISE) + 1
    first = named(reach, home, int((room - titles) * _PLACES_SHARE))
    room -= sum(cost(line) + 1 for line in first)
    return [heading, *implicit, *first, *_fitted(sections, room), *unread]


def named(reach: Reach, home: str, room: int) -> list[str]:
    """Writes the places that name a constant, a key or a string."""
    if not reach.places:
        return []
    return places_view.as_text(reach.places, lambda one: _label(one.project, one.file, home), room)


def as_mermaid(reach: Reach, home: str, room: int) -> list[str]:
    """Draws an impact, with arrows to dependents. A dotted one is a match by name."""
    nodes: dict[tuple[str, str], str] = {}

    def node(project: str, file: str, text: str = "") -> str:
        if (project, file) in nodes:
            return nodes[project, file]
        nodes[project, file] = f"n{len(nodes)}"
        return f'{nodes[project, file]}["{_escaped(text or _label(project, file, home))}"]'

    rows = [f"{node(c.project, c.file, _changed(c, home))}:::changed" for c in reach.changed]
    for arrow, dependents in (("-->", reach.direct + reach.transitive), ("-.->", reach.possible)):
        rows += [
            f"{node(one.via_project, one.via)} {arrow} {node(one.project, one.file)}"
            for one in dependents
            if (one.via_project, one.via) != (one.project, one.file)
        ]
    rows += [
        f"n0 -.-> {node(*at)}"
        for at in dict.fromkeys((one.project, one.file) for one in (*reach.places, *reach.mentions))
        if not reach.direct and at not in nodes
    ]
    lines = ["flowchart LR", "  classDef changed stroke-width:3px"]
    budget = Budget(room - sum(map(cost, lines)) - len(_RAISE) - 30)
    for at, row in enumerate(rows):
        if at == _MOST_EDGES or not budget.take(f"  {row}"):
            return [*lines, f'  more["{len(rows) - at:,} more files"]']
        lines.append(f"  {row}")
    return lines


def _escaped(text: str) -> str:
    """Escapes a label, so that no name can end it or be taken as HTML or Markdown."""
    return re.sub(r"[^\w ./:-]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"#{ord(found[0])};", text)


def _label(project: str, file: str, home: str) -> str:
    return file if project == home else f"{project}:{file}"


def _changed(one: Changed, home: str) -> str:
    symbols = f"::{gist(', '.join(one.symbols), _SYMBOLS_CHARS)}" if one.symbols else ""
    return _label(one.project, one.file, home) + symbols + (" (deleted)" if one.deleted else "")


def _co_change(one: CoChange, reach: Reach) -> str:
    whose = "its" if len(reach.changed) == 1 else f"{one.changed}'s"
    return f"{one.file} ({one.together} of {whose} last {one.changes} changes)"


def _heading(reach: Reach, home: str) -> str:
    first, *others = reach.changed
    what = counted(len(reach.changed), "changed file") if others else _changed(first, home)
    dependents = [*reach.direct, *reach.transitive]
    if not dependents and (reach.possible or doubts.may_be_used(reach) or len(reach.places) > 1):
        doubt = f"{'they' if others else 'it'} may be in use"
        return one_line(f"{what}: the graph shows no certain dependent, but {doubt}.")
    if not dependents:
        return one_line(
            f"{what}: no scanned code is known to depend on {'them' if others else 'it'}."
        )
    projects = len({one.project for one in dependents})
    spread = f" in {projects} projects" if projects > 1 else ""
    return one_line(f"{what}: a change reaches {counted(len(dependents), 'file')}{spread}.")


def _fitted(sections: Sequence[_Section], room: int) -> list[str]:
    """Fits the sections into `room`. They take turns, so that none crowds out the rest."""
    budget = Budget(room - sum(len(_title(one, 0)) + 4 for one in sections))
    budget.spend(_RAISE)
    shown: list[list[str]] = [[] for _ in sections]
    for which, rank in turns([len(one.entries) for one in sections]):
        if rank == len(shown[which]):
            line = f"  {one_line(sections[which].entries[rank])}"
            shown[which] += [line] if budget.take(line) else []
    pairs = list(zip(sections, shown, strict=True))
    text = [line for section, lines in pairs for line in (_title(section, len(lines)), *lines)]
    return text + (
        [_RAISE] if any(len(lines) < len(section.entries) for section, lines in pairs) else []
    )


def _title(section: _Section, shown: int) -> str:
    total = len(section.entries)
    return f"{section.title} ({f'{shown:,} of ' if shown < total else ''}{total:,}):"
