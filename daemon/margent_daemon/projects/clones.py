"""Which of a project's clones still belong together, once their remotes change."""

import os
from collections import defaultdict
from typing import Any

from margent_daemon.projects import git
from margent_daemon.projects.git_queries import Inquiry
from margent_daemon.projects.recognition import has_left, name_of
from margent_daemon.projects.registry import Checkout, Project


def unread(checkouts: list[Checkout]) -> list[git.Repository]:
    """The repositories whose configuration has changed since their remote was read."""
    repositories = {c.common: git.Repository(c.root, c.common) for c in checkouts if c.common}
    marks = {common: git.config_mark(repository) for common, repository in repositories.items()}
    changed = (c for c in checkouts if c.common and c.config_mark != marks[c.common])
    found = {
        c.common: git.Repository(c.root, c.common) for c in changed if c.common and not has_left(c)
    }
    return list(found.values())


def read(repositories: list[git.Repository], inquiry: Inquiry) -> dict[str | None, dict[str, Any]]:
    """New fields for the checkouts of each git directory, but for those that git refuses."""
    found: dict[str | None, dict[str, Any]] = {}
    for repository in repositories:
        mark = git.config_mark(repository)
        try:
            found[repository.common] = {"remote": inquiry.remote(repository), "config_mark": mark}
        except git.Unanswered as cause:
            if cause.is_slow:
                raise
    return found


def in_doubt(remote: str | None, known: list[Checkout]) -> set[str]:
    """The projects that may have taken or given up this remote since they were last seen."""
    if not remote:
        return set()
    name = os.path.basename(remote)
    return {
        checkout.project.id
        for checkout in known
        for repository in unread([checkout])
        if remote == checkout.project.remote or git.config_mentions(repository, name)
    }


def groups(checkouts: list[Checkout]) -> list[list[Checkout]]:
    """One project's checkouts, by their origin. The first group has the best claim to it."""
    by_path = {path: each for each in checkouts for path in (each.root, each.common)}
    found = defaultdict[str | None, list[Checkout]](list)
    for checkout in checkouts:
        origin = _origin(checkout, by_path)
        found[origin.remote or origin.common].append(checkout)
    return sorted(found.values(), key=lambda group: max(map(_claim, group)), reverse=True)


def leader(group: list[Checkout]) -> Checkout:
    """The checkout whose remote stands for a group, with the most use that any of them had."""
    by_path = {path: each for each in group for path in (each.root, each.common)}
    return _origin(group[0], by_path)._replace(use=max(each.use for each in group))


def namesake(projects: list[Project], clone: Checkout) -> Project | None:
    """Another project with this clone's remote and first commit."""
    first = clone.project.root_commit
    alike = [
        project
        for project in projects
        if clone.remote and project.remote == clone.remote and project.id != clone.project.id
        if project.root_commit == first or not (first and project.root_commit)
    ]
    return max(alike, key=lambda project: project.claimed, default=None)


def _origin(checkout: Checkout, by_path: dict[str | None, Checkout]) -> Checkout:
    """The end of the chain of local clones that starts at a checkout."""
    chain = [checkout]
    while (remote := chain[-1].remote) and (parent := by_path.get(remote)):
        if parent in chain:  # each is the other's remote
            return min(chain[chain.index(parent) :], key=lambda each: each.root)
        chain.append(parent)
    return chain[-1]


def _claim(checkout: Checkout) -> tuple[int, bool, bool]:
    """Where most was stored; then the folder that the project is named after; then its remote."""
    project = checkout.project
    is_founder = name_of(checkout.common or "") == project.name
    return checkout.use, is_founder, checkout.remote == project.remote
