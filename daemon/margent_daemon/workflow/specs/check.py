"""`spec check`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from margent_daemon.indexing.project_files import Excluded, ProjectFiles
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.checkouts import NotScanned
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.text import frontmatter
from margent_daemon.text.layout import counted, first_of
from margent_daemon.workflow.specs import collisions, indirect, spec
from margent_daemon.workflow.specs.claimed_files import Territory
from margent_daemon.workflow.specs.relations import Relations
from margent_daemon.workflow.specs.spec import Spec, parse
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.specs import Checked, Finding, Kind, SpecCheck

_MARKDOWN = (".md", ".markdown", ".mdx")
_MOST_SHOWN = 10  # under one heading; --json has them all
_HEADINGS: dict[Kind, str] = {
    "file": "Same file",
    "symbol": "Same symbol",
    "route": "Same route",
    "table": "Same table",
    "indirect": "Indirect collision",
    "missing_dependency": "Missing dependency",
    "circular_dependency": "Circular dependency",
    "missing_file": "Missing file (list a new one under `creates`)",
    "duplicate_id": "Same id",
    "unreadable": "Unreadable",
}


def check(op: SpecCheck, call: Call) -> Reply[Checked]:
    folder = Path(call.folder(op.dir))
    checkout = call.checkout_of_file(str(folder / "spec.md")) or call.checkout_at(str(folder))
    root = Path(checkout.root)
    specs, findings, notes = _read(call, folder, root)
    relations = Relations(specs, folder, root)
    on_disk = ProjectFiles(call, checkout, limits_size=False)
    territory = Territory(relations.open, root, lambda: (file for file, _ in on_disk.walk()))
    files = {spec: territory.of(spec) for spec in relations.open}
    findings += [*collisions.direct(relations, files), *relations.findings(), *territory.gone()]
    if sum(bool(files[spec] or spec.symbols) for spec in files) > 1:
        projects = Projects(call)
        try:
            scanned = projects.at(checkout)
        except (NotScanned, Excluded) as error:
            notes.append(f"Indirect collisions were not looked for: {error}")
        else:
            findings += indirect.collisions(projects, scanned, relations, files)
            notes += filter(None, [scanned.view.notice])
    findings.sort(key=lambda one: (list(_HEADINGS).index(one.kind), one.specs, one.subject))
    finished = [spec.file for spec in specs if spec not in files]
    result = Checked([spec.file for spec in files], finished, findings, notes)
    return Reply(result, "\n".join(_lines(result)), int(bool(findings)))


def _read(call: Call, folder: Path, root: Path) -> tuple[list[Spec], list[Finding], list[str]]:
    specs, unreadable, bare = [], [], 0
    for path in sorted(_markdown_below(folder)):
        call.end_if_cancelled()
        file = path.relative_to(folder).as_posix()
        try:
            if not (text := spec.read(path)).startswith(spec.DISPATCHED):
                document = frontmatter.split(text)
                bare += not document.written
                specs.append(parse(document, file, folder, root))
        except (InputError, NotFoundError) as error:
            unreadable.append(Finding("unreadable", str(error), [file]))
    note = f"No frontmatter, and so no claims, in {counted(bare, 'file')}."
    return specs, unreadable, [note] if bare else []


def _markdown_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        paths = (Path(parent, name) for name in names if name.lower().endswith(_MARKDOWN))
        # A link to another spec here would collide with it in everything.
        yield from (p for p in paths if not (p.is_symlink() and _leads_into(p, folder)))


def _leads_into(link: Path, folder: Path) -> bool:
    return Path(os.path.realpath(link)).is_relative_to(folder)


def _lines(result: Checked) -> Iterator[str]:
    groups = defaultdict(list)
    for finding in result.findings:
        groups[f"{_HEADINGS[finding.kind]}: {', '.join(finding.specs)}"].append(finding.subject)
    for heading, subjects in groups.items():
        yield heading
        yield from first_of([f"  {subject}" for subject in subjects], _MOST_SHOWN)
    found = counted(len(result.findings), "finding") if result.findings else "Nothing found"
    finished = f"; {len(result.finished):,} finished" if result.finished else ""
    yield f"{found} in {counted(len(result.open), 'open document')}{finished}."
    yield from result.notes
