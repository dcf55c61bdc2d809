"""What has been found so far in one line."""

from collections.abc import Iterable
from typing import Literal

from margent_daemon.guard.shell.analysis import Analysis, Finding, Folders, Insertion
from margent_daemon.guard.shell.invocation import (
    FETCHED,
    FROM_GIT,
    SOMETHING,
    UNKNOWN,
    Invocation,
    shown,
)
from margent_daemon.guard.shell.rules import RULES

Access = Literal["written", "deleted", "read"]

_GRAVEST_FIRST = ("block", "ask", "warn")
_QUOTED_CHARS = 1_000


class PastLimit(Exception):
    """The line is too large to judge while a hook waits. The message says how."""


class Report:
    def __init__(self, place: Folders) -> None:
        self.place = place
        self.commands: dict[tuple[str, ...], None] = {}
        self.steps: list[Invocation] = []
        self.is_plain = False  # its steps run in order, each at most once
        self.contents: dict[str, str] = {}  # of files that the line writes, and may go on to run
        self.hides_agent = False  # the line has dropped the variable that marks an agent's shell
        self._inserted: dict[Insertion, None] = {}
        self._findings: dict[tuple[str, tuple[str, ...], str | None], Finding] = {}
        self._files: dict[Access, dict[str, None]] = {"written": {}, "deleted": {}, "read": {}}

    def flag(self, rule: str, run: Invocation, detail: str = "", memory: str | None = None) -> None:
        key = (rule, run.words[:20], memory)
        step = len(self.steps) - 1 if self.steps else None
        if key in self._findings:
            if self._findings[key].step != step:
                self._findings[key] = self._findings[key]._replace(step=None)
            return
        outcome, reason, safer = RULES[rule]
        if run.is_remote and outcome == "block":
            outcome = "ask"  # it may be a throwaway machine
        command = shown(" ".join(run.words))[:_QUOTED_CHARS]
        reason += f" ({detail})" if detail else ""
        self._findings[key] = Finding(rule, outcome, reason, safer, command, memory, step)

    def note(self, access: Access, run: Invocation, paths: Iterable[str]) -> None:
        if not run.is_remote:
            self._files[access].update(dict.fromkeys(filter(_is_known_file, paths)))

    def insert(
        self, run: Invocation, paths: Iterable[str], text: str, replaced: str | None
    ) -> None:
        is_given = text not in ("", SOMETHING, FETCHED) and not text.startswith(FROM_GIT)
        if is_given and not run.is_remote:
            given = shown(text)
            for path in filter(_is_known_file, paths):
                self._inserted[Insertion(path, given, replaced)] = None

    def analysis(self) -> Analysis:
        findings = sorted(self._findings.values(), key=lambda f: _GRAVEST_FIRST.index(f.outcome))
        return Analysis(
            tuple(findings),
            written=tuple(self._files["written"]),
            deleted=tuple(self._files["deleted"]),
            read=tuple(self._files["read"]),
            commands=tuple(tuple(map(shown, words)) for words in self.commands),
            is_parsed=all(finding.rule != "unparsed" for finding in findings),
            inserted=tuple(self._inserted),
            steps=tuple(self.steps) if self.is_plain else (),
        )


def _is_known_file(path: str) -> bool:
    return UNKNOWN not in path and not path.startswith("/dev/")
