"""Findings in words: for the terminal, for a todo and for a session."""

from collections import Counter
from collections.abc import Sequence

from margent_daemon.text.layout import counted, gist, listing, one_line
from margent_daemon.workflow.test_alerts.staleness import MOST_COMMITS
from margent_protocol.operations.alerts import Alert, ProjectAlerts

_NEWS_NAMED = 3
_NEWS_CHARS = 200
_MANY_INDIRECT = 10


def commits_of(alert: Alert) -> str:
    count = len(alert.commits)
    return f"{count} or more commits" if count == MOST_COMMITS else counted(count, "commit")


def problem(alert: Alert) -> str:
    if alert.kind == "missing_test":
        indirectly = "tests reach it only through other files"
        return indirectly if alert.reached_indirectly else "no test is named after it or imports it"
    first, *others = alert.tests
    tests = "its own tests" if first == alert.file else one_line(first)
    more = f" or {counted(len(others), 'other test')}" if others else ""
    return f"{commits_of(alert)} without a change to {tests}{more}"


def summary(alerts: Sequence[Alert]) -> str:
    kinds = Counter(alert.kind for alert in alerts if not alert.dismissed)
    parts = [counted(count, kind.replace("_", " ")) for kind, count in kinds.items()]
    dismissed = len(alerts) - kinds.total()
    return (", ".join(parts) or "no open findings") + (
        f" ({dismissed:,} dismissed)" if dismissed else ""
    )


def caveats(shown: ProjectAlerts) -> list[str]:
    notes = {
        "Only recent changes were examined; `margent test-map --audit` examines every source.": (
            not shown.audited
        ),
        "The clone is shallow, so changes before its first commit are not seen.": shown.shallow,
    }
    return [note for note, holds in notes.items() if holds]


def told(shown: ProjectAlerts, alerts: Sequence[Alert]) -> str:
    name = one_line(shown.project)
    if shown.error:
        return f"{name} was not checked: {shown.error}"
    if not shown.checked:
        return f"{name} has not been checked. Run `margent test-map`."
    lines = [f"{name}: {summary(alerts)}."]
    lines += [listing([_line(alert) for alert in shown.findings], shown.total, ""), *caveats(shown)]
    if sum(one.reached_indirectly and not one.dismissed for one in alerts) >= _MANY_INDIRECT:
        lines += ["If tests through other files count: `margent test-map enable --indirect`."]
    elif not shown.enabled:
        lines += ["To check at the start of each session: `margent test-map enable`."]
    if shown.todos_added or shown.todos_closed:
        lines += [f"Added {counted(shown.todos_added, 'todo')}, closed {shown.todos_closed:,}."]
    lines += [f"Report: {shown.report}"] if shown.report else []
    return "\n".join(filter(None, lines))


def news(open_: Sequence[Alert], known: set[str]) -> str:
    """Words how the open findings differ from the known ones. Empty if they do not."""
    new = [alert for alert in open_ if alert.id not in known]
    gone = len(known) - (len(open_) - len(new))
    if not (new or gone):
        return ""
    counts = [f"{n:,} {word}" for n, word in ((len(new), "new"), (gone, "resolved")) if n]
    head = f"Margent test alerts: {', '.join(counts)}; {len(open_):,} open"
    lines = [gist(f"- {a.kind} {a.file}: {problem(a)}", _NEWS_CHARS) for a in new[:_NEWS_NAMED]]
    return "\n".join([head + (" (`margent test-map list`)" if open_ else ""), *lines])


def _line(alert: Alert) -> str:
    reason = f": {alert.reason}" if alert.reason else ""
    mark = f" [dismissed{reason}]" if alert.dismissed else ""
    return f"{alert.id}  {alert.kind:12}  {one_line(f'{alert.file}: {problem(alert)}{mark}')}"
