"""Which sources changed after all of their tests, from one walk back through history."""

import collections
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from margent_daemon.workflow.test_alerts.history import Change, Entry, History
from margent_protocol.operations.alerts import Commit

MOST_COMMITS = 10  # that are listed for one source


class Stale(NamedTuple):
    commits: list[Commit]  # newest first
    code: str  # the source's fingerprint now


def stale_among(
    history: History, pairs: Mapping[str, Sequence[str]], carry_on: Callable[[], None]
) -> dict[str, Stale]:
    """Walks history back until each source meets a change of a test, or its own creation."""
    waiting = set(pairs)
    sources_of = collections.defaultdict[str, set[str]](set)
    for source, tests in pairs.items():
        for test in tests:
            sources_of[test].add(source)
    today = {file: file for file in (*pairs, *sources_of)}  # by its name at this point of the walk
    edits = collections.defaultdict[str, list[tuple[Entry, Change]]](list)
    for entry in history.entries() if waiting else ():
        carry_on()
        changes = [(today.pop(one.file), one) for one in entry.changes if one.file in today]
        today |= {change.old_file: file for file, change in changes if change.old_file}
        for file, change in changes:
            if not waiting.isdisjoint(sources_of[file]):
                waiting -= _sources_tested(history, file, change, sources_of[file])
        for file, change in changes:
            if file in waiting:
                edits[file].append((entry, change))
                if not change.old_file:
                    waiting.remove(file)
        if not waiting:
            break
    judged = {file: _judged(history, file, found, carry_on) for file, found in edits.items()}
    return {file: stale for file, stale in judged.items() if stale}


def _sources_tested(history: History, test: str, change: Change, sources: set[str]) -> set[str]:
    """Returns the sources for which a change counts as a change of their tests."""
    if not change.old_file:
        return sources
    before, after = (history.fingerprint(test, blob) for blob in (change.before, change.after))
    has_changed = before.inline_tests != after.inline_tests if test in sources else before != after
    return sources if has_changed else set()


def _judged(
    history: History, file: str, edits: list[tuple[Entry, Change]], carry_on: Callable[[], None]
) -> Stale | None:
    def code(blob: str) -> str:
        return history.fingerprint(file, blob).code

    carry_on()
    # A source that came after its tests was written to pass them.
    edits = [(entry, change) for entry, change in edits if change.old_file]
    if not edits or code(edits[0][1].after) == code(edits[-1][1].before):  # or was reverted
        return None
    commits: list[Commit] = []
    for entry, change in edits:
        if len(commits) < MOST_COMMITS and code(change.before) != code(change.after):
            commits.append(entry.commit)
    return Stale(commits, code(edits[0][1].after))
