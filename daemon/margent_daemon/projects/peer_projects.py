"""Which project here is the one that another machine describes, in a sync or an export."""

import os
from collections.abc import Container, Iterable
from typing import NamedTuple, Protocol

from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout, Project, Use, is_within
from margent_daemon.store.database import Db
from margent_daemon.store.stores import GLOBAL, free_name
from margent_protocol.system import paths


class Described(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def remote(self) -> str | None: ...
    @property
    def root_commit(self) -> str | None: ...
    @property
    def folder(self) -> str | None: ...


class Identity(NamedTuple):
    remote: str | None
    root_commit: str | None
    folder: str | None  # only for want of those two; `~` is the home folder


class Known:
    """This machine's projects."""

    def __init__(self, db: Db, home: str) -> None:
        self.projects = {project.id: project for project in registry.projects(db)}
        self._roots = {checkout.project.id: checkout.root for checkout in registry.checkouts(db)}
        self._home = home

    def identity_of(self, project: Project) -> Identity:
        folder = None if project.remote or project.root_commit else self._roots.get(project.id)
        if folder and is_within(folder, self._home):
            folder = f"~/{paths.below(folder, self._home)}".rstrip("/")
        return Identity(project.remote, project.root_commit, folder)

    def root_of(self, theirs: Described | Identity) -> str | None:
        """Where a plain folder would be on this machine."""
        if not (folder := theirs.folder):
            return None
        below = f".{folder[1:]}" if folder == "~" or folder.startswith("~/") else folder
        return os.path.normpath(os.path.join(self._home, below))

    def match(self, id_: str, theirs: Described, apart: Container[str] = ()) -> Project | None:
        """`apart` are those that stand for that machine's other projects. What it keeps apart
        stays apart, unless the remote says otherwise."""
        if id_ in self.projects:
            return self.projects[id_]
        alike = [
            ours
            for ours in self.projects.values()
            if self._is_same(self.identity_of(ours), theirs)
            and not are_strangers(ours.remote, ours.name, theirs.remote, theirs.name)
            and (ours.id not in apart or (theirs.remote and theirs.remote == ours.remote))
        ]
        return max(alike, key=lambda p: (p.remote == theirs.remote, p.claimed), default=None)

    def add(self, db: Db, project: Project, theirs: Described) -> None:
        """Adds a project that waits until its repository is cloned, or its folder is made."""
        registry.add_project(db, project)
        self.projects.setdefault(project.id, project)
        root = self.root_of(theirs)
        if root and not registry.checkouts(db, "root = ? OR project = ?", root, project.id):
            registry.save(db, Checkout(project, root, use=Use.FILLED))
            self._roots[project.id] = root

    def free_instance(self, name: str, reserved: Iterable[str] = ()) -> str:
        """Returns an unused instance name, so that unrelated namesakes stay apart."""
        return free_name(name, {GLOBAL, *reserved, *(p.instance for p in self.projects.values())})

    def _is_same(self, one: Identity, other: Described) -> bool:
        """Whether two projects share something that both know, and differ in nothing."""
        pairs = [(one.root_commit, other.root_commit), (self.root_of(one), self.root_of(other))]
        if one.remote == other.remote or are_forks(one.remote, other.remote):
            pairs.append((one.remote, other.remote))
        verdicts = [a == b for a, b in pairs if a and b]
        return bool(verdicts) and all(verdicts)


def are_forks(one: str | None, other: str | None) -> bool:
    """Whether two machines' remotes show different repositories. Local paths tell nothing."""
    return bool(one and other and one != other and not any(map(os.path.isabs, (one, other))))


def are_strangers(remote: str | None, name: str, other_remote: str | None, other_name: str) -> bool:
    """Whether two machines' repositories of one history may be different clones of a starter.

    That is when one has no remote, the other has a hosted one, and no name is the same.
    """
    hosted = remote or other_remote
    if (remote and other_remote) or not hosted or os.path.isabs(hosted):
        return False
    bare, named = (other_name, name) if remote else (name, other_name)
    return bare.casefold() not in (named.casefold(), hosted.rpartition("/")[2])
