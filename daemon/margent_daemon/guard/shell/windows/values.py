"""What PowerShell's expressions and pipelines give, as far as the line itself tells."""

from collections.abc import Iterable
from typing import Protocol

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.expansion import Scope
from margent_daemon.guard.shell.invocation import SOMETHING, Invocation
from margent_daemon.guard.shell.windows import places

Values = list[str]


class Walk(Protocol):
    """The walk through the whole line, which judges native programs and keeps the limits."""

    def native(self, run: Invocation, scope: Scope) -> str: ...

    def spend(self, chars: int) -> None: ...


class Edited(str):
    """Unknown text in which known pieces were replaced."""

    edits: tuple[tuple[str, str], ...] = ()


def edited(values: Values, old: str, new: str) -> Values:
    text = Edited(SOMETHING)
    text.edits = (*_edits_of(values), (old, new))
    return [text]


def write(
    run: Invocation, report: Report, words: Iterable[str], values: Values, *, is_appended: bool
) -> None:
    targets = places.write(run, report, words, "\n".join(values), is_appended=is_appended)
    for old, new in _edits_of(values):
        report.insert(run, targets, new, old)


def _edits_of(values: Values) -> list[tuple[str, str]]:
    return [edit for value in values if isinstance(value, Edited) for edit in value.edits]
