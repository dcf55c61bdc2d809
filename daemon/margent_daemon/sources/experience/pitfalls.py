"""A project's pitfalls. They are derived from its commands, and so are erased with those."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import command_runs
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.experience.cures import Cure, cure_for, hides_errors
from margent_daemon.sources.experience.failures import (
    Failure,
    failure_of,
    folder_of,
    head_of,
    holds,
    steps_of,
    verb_of,
)
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, RecordType, State, id_for
from margent_protocol.system import paths

_MOST_FAILURES = 1_000  # the latest, so that a hook's time does not grow with the history
_MOST_EXAMINED = 20  # of one mistake's failures
_NEXT_COMMANDS = 6


class Dismissal(msgspec.Struct, frozen=True):
    pitfall: str  # its id, which is a digest


DISMISSALS = RecordType("pitfall dismissal", Dismissal, patterns=["pitfall"])


class Case(NamedTuple):
    """One time that a mistake was made."""

    run: Run
    failure: Failure
    folder: str
    cure: Cure | None = None


class Pitfall(NamedTuple):
    id: str
    cases: list[Case]  # newest first
    example: Case
    cure: Cure  # of the example
    checkout: Checkout
    dismissals: list[Record[Dismissal]]

    @property
    def sessions(self) -> int:
        return len({case.run.session for case in self.cases})


def of_project(call: Call, checkout: Checkout, least_sessions: int = 1) -> list[Pitfall]:
    """Lists a project's pitfalls, dismissed or not, those met in the most sessions first."""
    if not (db := call.read(call.instance)):
        return []
    failed = _failed_runs(checkout, db, "")
    sessions = defaultdict[str, set[str]](set)
    for run, failure in failed:
        sessions[failure.key].add(run.session)
    failed = [
        (run, failure)
        for run, failure in failed
        if len(sessions[failure.key]) >= least_sessions or failure.is_about_relative_path
    ]
    found = [p for p in _learnt(checkout, db, failed) if p.sessions >= least_sessions]
    return sorted(found, key=lambda p: (p.sessions, len(p.cases), p.cases[0].run.at), reverse=True)


def met_again(call: Call, line: str, error: str, start: str) -> Pitfall | None:
    """Returns the pitfall that a new failure repeats, if its cure applies in that folder."""
    if not ((failure := failure_of(line, error)) and (db := call.read(call.instance))):
        return None
    folder = _folder(call.checkout, failure, line, start)
    is_path = failure.is_about_relative_path
    runs = [
        (run, old)
        for run, old in _failed_runs(
            call.checkout, db, "" if is_path else head_of(failure.words)[0]
        )
        if old.key == failure.key or (is_path and old.is_about_relative_path)
    ]
    for pitfall in _learnt(call.checkout, db, runs):
        if pitfall.dismissals:
            continue
        same = [case for case in pitfall.cases if case.failure.key == failure.key]
        if pitfall.cure.kind in ("folder", "path") and pitfall.cure.folder == folder:
            continue
        if pitfall.cure.kind != "path":
            if same:
                return pitfall
        elif same or _is_found_from(call, pitfall.cure.folder, failure.subject, folder):
            nearest = [case for case in same or pitfall.cases if case.folder == folder]
            return pitfall._replace(example=(nearest or same or [pitfall.example])[0])
    return None


def is_retired(call: Call, pitfall: Pitfall) -> bool:
    """Whether the failing form has worked since it last failed, in the same conditions."""
    return bool(retired_among(call, [pitfall]))


def retired_among(call: Call, found: Iterable[Pitfall]) -> set[tuple[str, str]]:
    """The project and id of each that is retired. A program's runs are read once for all."""
    if not (db := call.read(call.instance)):
        return set()
    groups = defaultdict[tuple[str, str], list[Pitfall]](list)
    for pitfall in found:
        program = head_of(pitfall.cases[0].failure.words)[0]
        groups[pitfall.checkout.project.id, program].append(pitfall)
    retired = set()
    for (project, program), group in groups.items():
        since = min(pitfall.cases[0].run.at for pitfall in group)
        subject = group[0].cases[0].failure.subject if len(group) == 1 else ""
        starts = re.compile(rf"(?:^|[;&|(/\n]) *{re.escape(program)}\b")  # spares most a parse
        runs = command_runs.worked_since(db, project, since, subject or program)
        runs = [run for run in runs if starts.search(run.command)]
        for pitfall in group:
            last = pitfall.cases[0]
            at, word = last.run.at, last.failure.subject or program
            later = (run for run in runs if word in run.command and run.at > at)
            if any(_disproves(pitfall.checkout, db, run, last, pitfall.cure) for run in later):
                retired.add((project, pitfall.id))
    return retired


def dismiss(call: Call, pitfall: Pitfall) -> None:
    project, stamp = pitfall.checkout.project.id, call.stamp()
    if not pitfall.dismissals:
        DISMISSALS.create(call.write(call.instance), project, Dismissal(pitfall.id), stamp)


