"""`code imports` and `code importers`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.queries import doubts
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.text.layout import counted, gist
from margent_daemon.text.page import paged
from margent_protocol.operations.code import CodeImporters, CodeImports, Imports, Link, Links

_EXTERNAL_CHARACTERS = 600


class Edge(NamedTuple):
    """The file at an import's other end. The line is in the importing file."""

    scanned: Scanned
    file: str
    line: int


def imports(op: CodeImports, call: Call) -> Reply[Imports]:
    projects = Projects(call)
    scanned, file = projects.file(op.file, op.project)
    edges = imported_by(projects, scanned, file)
    written = scanned.facts(file).imports
    located = {one.module for one in written if scanned.locate(file, one)}
    external = sorted({one.module for one in written} - located)
    lines = [
        f"{scanned.label(file)} imports {counted(len(edges), 'file')}{':' if edges else '.'}",
        *paged([edge.scanned.label(edge.file) for edge in edges], op.page),
    ]
    if external:
        lines.append(f"Outside the scanned code: {gist(', '.join(external), _EXTERNAL_CHARACTERS)}")
    result = Imports(*_by_project(scanned, edges), external)
    return answered(result, lines, scanning=projects.are_scanning)


def importers(op: CodeImporters, call: Call) -> Reply[Links]:
    projects = Projects(call)
    scanned, file = projects.file(op.file, op.project)
    edges = importing(projects, scanned, file)
    total = counted(len(edges), "file")
    result = Links(*_by_project(scanned, edges))
    if all(edge.scanned.is_test(edge.file) and not scanned.is_test(file) for edge in edges):
        doubts.note_for_file(call, result, scanned, file)
    heading = f"is imported by {total}{':' if edges else '.'}"
    if not edges and doubts.may_be_used(result):
        heading = "has no importer in the graph, but may be in use."
    lines = [
        f"{scanned.label(file)} {heading}",
        *paged([f"{edge.scanned.label(edge.file)}:{edge.line}" for edge in edges], op.page),
        *doubts.as_text(result, scanned.label),
    ]
    return answered(result, lines, scanning=projects.are_scanning)


def imported_by(projects: Projects, scanned: Scanned, file: str) -> list[Edge]:
    edges = (
        Edge(projects.of(codebase), target, line)
        for (codebase, target), line in scanned.import_lines(file).items()
    )
    return _once_each(edges, scanned, file)


def importing(projects: Projects, scanned: Scanned, file: str) -> list[Edge]:
    """The files that import this one directly, in any project."""
    modules = [(scanned, importer) for importer in scanned.importers(file)]
    modules += [(projects.of(m.codebase), m.file) for m in scanned.importers_elsewhere()]
    edges = (
        Edge(other, importer, line)
        for other, importer in modules
        if (line := other.import_lines(importer).get((scanned, file)))
    )
    return _once_each(edges, scanned, file)


def _once_each(edges: Iterable[Edge], scanned: Scanned, file: str) -> list[Edge]:
    first: dict[tuple[Scanned, str], Edge] = {}
    for edge in sorted(edges, key=lambda e: (e.scanned is not scanned, e.scanned.name, *e[1:])):
        first.setdefault((edge.scanned, edge.file), edge)
    first.pop((scanned, file), None)
    return list(first.values())


def _by_project(scanned: Scanned, edges: Sequence[Edge]) -> tuple[list[str], list[Link]]:
    return (
        [edge.file for edge in edges if edge.scanned is scanned],
        [Link(e.file, e.scanned.name, e.line) for e in edges if e.scanned is not scanned],
    )
