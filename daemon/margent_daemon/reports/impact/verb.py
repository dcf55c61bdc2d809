"""`impact`."""

import os
from collections.abc import Mapping, Sequence

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.reports.impact import affected_tests, history, mentions, view
from margent_daemon.reports.impact.dependents import Place, Reached, Spread
from margent_daemon.reports.impact.subjects import Subject, changed_in
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.queries import names
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.queries.reply import STILL_SCANNING, answered
from margent_daemon.text.layout import CHARS_PER_TOKEN
from margent_protocol.errors import InputError
from margent_protocol.operations.impact import (
    Changed,
    CodeDependents,
    Dependent,
    Impact,
    Reach,
)

_CANDIDATES_SHOWN = 20


def only_dependents(op: CodeDependents, call: Call) -> Reply[Reach]:
    return impact(Impact(op.target, project=op.project), call, with_mentions=False)


def impact(op: Impact, call: Call, *, with_mentions: bool = True) -> Reply[Reach]:
    is_diff = op.diff or op.base is not None
    if is_diff == bool(op.target):
        raise InputError("give a file, a symbol or --diff, and only one of them")
    projects = Projects(call)
    if not op.target:
        subjects = changed_in(projects.one(op.project), op.base)
    elif _is_file(call, projects, op.target, op.project):
        subjects = [Subject(*_file(call, projects, op.target, op.project))]
    else:
        found = names.definitions_named(projects, op.target, None, op.project)
        if len(found) != 1:
            lines = [names.instead(op.target, found), *names.choices(found[:_CANDIDATES_SHOWN])]
            unsure = Reach(candidates=[one.shown() for one in found])
            return answered(unsure, lines, scanning=projects.are_scanning, found=False)
        [(scanned, file, definition)] = found
        subjects = [Subject(scanned, file, (definition.name,), is_whole=False)]
    if not subjects:
        return answered(Reach(), ["Nothing has changed."], scanning=False)
    reach = (reach_of if with_mentions else _in_code)(call, projects, subjects)
    reach.scanning = projects.are_scanning
    home = call.checkout.project.name
    room = op.budget * CHARS_PER_TOKEN - (len(STILL_SCANNING) + 5) * reach.scanning
    if op.format == "text":
        return answered(reach, view.as_text(reach, home, room), scanning=reach.scanning)
    remark = [f"  %% {STILL_SCANNING}"] if reach.scanning else []
    return Reply(reach, "\n".join([*view.as_mermaid(reach, home, room), *remark]))


def reach_of(call: Call, projects: Projects, subjects: Sequence[Subject]) -> Reach:
    """Works out what a change reaches. The subjects are of one project."""
    reach, spellings = _in_code(call, projects, subjects), mentions.Spellings(subjects)
    reach.mentions = [*mentions.in_text(call, projects, subjects, spellings)]
    reach.commits = history.last_commits(subjects[0])
    reach.memories = mentions.in_memories(call, subjects, spellings)
    reach.conversations = mentions.in_conversations(call, subjects, spellings)
    return reach


def _in_code(call: Call, projects: Projects, subjects: Sequence[Subject]) -> Reach:
    spread = Spread(call, projects, subjects)
    dependents = _listed(spread.certain, subjects[0])
    co_changes = history.co_changes(call, subjects)
    return Reach(
        changed=[Changed(s.file, s.scanned.name, [*s.symbols], s.is_deleted) for s in subjects],
        direct=[one for one in dependents if one.depth == 1],
        transitive=[one for one in dependents if one.depth > 1],
        possible=_listed(spread.possible, subjects[0]),
        tests=affected_tests.ranked(call, subjects, spread, co_changes),
        co_changes=history.usual(co_changes),
    )


def _is_file(call: Call, projects: Projects, typed: str, project: str | None) -> bool:
    if "::" in typed:
        return False
    if "/" in typed or os.path.isfile(call.path(typed)):
        return True
    view = projects.all(project)[0].view
    return bool(view.tree.named(typed)) or os.path.isfile(f"{view.checkout.root}/{typed}")


def _file(call: Call, projects: Projects, typed: str, project: str | None) -> Place:
    """Resolves a typed file, which need not be code, since notes may concern any file."""
    for path in () if language_of(typed) else (typed, os.path.join(call.checkout.root, typed)):
        checkout = call.checkout_of_file(path := call.path(path))
        if checkout and os.path.isfile(path) and (file := checkout.relative(path)):
            scanned = projects.at(checkout)
            if reason := scanned.view.on_disk.why_excluded(file):
                raise Excluded(file, reason)
            return scanned, file
    return projects.file(typed, project)


def _listed(found: Mapping[Place, Reached], subject: Subject) -> list[Dependent]:
    """Orders dependents nearest first. Other projects lead, as the easiest to forget."""
    dependents = [
        Dependent(
            file, scanned.name, min(one.lines), sorted(one.lines), one.depth, via, via_scanned.name
        )
        for (scanned, file), one in found.items()
        for via_scanned, via in [one.via]
    ]
    home = subject.scanned.name
    return sorted(dependents, key=lambda d: (d.depth, d.project == home, d.project, d.file))