def bring_back(call: Call, pitfall: Pitfall) -> None:
    stamp = call.stamp()
    for record in pitfall.dismissals:
        DISMISSALS.revise(call.write(call.instance), record, "undone", stamp, state=State.FORGOTTEN)


def _failed_runs(checkout: Checkout, db: Db, word: str) -> list[tuple[Run, Failure]]:
    runs = command_runs.latest_errors(db, checkout.project.id, word, _MOST_FAILURES)
    return [(run, found) for run in runs if (found := failure_of(run.command, run.error or ""))]


def _learnt(checkout: Checkout, db: Db, runs: Iterable[tuple[Run, Failure]]) -> list[Pitfall]:
    """Groups failures by mistake, and keeps the mistakes that were mended."""
    by_key = defaultdict[str, list[Case]](list)
    for run, failure in runs:
        case = Case(run, failure, _folder(checkout, failure, run.command, run.folder))
        if len(by_key[failure.key]) < _MOST_EXAMINED:
            later = tuple(command_runs.following(db, run, _NEXT_COMMANDS))
            case = case._replace(cure=cure_for(failure, run, later, _root(checkout)))
        by_key[failure.key].append(case)
    by_id = defaultdict[str, list[Case]](list)
    for key, cases in by_key.items():
        if cured := _cured(cases):
            # Whatever the command, paths that were meant from one folder are one mistake.
            cure = _usual(cured)[1]
            name = f"paths from {cure.folder}" if cure.kind == "path" else key
            by_id[id_for("pitfall", name)] += cases
    values = (DISMISSALS.name, State.LIVE, checkout.project.id)
    dismissals = defaultdict[str, list[Record[Dismissal]]](list)
    for record in DISMISSALS.select(db, "type = ? AND state = ? AND project = ?", values):
        dismissals[record.body.pitfall].append(record)
    for cases in by_id.values():
        cases.sort(key=lambda case: case.run.at, reverse=True)
    return [
        Pitfall(id_, cases, *_usual(_cured(cases)), checkout, dismissals[id_])
        for id_, cases in by_id.items()
    ]


def _cured(cases: list[Case]) -> list[tuple[Case, Cure]]:
    return [(case, case.cure) for case in cases if case.cure]


def _usual(cured: list[tuple[Case, Cure]]) -> tuple[Case, Cure]:
    """Returns the plainest case among those that failed and were mended in the commonest way."""

    def way(pair: tuple[Case, Cure]) -> tuple[object, ...]:
        case, cure = pair
        if cure.kind == "path":
            return head_of(case.failure.words)[:2]
        return cure.kind, *head_of(cure.words), *(w for w in cure.words if w.startswith("-"))

    counts = Counter(map(way, cured))
    return max(cured, key=lambda pair: (counts[way(pair)], -_clutter(pair[0].failure)))


def _clutter(failure: Failure) -> int:
    return len(failure.words) + failure.words[0].count("/")


def _disproves(checkout: Checkout, db: Db, run: Run, last: Case, cure: Cure) -> bool:
    """Whether a command that worked has the failing form, and owes nothing to the cure."""
    old = last.failure
    same = [words for words in steps_of(run.command) if _has_form(words, old, cure)]
    if not same or hides_errors(run.command):
        return False
    if old.complaint != "usage" and _folder(checkout, old, run.command, run.folder) != last.folder:
        return False
    if old.words[0] == "cd":  # a hook reports the folder after the change
        return False
    if cure.kind == "step":
        earlier = [r for r in command_runs.of_session(db, run.session) if r.at <= run.at]
        return not any(cure.words in steps_of(each.command) for each in earlier)
    if old.complaint == "glob":
        return f" {old.subject}" in run.command
    return "=" not in cure.words[0] or cure.words[0].partition("=")[0] not in run.command


def _has_form(words: tuple[str, ...], old: Failure, cure: Cure) -> bool:
    if not old.subject or cure.kind == "path":
        return words == old.words
    head = head_of(old.words)
    head = head[: head.index(old.subject) + 1] if old.subject in head else head
    added = {word for word in cure.words if word.startswith("-")} - {*old.words}
    is_heeded = old.complaint != "usage" and not added.isdisjoint(words)
    has_subject = any(holds(word, old.subject) for word in words)
    if old.subject not in head and not {*verb_of(old.words)} <= {*words}:
        return False
    return head_of(words)[: len(head)] == head and has_subject and not is_heeded


def _is_found_from(call: Call, right: str, path: str, wrong: str) -> bool:
    """Whether a path that failed in one folder was plainly meant from another."""
    is_doubled = not right and holds(path, wrong)
    return is_doubled or os.path.lexists(os.path.join(call.checkout.root, right, path))


def _folder(checkout: Checkout, failure: Failure, line: str, start: str) -> str:
    return start if failure.words[0] == "cd" else folder_of(line, start, _root(checkout))


def _root(checkout: Checkout) -> str:
    return paths.slashed(checkout.root)
