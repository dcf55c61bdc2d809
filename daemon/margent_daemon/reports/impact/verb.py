"""`impact`."""

import os
import re
from collections.abc import Mapping, Sequence

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.reports.impact import affected_tests, history, mentions, places, view
from margent_daemon.reports.impact.dependents import Place, Reached, Spread
from margent_daemon.reports.impact.subjects import Subject, changed_in
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.queries import names
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Projects
from margent_daemon.sources.code.queries.reply import STILL_SCANNING, answered
from margent_daemon.sources.code.queries.text_search import NOT_PARSED
from margent_daemon.text.layout import CHARS_PER_TOKEN, cost, counted
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.impact import (
    Changed,
    CodeDependents,
    Dependent,
    Impact,
    Reach,
)

_CANDIDATES_SHOWN = 20
_QUOTED = re.compile(r"""(["'])(.+)\1""")


def only_dependents(op: CodeDependents, call: Call) -> Reply[Reach]:
    return impact(Impact(op.target, project=op.project), call, with_mentions=False)


def impact(op: Impact, call: Call, *, with_mentions: bool = True) -> Reply[Reach]:
    is_diff = op.diff or op.base is not None
    if is_diff == bool(op.target):
        raise InputError("give a file, a symbol or --diff, and only one of them")
    projects, target = Projects(call), op.target
    constant = None
    if not target:
        subjects = changed_in(projects.one(op.project), op.base)
    elif quoted := _QUOTED.fullmatch(target):
        return _of_text(op, call, projects, quoted[2], [])
    elif _is_file(call, projects, target, op.project):
        try:
            subjects = [Subject(*_file(call, projects, target, op.project))]
        except NotFoundError:  # `/api/orders` and `text/csv` are strings
            if language_of(target) or (reply := _of_text(op, call, projects, target, [])).status:
                raise
            return reply
    else:
        found = names.definitions_named(projects, target, None, op.project)
        if len(found) != 1:
            return _of_text(op, call, projects, target, found)
        [(scanned, file, definition)] = found
        subjects = [Subject(scanned, file, (definition.name,), is_whole=False)]
        constant = found[0] if with_mentions and places.is_constant(found[0]) else None
    if not subjects:
        return answered(Reach(), ["Nothing has changed."], scanning=False)
    reach = _in_code(call, projects, subjects)
    is_unused = all(subjects[0].scanned.is_test(one.file) for one in reach.direct)
    if with_mentions or is_unused:
        _add_text(call, projects, subjects, reach, constant)
    if is_unused:
        mentions.note_implicit_uses(subjects, reach)
    else:
        reach.unread = _unsearched(reach)
    reach.scanning = projects.are_scanning
    home = call.checkout.project.name
    room = op.budget * CHARS_PER_TOKEN - (len(STILL_SCANNING) + 5) * reach.scanning
    if op.format == "text":
        return answered(reach, view.as_text(reach, home, room), scanning=reach.scanning)
    remark = [f"  %% {STILL_SCANNING}"] if reach.scanning else []
    return Reply(reach, "\n".join([*view.as_mermaid(reach, home, room), *remark]))


def _of_text(
    op: Impact, call: Call, projects: Projects, text: str, candidates: Sequence[Found]
) -> Reply[Reach]:
    """Answers for a key, a string, or a name that several definitions have."""
    reach = Reach(candidates=[one.shown() for one in candidates])
    constants = [one for one in candidates[:_CANDIDATES_SHOWN] if places.is_constant(one)]
    if constants:
        reach.places, reach.unread = places.of_constants(call, projects, constants)
    elif not candidates and "::" not in text.partition(".")[2]:
        reach.places, reach.unread = places.of_text(call, projects, op.project, text)
    reach.unread = _unsearched(reach)
    is_answered = bool(reach.places) and len(constants) == len(candidates)
    lines = [names.instead(text, candidates), *names.choices(candidates[:_CANDIDATES_SHOWN])]
    if is_answered:
        lines = [f"{text} has {counted(len(candidates), 'definition')}."] if candidates else []
    room = op.budget * CHARS_PER_TOKEN - sum(cost(line) + 1 for line in (*lines, *reach.unread))
    lines += [*view.named(reach, call.checkout.project.name, room), *reach.unread]
    return answered(reach, lines, scanning=projects.are_scanning, found=is_answered)


def _add_text(
    call: Call,
    projects: Projects,
    subjects: Sequence[Subject],
    reach: Reach,
    constant: Found | None,
) -> None:
    """Adds what text, git, notes and conversations say of the subjects."""
    spellings = mentions.spellings_of(subjects, reach)
    if constant:
        reach.places, reach.unread = places.of_constants(call, projects, [constant])
    else:
        reach.mentions, reach.unread = mentions.at_home(call, subjects, spellings, reach)
    reach.mentions += mentions.abroad(call, projects, subjects[0].scanned, spellings)
    reach.commits = history.last_commits(subjects[0])
    reach.memories = mentions.in_memories(call, subjects, spellings)
    reach.conversations = mentions.in_conversations(call, subjects, spellings)


def _unsearched(reach: Reach) -> list[str]:
    """Keeps what was not read at all. What was only not parsed matters if nothing seems used."""
    return [line for line in reach.unread if not line.startswith(NOT_PARSED)]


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
