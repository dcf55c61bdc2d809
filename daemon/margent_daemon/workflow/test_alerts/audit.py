"""From a checkout and the last run to the findings of now. Nothing here stores them."""

import itertools
import os
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import checkouts, scan
from margent_daemon.store.records import id_for, new_id
from margent_daemon.workflow.test_alerts.history import History
from margent_daemon.workflow.test_alerts.pairs import Pairs
from margent_daemon.workflow.test_alerts.records import Finding, Options, Run
from margent_daemon.workflow.test_alerts.staleness import stale_among
from margent_protocol.errors import InputError
from margent_protocol.operations.alerts import Alert, Kind
from margent_protocol.operations.scan import Scan

_FIRST_COMMITS = 50  # examined where there is no earlier run to go on from


class Examined(NamedTuple):
    run: Run
    renames: dict[str, str]  # since the last run


def repository_of(checkout: Checkout) -> git.Repository:
    if not os.path.isdir(checkout.root):
        raise InputError(f"the folder of {checkout.project.name} is gone")
    if not (repository := git.at(checkout.root)):
        raise InputError(f"{checkout.root} is not a git repository, and test alerts need history")
    return repository


def examine(
    call: Call, checkout: Checkout, options: Options, last: Run | None, *, audit: bool
) -> Examined:
    is_shallow = git.is_shallow(repository_of(checkout))
    scan.scan(Scan(checkout.root), call)
    view = checkouts.current(call, checkout)
    with History(checkout.root) as history:
        state = checkout.root, history.head, repr(options), str(is_shallow), view.digest()
        basis = "" if view.is_scanning else id_for(*state)
        if basis and last and last.basis == basis and not audit:
            return Examined(replace(last, at=call.now()), {})
        tracked = history.files() if history.head else set()
        pairing = Pairs(call, view, tracked, options.ignore)
        pairs = {file: id_for(*tests) for file, tests in pairing.tests.items()}
        is_known = bool(last and history.head and last.head and history.has(last.head))
        changes = history.changes_since(last.head) if last and is_known else []
        if not (last and is_known and _counts_alike(last.options, options)):
            audit |= bool(last and last.audited)  # so that it stays true
            recent = itertools.islice(history.entries(), _FIRST_COMMITS)
            changes = [change for entry in recent for change in entry.changes][::-1] + changes
        changed = {change.file for change in changes}
        renames: dict[str, str] = {}
        for old, new, *_ in reversed(changes):  # newest first, so that a chain ends at today's name
            if old and old not in tracked:
                renames.setdefault(old, renames.get(new, new))
        earlier = {
            renames.get(one.alert.file, one.alert.file): one
            for one in (last.findings if last else ())
        }
        # After a rewrite, an untouched finding would name commits that are gone.
        carries_over = last and is_known and not audit and history.continues(last.head)
        due = {
            file: tests
            for file, tests in pairing.tests.items()
            if audit
            or not changed.isdisjoint([file, *tests])
            or (last and last.pairs.get(file) != pairs[file])
            or (file in earlier and not (carries_over and tests))
        }
        findings = [one for file, one in earlier.items() if file in pairs and file not in due]
        # A test that is not committed yet is newer than any commit.
        paired = {file: tests for file, tests in due.items() if tests and tracked.issuperset(tests)}
        stale = stale_among(history, paired, call.end_if_cancelled)
    ids = _Ids(checkout.project.root_commit or checkout.project.id, earlier)
    for file, (commits, code) in stale.items():
        alert = Alert(ids.of("stale_pair", file), "stale_pair", file, due[file], commits, False)
        findings.append(Finding(replace(alert, named=bool(pairing.named[file])), code))
    for file in (file for file, tests in due.items() if not tests):
        is_reached = file in pairing.reached
        if not (is_reached and options.indirect) and pairing.calls_for_tests(file):
            alert = Alert(ids.of("missing_test", file), "missing_test", file, [], [], is_reached)
            findings.append(Finding(alert))
    findings.sort(key=_weightiest_first)
    audited = audit or bool(last and last.audited)
    run = Run(
        checkout.root, call.now(), history.head, options, audited, is_shallow, pairs, findings
    )
    return Examined(replace(run, told=last.told if last else set(), basis=basis), renames)


def _counts_alike(one: Options, other: Options) -> bool:
    return (one.ignore, one.indirect) == (other.ignore, other.indirect)


class _Ids:
    """Gives a finding an id that survives a rename, and is the same in every clone."""

    def __init__(self, project: str, earlier: Mapping[str, Finding]) -> None:
        self._project = project
        self._given = {(one.alert.kind, file): one.alert.id for file, one in earlier.items()}
        self._taken = set(self._given.values())

    def of(self, kind: Kind, file: str) -> str:
        usual = id_for(self._project, kind, file)
        return self._given.get((kind, file)) or (new_id() if usual in self._taken else usual)


def _weightiest_first(finding: Finding) -> tuple[bool, int, bool, str]:
    alert = finding.alert
    return not alert.named, -len(alert.commits), alert.reached_indirectly, alert.file
