"""Proofs from a repository's state that a git command would lose nothing."""

import os
import re
from collections.abc import Sequence

from margent_daemon.guard.git_state import GitState
from margent_daemon.guard.shell import Folders, paths
from margent_daemon.guard.shell.invocation import Arguments

_BRANCH = re.compile(r"\w[\w./+-]*")
_SHARED_BRANCH = re.compile(
    r"(?i)main|master|trunk|default|dev|develop(?:ment)?|next|stable|staging|prod(?:uction)?"
    r"|gh-pages|releases?(?:[/-].*)?|v?\d[\d.x]*|(?:refs|heads|tags)/.*"
)
_NOT_TRACKED = ("??", "!!")


def discards_nothing(state: GitState, verb: str, words: Sequence[str], place: Folders) -> bool:
    given = Arguments(words, "-s --source")
    names = given.operands
    match verb:
        case "restore" if _only(given, "-s --source -S --staged -W --worktree -q --quiet"):
            return is_clean(state, names, has_source=given.has("-s --source"))
        case "checkout" if _only(given, "-f --force -q --quiet"):
            if "--" in words:
                names = list(words[words.index("--") + 1 :])
                return is_clean(state, names, has_source=names != given.operands)
            if given.options or not names:
                return False
            is_file = os.path.lexists(os.path.join(state.folder, names[0]))
            return is_clean(state, names if is_file else names[1:], has_source=len(names) > 1)
        case "reset" if _only(given, "--hard -q --quiet") and len(names) <= 1:
            return _resets_nothing(state, names[0] if names else "HEAD")
        case "worktree" if _only(given, "-f --force") and len(names) == 2:
            return _is_spare_worktree(state, names[1], place)
    return False


def is_clean(state: GitState, names: list[str], *, has_source: bool) -> bool:
    """Whether files are as committed. Another commit may also overwrite untracked ones."""
    if not (names and state.is_tracked(names)):
        return False
    return all(each.startswith(_NOT_TRACKED) and not has_source for each in state.changes(names))


def _resets_nothing(state: GitState, target: str) -> bool:
    if not is_clean(state, [":/"], has_source=False):
        return False
    if target == "HEAD":
        return True
    if not state.is_kept(["HEAD"], target, "--remotes"):
        return False
    root = state.ask("rev-parse", "--show-toplevel").removesuffix("\n")
    words = ("diff-tree", "-z", "--name-only", "--no-renames", "--diff-filter=A", "-r", "-t")
    added = GitState(root, state.deadline).ask(*words, "HEAD", target, "--").split("\0")[:-1]
    return not any("\ufffd" in name or os.path.lexists(os.path.join(root, name)) for name in added)


def _is_spare_worktree(state: GitState, name: str, place: Folders) -> bool:
    folder = os.path.realpath(os.path.join(state.folder, name))
    listed = state.ask("worktree", "list", "--porcelain").splitlines()
    # Git also takes the last parts of a worktree's path for its name.
    endings = tuple(f"/{os.path.basename(each)}".casefold() for each in (folder, name))
    known = [os.path.normpath(each[9:]) for each in listed if each.startswith("worktree ")]
    alike = [each for each in known if each.replace(os.sep, "/").casefold().endswith(endings)]
    if not os.path.lexists(folder):
        return not alike
    there = GitState(folder, state.deadline)
    if alike != [folder] or not there.is_tracked(["."]):
        return False
    inside = place._replace(root=folder)
    return there.is_kept(["HEAD"], "--branches", "--remotes", "--tags") and all(
        each.startswith("!!") and paths.is_disposable(f"{folder}/{each[3:]}", inside)
        for each in there.changes(["."])
    )


def keeps_commits(state: GitState, words: Sequence[str], *, trusts_remotes: bool) -> bool:
    """Whether the branches that `git branch -D` names are merged, pushed or gone already."""
    given = Arguments(words)
    names = given.operands
    if not _only(given, "-D -d --delete -f --force -q --quiet"):
        return False
    if not (names and all(map(_BRANCH.fullmatch, names))):
        return False
    wanted = {f"refs/heads/{name}".casefold() for name in names}  # as some file systems do
    doomed = [ref for ref in state.refs if ref.casefold() in wanted]
    aliases = [ref for ref, target in state.refs.items() if target]
    if any(state.refs[ref] in doomed for ref in aliases):
        return False
    others = [f"--exclude={ref.removeprefix('refs/heads/')}" for ref in doomed]
    remotes = ["--remotes"] if trusts_remotes else []
    return not doomed or state.is_kept(doomed, *others, "--branches", "--tags", *remotes)


def is_leased_on_own_branch(state: GitState, words: Sequence[str]) -> bool:
    """Whether a push can replace only the user's own commits, on a branch that is not shared."""
    given = Arguments(words)
    plain = "--force-if-includes -u --set-upstream -q --quiet -v --verbose --no-verify"
    is_leased = set(given.values("--force-with-lease")) == {""}
    if not (is_leased and _only(given, f"--force-with-lease {plain}")) or given.operands[2:]:
        return False
    branch = "".join(given.operands[1:]) or "HEAD"
    if branch == "HEAD":
        branch = state.ask("symbolic-ref", "HEAD").strip().removeprefix("refs/heads/")
    if not _BRANCH.fullmatch(branch) or _SHARED_BRANCH.fullmatch(branch):
        return False
    if _may_go_elsewhere(state.config, branch) or f"refs/tags/{branch}" in state.refs:
        return False
    copies = [r for r in state.refs if r.startswith("refs/remotes/") and r.endswith(f"/{branch}")]
    if set(copies) & set(state.refs.values()):
        return False  # a remote's default branch
    if not copies:
        return True  # the lease then holds only if the remote has no such branch
    shared = [
        ref
        for ref, target in state.refs.items()
        if ref.startswith("refs/remotes/")
        and (target or _SHARED_BRANCH.fullmatch(ref.split("/", 3)[-1]))
    ]
    listed = state.ask("rev-list", "--format=%ae", *copies, "--not", *shared, "--").splitlines()
    own = state.config.get("user.email", "").casefold()
    return all(author.casefold() == own for author in listed[1::2])


def _may_go_elsewhere(config: dict[str, str], branch: str) -> bool:
    if any(key.startswith("remote.") and key.endswith((".push", ".mirror")) for key in config):
        return True
    mode, own = config.get("push.default", "simple"), f"refs/heads/{branch}"
    is_namesake = config.get(f"branch.{branch}.merge", own) == own
    return mode == "matching" or (mode in ("upstream", "tracking") and not is_namesake)


def _only(given: Arguments, options: str) -> bool:
    return all(name in options.split() for name, _ in given.options)
