"""An impact as text or as a Mermaid chart, within a budget."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.chat.recall import excerpt
from margent_daemon.clock import day_of
from margent_daemon.memory import view
from margent_daemon.text.layout import cost, counted, gist, one_line
from margent_daemon.text.words import stems_of
from margent_protocol.operations.impact import Changed, Dependent, Reach

_LINES_NAMED = 6
_SYMBOLS_CHARS = 120
_QUOTED_CHARS = 200
_MOST_EDGES = 400  # Mermaid refuses more than 500
_RAISE = "Raise --budget for the rest."


class _Section(NamedTuple):
    title: str
    entries: Sequence[str]


def as_text(reach: Reach, home: str, room: int) -> list[str]:
    """`home` is the caller's project, whose files need no prefix. `room` is in characters."""

    def place(one: Dependent) -> str:
        lines = ",".join(map(str, one.lines[:_LINES_NAMED])) + ",…" * (
            len(one.lines) > _LINES_NAMED
        )
        return f"{_label(one.project, one.file, home)}:{lines}"

    stems = {stem for one in reach.changed for stem in stems_of(_changed(one, home))}
    sections = [
        _Section(
            "Changed", [_changed(one, home) for one in reach.changed[len(reach.changed) < 2 :]]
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
        _Section(
            "Mentions in text",
            [f"{_label(m.project, m.file, home)}:{m.line}  {m.text}" for m in reach.mentions],
        ),
        _Section("Rules, decisions and notes", [view.listed(one) for one in reach.memories]),
        _Section(
            "Conversations",
            [
                f"[{hit.uuid[:8]}] {day_of(hit.at)} {hit.kind}: "
                + excerpt(hit.text, stems, _QUOTED_CHARS)
                for hit in reach.conversations
            ],
        ),
    ]
    heading = _heading(reach, home)
    return [heading, *_fitted([one for one in sections if one.entries], room - cost(heading))]


def as_mermaid(reach: Reach, home: str, room: int) -> list[str]:
    """An arrow runs from a file to one that depends on it; a dotted one is a match by name."""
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
    lines = ["flowchart LR", "  classDef changed stroke-width:3px"]
    room -= sum(map(cost, lines)) + len(_RAISE) + 30
    for at, row in enumerate(rows):
        if (room := room - cost(row) - 3) < 0 or at == _MOST_EDGES:
            return [*lines, f'  more["{len(rows) - at:,} more files"]']
        lines.append(f"  {row}")
    return lines


def _escaped(text: str) -> str:
    """As entity codes, so that no name can end its label, or be taken as HTML or Markdown."""
    return re.sub(r"[^\w ./:-]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"#{ord(found[0])};", text)


def _label(project: str, file: str, home: str) -> str:
    return file if project == home else f"{project}:{file}"


def _changed(one: Changed, home: str) -> str:
    symbols = f"::{gist(', '.join(one.symbols), _SYMBOLS_CHARS)}" if one.symbols else ""
    return _label(one.project, one.file, home) + symbols + " (deleted)" * one.deleted


def _heading(reach: Reach, home: str) -> str:
    first, *others = reach.changed
    what = counted(len(reach.changed), "changed file") if others else _changed(first, home)
    dependents = [*reach.direct, *reach.transitive]
    if not dependents:
        return one_line(
            f"{what}: no scanned code is known to depend on {'them' if others else 'it'}."
        )
    projects = len({one.project for one in dependents})
    spread = f" in {projects} projects" if projects > 1 else ""
    return one_line(f"{what}: a change reaches {counted(len(dependents), 'file')}{spread}.")


def _fitted(sections: Sequence[_Section], room: int) -> list[str]:
    """The sections take turns, so that a long one does not crowd out the rest."""
    room -= len(_RAISE) + 1 + sum(len(_title(one, 0)) + 4 for one in sections)
    shown: list[list[str]] = [[] for _ in sections]
    turns = list(zip(sections, shown, strict=True))
    while turns:
        section, lines = turns.pop(0)
        line = f"  {one_line(section.entries[len(lines)])}"
        if cost(line) < room:
            room -= cost(line) + 1
            lines.append(line)
            turns += [(section, lines)] * (len(lines) < len(section.entries))
    pairs = list(zip(sections, shown, strict=True))
    text = [line for section, lines in pairs for line in (_title(section, len(lines)), *lines)]
    return text + [_RAISE] * any(len(lines) < len(section.entries) for section, lines in pairs)


def _title(section: _Section, shown: int) -> str:
    total = len(section.entries)
    return f"{section.title} ({f'{shown:,} of ' * (shown < total)}{total:,}):"
