"""Git's output fed back over the working tree, which discards changes as `git restore` does."""

import posixpath

from margent_daemon.guard.shell import paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import FROM_GIT, SOMETHING, Arguments, Invocation

_FILE, _CHANGES, _TREE = (f"{FROM_GIT}{kind}:" for kind in ("file", "changes", "tree"))


def output_of(run: Invocation) -> str:
    """Marks what git prints: a stored file, the uncommitted changes or a whole tree."""
    verb, *words = run.arguments("-C -c", in_front=True).operands or [""]
    given = Arguments(words)
    if verb in ("show", "cat-file") and given.operands:
        commit, _, name = given.operands[-1].rpartition(":")
        if ":" in given.operands[-1] and commit not in (":2", ":3"):  # the sides of a conflict
            return _FILE + posixpath.normpath(name)
    if verb == "diff" and not any(".." in word or "~" in word for word in given.operands):
        return _CHANGES + ("reversed" if given.has("-R") else "")
    return _TREE if verb == "archive" else SOMETHING


def check_write(run: Invocation, report: Report, path: str, content: str) -> None:
    name = content.removeprefix(_FILE)
    is_own_past = content.startswith(_FILE) and f"/{path}".endswith(f"/{name}")
    if is_own_past and not paths.is_disposable(path, report.place):
        report.flag("git-discard", run)


def judge(run: Invocation, report: Report) -> None:
    if run.program not in ("tee", "sponge", "cp", "mv", "tar", "patch", "git"):
        return
    given = run.arguments("-C --directory" + (" -i --input" if run.program == "patch" else ""))
    named = run.paths([*given.operands, *given.values("-i --input")])
    inputs = [run.stdin, *(report.contents.get(path, "") for path in named)]
    if run.program in ("tee", "sponge") and not given.has("-a --append"):
        for path in named:
            check_write(run, report, path, run.stdin)
    elif run.program in ("cp", "mv") and len(named) == 2:
        check_write(run, report, named[1], inputs[1])
    elif _overwrites(run, given, inputs):
        folder = run.path("".join(given.values("-C --directory")[-1:]))
        is_in_project = paths.is_within(folder, report.place.root or run.cwd)
        if is_in_project and not paths.is_disposable(folder, report.place):
            report.flag("git-discard", run)


def _overwrites(run: Invocation, given: Arguments, inputs: list[str]) -> bool:
    first = "".join(given.operands[:1])
    if run.program == "tar":
        is_extracting = given.has("-x --extract") or first.startswith("x")
        return _TREE in inputs and is_extracting and given.values("-C --directory") in ([], ["."])
    if run.program == "patch" or (run.program, first) == ("git", "apply"):
        undone = _CHANGES if given.has("-R --reverse") else f"{_CHANGES}reversed"
        # A patch that was saved to a file keeps the changes.
        is_saved = undone != run.stdin and not any("/dev/fd/" in word for word in run.words)
        is_looking = given.has("--check --cached --stat --dry-run")
        return undone in inputs and not (is_saved or is_looking)
    return False
