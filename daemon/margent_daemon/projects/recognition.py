"""Which known checkout a new repository goes with.

A repository is recognised by its common directory; then as a clone, by its remote and root commit;
then as one that has moved. A first commit alone proves nothing: every clone of a starter has it.
"""

import os

from margent_daemon.projects import git
from margent_daemon.projects.git_queries import Inquiry
from margent_daemon.projects.peer_projects import are_forks, are_strangers
from margent_daemon.projects.registry import Checkout


def has_left(checkout: Checkout) -> bool:
    """Whether a checkout's folder has gone, or holds something else by now."""
    if not checkout.common:
        return not os.path.isdir(checkout.root)
    there = git.at(checkout.root)
    return not there or git.birthmark(there) != checkout.birthmark


def name_of(common: str) -> str:
    """What the repository with this git directory is called."""
    main, directory = os.path.split(common)
    return os.path.basename(main) if directory.startswith(".") else directory.removesuffix(".git")


def predecessor(
    repository: git.Repository, remote: str | None, known: list[Checkout], inquiry: Inquiry
) -> Checkout | None:
    """The known checkout whose project a new repository joins. Raises Unanswered."""
    birthmark = git.birthmark(repository)

    def has_its_history(other: Checkout) -> bool:
        first = other.project.root_commit
        return first is not None and inquiry.has_commit(repository, first)

    def is_copy(other: Checkout, *, may_be_older: bool) -> bool:
        """Whether it has a known checkout's remote and reflog, as a copy does."""
        if remote not in (other.project.remote, other.remote or other.project.remote):
            return False
        steps = (other.trail or "").split()
        is_on_trail = not steps or git.has_step(repository, steps if may_be_older else steps[-1:])
        return is_on_trail and has_its_history(other)

    def is_worktree(other: Checkout) -> bool:
        return (other.common, other.birthmark) == (repository.common, birthmark)

    def was_renamed(other: Checkout) -> bool:
        return other.birthmark == birthmark and git.is_telling(birthmark) and has_left(other)

    def is_clone(other: Checkout) -> bool:
        if not remote or remote not in (other.project.remote, other.root, other.common):
            return False
        cannot_tell = not other.project.root_commit or git.is_shallow(repository)
        return cannot_tell or has_its_history(other)

    def took_its_place(other: Checkout) -> bool:
        """Whether it was made by `git init` in a known folder, or restored to it."""
        if other.root != repository.root:
            return False
        if other.project.root_commit:
            return is_copy(other, may_be_older=True)
        return not other.project.remote

    def was_moved_by_copying(other: Checkout) -> bool:
        return bool(other.root) and has_left(other) and is_copy(other, may_be_older=False)

    def was_awaited(other: Checkout) -> bool:
        """Whether its project has no folder here, as when it came by sync."""
        theirs, name = other.project, name_of(repository.common)
        if other.root or are_forks(remote, theirs.remote):
            return False
        return not are_strangers(remote, name, theirs.remote, theirs.name) and has_its_history(
            other
        )

    claimed_first = sorted(known, key=lambda checkout: not checkout.project.claimed)
    tests = (is_worktree, was_renamed, is_clone, took_its_place, was_moved_by_copying, was_awaited)
    return next((other for test in tests for other in claimed_first if test(other)), None)
