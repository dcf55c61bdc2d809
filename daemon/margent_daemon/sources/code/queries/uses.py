"""`code uses`."""

import itertools
from collections.abc import Iterator, Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.graph.usages import Usage, usages_of
from margent_daemon.sources.code.queries import doubts, names
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.text.layout import counted
from margent_daemon.text.page import Page
from margent_protocol.operations.code import CodeUses, Used, Uses

_DOUBTED = "The graph shows no caller, but it may be in use"
_APART = "Matched by name only, so possibly something else:"


def uses(op: CodeUses, call: Call) -> Reply[Uses]:
    projects = Projects(call)
    candidates = names.definitions_named(projects, op.name, op.file, op.project)
    if len(candidates) != 1:
        result = Uses(None, [one.shown() for one in candidates], 0, 0, [])
        lines = names.undecided(op.name, candidates, op.page)
        return answered(result, lines, scanning=projects.are_scanning, found=False)
    [found] = candidates
    usages = usages_of(found.symbol)
    certain = [usage for usage in usages if usage.certain]
    uncertain = len(usages) - len(certain)
    page = Page(len(usages), op.page, op.limit).of(usages)
    shown = [_shown(projects, usage) for usage in page]
    files = len({(usage.codebase, usage.file) for usage in certain})
    result = Uses(found.shown(), [], len(usages), uncertain, shown)
    if not any(_shows_life(projects, found, usage) for usage in certain):
        listed = {(one.file, one.line) for one in usages if one.codebase is found.scanned}
        doubts.note_for_definition(call, result, found, listed)
    if files:
        totals = f"{counted(len(certain), 'use')} in {counted(files, 'file')}"
    elif uncertain:
        totals = "No certain use"
    elif doubts.may_be_used(result):
        totals = _DOUBTED
    else:
        totals = "No uses in the scanned code" if doubts.PUBLIC in result.unread else "No uses"
    lines = [
        found.entry(),
        f"{totals}, and {counted(uncertain, 'possible one')}." if uncertain else f"{totals}.",
        *_by_file([projects.of(usage.codebase).label(usage.file) for usage in page], shown),
        *Page(len(usages), op.page, op.limit).footer(),
        *doubts.as_text(result, found.scanned.label),
    ]
    return answered(result, lines, scanning=projects.are_scanning)


def _shows_life(projects: Projects, found: names.Found, usage: Usage) -> bool:
    """Whether a use is more than dead code has too: an import, a test, or a call of itself."""
    scanned, file, definition = found
    is_own = (usage.codebase, usage.file) == (scanned, file)
    return not (
        usage.kind in ("import", "export")
        or (is_own and definition.first_line <= usage.line <= definition.last_line)
        or (projects.of(usage.codebase).is_test(usage.file) and not scanned.is_test(file))
    )


def _shown(projects: Projects, usage: Usage) -> Used:
    scanned = projects.of(usage.codebase)
    within = names.name_around(scanned.facts(usage.file), usage.line)
    return Used(usage.file, usage.line, usage.certain, usage.kind, within, scanned.name)


def _by_file(labels: Sequence[str], shown: Sequence[Used]) -> Iterator[str]:
    rows = zip(labels, shown, strict=True)
    for certain, section in itertools.groupby(rows, key=lambda row: row[1].certain):
        if not certain:
            yield from ("", _APART)
        for label, in_file in itertools.groupby(section, key=lambda row: row[0]):
            yield f"{label}: {', '.join(_place(use) for _, use in in_file)}"


def _place(use: Used) -> str:
    kind = "" if use.kind == "other" else f" {use.kind}"
    return f"{use.line}{kind}" + (f" in {use.within}" if use.within else "")
