"""Looks at the disk for proof that a command which looks dangerous is harmless here."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from margent_daemon.guard import git_proofs
from margent_daemon.guard.git_state import GitState, Unknown
from margent_daemon.guard.shell import Analysis, Finding, Folders, paths
from margent_daemon.guard.shell.invocation import UNKNOWN, Invocation

SECONDS = 0.4  # for all of one line, of the second that a hook waits

_LARGEST_COMPARED_BYTES = 100_000
_EXAMPLE = re.compile(r"\.?env(?:\.\w+)?[._-](?:example|sample|template|dist|defaults)")
_ENV = re.compile(r"\.env(?:\.\w+)*")
_LOOKING = re.compile(
    r"(?:cd|pwd|ls|echo|cat|head|tail|wc|grep|true|test"
    r"|git (?:status|log|diff|show|rev-parse|ls-files|stash list|worktree list))(?: .*)?"
    r"|git branch(?: (?:-[avr]+|--show-current|--list|--merged))*",
    re.DOTALL,
)
# What else may come earlier in the line, since it changes nothing that a proof rests on.
_SWITCH = r"git (?:checkout|switch) \w[\w./-]*"
_FETCH = r"git (?:fetch|pull)(?: (?:-[pq]|--(?:prune|all|quiet|ff-only)|\w[\w./-]*))*"
_BEFORE = {
    "git-delete-branch": re.compile(f"{_SWITCH}|{_FETCH}"),
    "git-force-push": re.compile(r"git (?:add|commit) .*|git rebase \w[\w./-]*", re.DOTALL),
}


class Proofs:
    """The proofs for one line. Whatever is unknown, or slow to learn, proves nothing."""

    def __init__(self, analysis: Analysis, place: Folders) -> None:
        self._steps = analysis.steps
        self._place = place
        self._deadline = time.monotonic() + SECONDS

    def excuses(self, finding: Finding) -> bool:
        """Whether a git command would lose nothing, or with a lease only the user's own work."""
        if not finding.rule.startswith("git-") or finding.step is None:
            return False
        if not self._meets_this_disk(finding.step, _BEFORE.get(finding.rule)):
            return False
        try:
            return self._of_git(
                finding.rule, self._steps[finding.step], self._steps[: finding.step]
            )
        except Unknown:
            return False

    def is_made_from_example(self, path: str) -> bool:
        """Whether the line's one write to an `.env` copies its example, and replaces nothing."""
        name, root = os.path.basename(path), self._place.root
        if not (_ENV.fullmatch(name) and root and paths.is_within(os.path.realpath(path), root)):
            return False
        at = next((at for at, run in enumerate(self._steps) if run.program == "cp"), None)
        if at is None or not self._meets_this_disk(at):
            return False
        run, later = self._steps[at], self._steps[at + 1 :]
        named = [os.path.join(run.cwd, word) for word in run.arguments().operands]
        if len(named) != 2 or os.path.realpath(named[1]) != path:
            return False
        if any(name in word for each in later for word in each.words if not _is_looking(each)):
            return False
        try:
            return bool(_EXAMPLE.fullmatch(os.path.basename(named[0]))) and _adds_only(*named)
        except OSError:
            return False

    def _meets_this_disk(self, at: int, harmless: re.Pattern[str] | None = None) -> bool:
        """Whether a step is spelt out in full, and nothing before it changes what it finds."""
        if at >= len(self._steps):
            return False
        run = self._steps[at]
        if any(re.search(rf"[*?\[\0{UNKNOWN}]", word) for word in (run.cwd, *run.words)):
            return False
        return os.path.isdir(run.cwd) and all(
            _is_looking(each) or (harmless and harmless.fullmatch(" ".join(each.words)))
            for each in self._steps[:at]
        )

    def _of_git(self, rule: str, run: Invocation, earlier: Sequence[Invocation]) -> bool:
        if run.words[0] == ">":
            state = GitState(run.cwd, self._deadline)
            is_plain = os.path.realpath(run.words[1]) == run.words[1]
            return is_plain and git_proofs.is_clean(state, [run.words[1]], has_source=True)
        front = run.arguments("-C", in_front=True)
        if run.program != "git" or any(name != "-C" for name, _ in front.options):
            return False
        state = GitState(os.path.join(run.cwd, *front.values("-C")), self._deadline)
        verb, *words = front.operands
        match rule, verb:
            case "git-discard", _:
                return git_proofs.discards_nothing(state, verb, words, self._place)
            case "git-delete-branch", "branch":
                is_fetched = any(re.match(_FETCH, " ".join(each.words)) for each in earlier)
                return git_proofs.keeps_commits(state, words, trusts_remotes=not is_fetched)
            case "git-force-push", "push":
                return git_proofs.is_leased_on_own_branch(state, words)
        return False


def _is_looking(run: Invocation) -> bool:
    line = " ".join(run.words)
    return bool(_LOOKING.fullmatch(line)) and "--output" not in line


def _adds_only(source: str, target: str) -> bool:
    if not os.path.isfile(source) or os.path.getsize(source) > _LARGEST_COMPARED_BYTES:
        return False
    if not os.path.lexists(target):
        return True
    is_alike = os.path.isfile(target) and os.path.getsize(target) == os.path.getsize(source)
    return is_alike and Path(target).read_bytes() == Path(source).read_bytes()
