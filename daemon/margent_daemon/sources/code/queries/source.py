"""`code outline` and `code body`."""

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.facts import Definition
from margent_daemon.sources.code.queries import names
from margent_daemon.sources.code.queries.lines import redacted_lines
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.text.layout import counted
from margent_daemon.text.page import paged
from margent_protocol.operations.code import Body, CodeBody, CodeOutline, Definitions

_BODY_LINES_A_PAGE = 200
_WIDEST_LINE = 500


def outline(op: CodeOutline, call: Call) -> Reply[Definitions]:
    projects = Projects(call)
    scanned, file = projects.file(op.file, op.project)
    facts = scanned.facts(file)
    definitions = sorted(facts.definitions, key=lambda one: (one.line, len(one.name)))
    names = {one.name for one in definitions}
    lines = [
        f"{scanned.label(file)}: {counted(len(definitions), 'definition')}",
        *paged([_outlined(one, names) for one in definitions], op.page),
        *(["It has syntax errors, so a part may be missing."] if facts.has_errors else []),
        *(["Margent's parser failed on it; see `margent logs`."] if facts.has_failed else []),
    ]
    shown = [Found(scanned, file, one).shown() for one in definitions]
    return answered(Definitions(len(shown), shown), lines, scanning=projects.are_scanning)


def body(op: CodeBody, call: Call) -> Reply[Body]:
    projects = Projects(call)
    candidates = names.definitions_named(projects, op.name, op.file, op.project)
    if len(candidates) != 1:
        result = Body(None, [one.shown() for one in candidates], None)
        lines = names.undecided(op.name, candidates, op.page)
        return answered(result, lines, scanning=projects.are_scanning, found=False)
    [found] = candidates
    source = numbered_source(found)
    width = len(str(max(source, default=0)))
    lines = [
        f"{found.scanned.label(found.file)}::{found.definition.name}",
        *paged(
            [f"{number:>{width}}  {clipped(text)}".rstrip() for number, text in source.items()],
            op.page,
            _BODY_LINES_A_PAGE,
        ),
    ]
    result = Body(found.shown(), [], "\n".join(source.values()))
    return answered(result, lines, scanning=projects.are_scanning)


def numbered_source(found: Found) -> dict[int, str]:
    """Returns a definition's lines with its overloads, from the disk and redacted."""
    lines = redacted_lines(found.scanned.view.on_disk.text(found.file))
    return {
        number: lines[number - 1]
        for one in found.scanned.facts(found.file).definitions
        if one.name == found.definition.name
        for number in range(one.first_line, min(one.last_line, len(lines)) + 1)
    }


def clipped(line: str) -> str:
    return line if len(line) <= _WIDEST_LINE else f"{line[:_WIDEST_LINE]}…"


def _outlined(one: Definition, names: set[str]) -> str:
    depth = one.name.count(".") if one.name.rpartition(".")[0] in names else 0
    span = f"{one.line}-{one.last_line}" if one.last_line > one.line else f"{one.line}"
    return f"{'  ' * depth}{span}  {one.signature or f'{one.kind} {one.name}'}"
