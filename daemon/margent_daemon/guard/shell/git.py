"""Git commands that lose work or rewrite shared history."""

import re

from margent_daemon.guard.shell import files, paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import Arguments, Invocation, resolved

_VALUED = "-m --message -b -B -e --exclude -s --source -o --push-option"
# `git checkout NAME` takes a branch or a file. Only the name can tell here, and `v1.2` is no file.
_PATH = re.compile(r"\.{1,2}(?:/.*)?|.*[*/]|:/.*|\.\w+|.*\.(?!x$)[a-zA-Z]{1,6}|(?:Make|Docker)file")
# The subcommand, the options of which it needs one, and the rule.
_BY_OPTION = (
    ("reset", "--hard --merge", "git-discard"),
    ("checkout", "-f --force", "git-discard"),
    ("checkout-index", "-f --force", "git-discard"),
    ("switch", "-f --force --discard-changes", "git-discard"),
    ("read-tree", "--reset", "git-discard"),
    ("worktree remove", "-f --force", "git-discard"),
    ("submodule deinit", "-f --force", "git-discard"),
    ("push", "-f --force --force-with-lease --mirror", "git-force-push"),
    ("push", "-d --delete --prune", "git-delete-remote"),
    ("branch", "-D", "git-delete-branch"),
    ("update-ref", "-d", "git-delete-branch"),
    ("stash drop", "", "git-drop-stash"),
    ("stash clear", "", "git-drop-stash"),
    ("filter-branch", "", "git-rewrite"),
    ("filter-repo", "", "git-rewrite"),
    ("reflog expire", "", "git-rewrite"),
    ("reflog delete", "", "git-rewrite"),
    ("prune", "", "git-rewrite"),
    ("lfs migrate import", "", "git-rewrite"),
)


def judge(run: Invocation, report: Report) -> None:
    front = run.arguments("-C -c --git-dir --work-tree --namespace", in_front=True)
    if not front.operands:
        return
    for folder in front.values("-C"):
        run = run._replace(cwd=resolved(run.cwd, folder))
    verb, *words = front.operands
    given = Arguments(words, _VALUED)
    if given.is_rehearsal or given.has("-h -n --analyze"):
        return
    if verb == "mv":
        report.note("deleted", run, run.paths(given.operands[:-1]))
        files.write(run, report, run.paths(given.operands[-1:]))
    elif verb == "rm" and not given.has("--cached"):
        report.note("deleted", run, run.paths(given.operands))
    rule = _rule(verb, words, given)
    if rule in ("git-clean", "git-discard") and _is_all_disposable(verb, given, run, report):
        return
    is_scratch_clone = paths.is_temporary(run.cwd, report.place)
    if rule and (verb == "push" or not is_scratch_clone):
        report.flag(rule, run)


def _rule(verb: str, words: list[str], given: Arguments) -> str | None:
    said = " ".join([verb, *given.operands[:2], ""])
    for start, options, rule in _BY_OPTION:
        if said.startswith(f"{start} ") and (not options or given.has(options)):
            return rule
    is_forced = given.has("-f --force")
    match verb:
        case "push" if any(ref.startswith("+") for ref in given.operands):
            return "git-force-push"
        case "push" if any(ref.startswith(":") and ref != ":" for ref in given.operands):
            return "git-delete-remote"
        case "branch" if is_forced and given.has("-d --delete"):
            return "git-delete-branch"
        case "branch" if is_forced:
            return "git-rewrite"
        case "checkout" | "switch" if given.has("-B -C --force-create") and _has_start(verb, given):
            return "git-rewrite"
        case "clean" if not given.has("-i --interactive"):
            return "git-clean"
        case "gc" if {"now", "all"} & set(given.values("--prune")):
            return "git-rewrite"
        case "rm" if is_forced and not given.has("--cached"):
            return "git-discard"
        case "restore" if given.has("-W --worktree") or not given.has("-S --staged -p --patch"):
            return "git-discard"
        case "checkout" if not given.has("-b -B --orphan -t --track -p --patch --ours --theirs"):
            has_paths = "--" in words[:-1] or len(given.operands) > 1
            return "git-discard" if has_paths or any(map(_PATH.fullmatch, given.operands)) else None
    return None


def _has_start(verb: str, given: Arguments) -> bool:
    """Whether a branch is set to another commit, as `git branch -f` does."""
    return len(given.operands) > (verb == "switch")


def _is_all_disposable(verb: str, given: Arguments, run: Invocation, report: Report) -> bool:
    named = given.operands[1:] if verb == "worktree" else given.operands
    takes_paths = verb in ("clean", "rm", "restore", "worktree")
    targets = run.paths(named) if takes_paths else []
    return bool(targets) and all(paths.is_disposable(path, report.place) for path in targets)
