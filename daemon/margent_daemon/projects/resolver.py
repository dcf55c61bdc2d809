"""From a folder to its checkout, which is registered when it is first seen."""

import contextlib
import functools
import json
import os
import re
import threading
from pathlib import PurePath

import apsw

from margent_daemon.projects import clones, git, recognition, registry
from margent_daemon.projects.git_queries import Inquiries, Inquiry
from margent_daemon.projects.recognition import has_left
from margent_daemon.projects.registry import Checkout, Project, Use, is_within
from margent_daemon.store.database import AMONG, Db
from margent_daemon.store.records import new_id
from margent_daemon.store.stores import GLOBAL, REGISTRY, Stores, free_name, name_from
from margent_protocol.address import HOST_FOLDERS
from margent_protocol.errors import InputError, StoreError
from margent_protocol.system.paths import temporary_folder

_IN_PASSING_SECONDS = 0.05
# A user's $TMPDIR there, which the daemon does not inherit.
_MACOS_TEMPORARY = re.compile(r"/private/var/folders/[^/]+/[^/]+/T")


class Ignored(InputError):
    code = "ignored"

    def __init__(self, folder: str) -> None:
        super().__init__(
            f"{folder} is ignored, so Margent records and says nothing there. "
            "`margent projects ignore --undo` with that folder ends this."
        )


class Unidentified(Ignored):
    """A new repository that git will not describe. Nothing is recorded there until it does."""

    code = "unidentified"

    def __init__(self, root: str, cause: git.Unanswered) -> None:
        InputError.__init__(
            self, f"cannot tell which project {root} is, so nothing is stored for it yet: {cause}"
        )


class ProjectResolver:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._registering = threading.RLock()
        self._inquiries = Inquiries()

    def of_folder(self, folder: str, home: str, *, is_hook: bool = False) -> Checkout:
        """The checkout that holds this real path, registered if it is new. Raises Ignored.

        Where git does not answer in time, a hook gets a stand-in that reads only `global`.
        """
        return self._within(git.find(folder, home), folder, home, is_hook)

    def of_file(self, path: str, home: str, *, is_hook: bool = False) -> Checkout | None:
        """Finds the checkout of a file, if it is in one. Raises Ignored."""
        folder = os.path.dirname(path)
        if repository := git.find(folder, home):
            return self._within(repository, folder, home, is_hook)
        self._refuse_if_ignored(folder, None)
        return self._plain(folder, home)

    def claim(self, checkout: Checkout, use: Use = Use.FILLED) -> None:
        """Notes that something is about to be stored from a checkout."""
        if not checkout.project.id:
            raise Unidentified(checkout.root, git.Unanswered("git has not answered"))
        if not checkout.project.claimed or checkout.use < use:
            with self._stores.open(REGISTRY).writing() as db:
                registry.claim(db, checkout, use)

    def refusal(self, checkout: Checkout) -> Unidentified | None:
        """Why a hook got a stand-in for this checkout, if it did and git has failed."""
        cause = None if checkout.project.id else self._inquiries.failure_in(checkout.root)
        return Unidentified(checkout.root, cause) if cause else None

    def identify(self, checkout: Checkout) -> None:
        """Record what will recognise a clone or a move. It may take seconds, so no hook asks."""
        if not checkout.common:
            return
        repository = git.Repository(checkout.root, checkout.common)
        if (mark := git.identity_mark(repository)) == checkout.identity_mark:
            return
        # The next call tries again, and this one must also work on a full disk.
        with contextlib.suppress(git.Unanswered, StoreError, apsw.Error):
            inquiry = self._inquiries.begin(is_hook=False).optional()
            first = checkout.project.root_commit or inquiry.root_commit(repository)
            with self._stores.open(REGISTRY).writing(
                durable=False, patience=_IN_PASSING_SECONDS
            ) as db:
                for now in registry.checkouts(db, "root = ?", checkout.root):
                    project = now.project._replace(root_commit=now.project.root_commit or first)
                    now = now._replace(identity_mark=mark, trail=git.trail(repository))
                    registry.save(db, now._replace(project=project))

    def look_again(self, project: str) -> None:
        """Takes in any change to the remotes of a project's checkouts."""
        with contextlib.suppress(git.Unanswered):
            self._follow_remotes(project, self._inquiries.begin(is_hook=False).optional())

    def part(self, checkout: Checkout, folder: str, instance: str | None) -> Checkout:
        """Makes a clone with its worktrees, or a plain subfolder, a project of its own."""
        with self._registering, self._stores.open(REGISTRY).writing() as db:
            if checkout.common:
                leaving = registry.checkouts(db, "common = ?", checkout.common)
                project = self._project_for(db, checkout)
            else:
                leaving = [Checkout(checkout.project, folder)]
                project = self._new_project(db, os.path.basename(folder))
            project = project._replace(instance=instance or project.instance, claimed=True)
            for each in leaving:
                registry.save(db, each._replace(project=project, use=Use.FILLED))
                registry.note_parting(db, each.root, checkout.project.id, is_told=True)
            return registry.checkouts(db, "root = ?", checkout.root if checkout.common else folder)[
                0
            ]

    def _within(
        self, repository: git.Repository | None, folder: str, home: str, is_hook: bool
    ) -> Checkout:
        self._refuse_if_ignored(folder, repository)
        if not repository:
            return self._plain(folder, home) or self._register_plain(folder, home)
        inquiry = self._inquiries.begin(is_hook=is_hook)
        try:
            return self._current(repository, inquiry) or self._register(repository, inquiry)
        except git.Unanswered as cause:
            if not is_hook:
                raise Unidentified(repository.root, cause) from None
            project = Project("", recognition.name_of(repository.common), GLOBAL, None, None, False)
            return Checkout(project, *repository, git.birthmark(repository))

    def _refuse_if_ignored(self, folder: str, repository: git.Repository | None) -> None:
        if not folder.isascii() and folder.encode(errors="replace").decode() != folder:
            raise InputError(f"the name of the folder {folder!r} is not valid UTF-8")
        with self._stores.open(REGISTRY).reading() as db:
            ignored = registry.ignored(db)
        for place in ignored:
            # Ignoring a repository covers its worktrees, wherever they are.
            if is_within(folder, place) or (repository and is_within(repository.common, place)):
                raise Ignored(place)

    def _checkouts(self, condition: str, *values: str) -> list[Checkout]:
        with self._stores.open(REGISTRY).reading() as db:
            return registry.checkouts(db, condition, *values)

    def _everything(self) -> list[Checkout]:
        with self._stores.open(REGISTRY).reading() as db:
            return registry.checkouts(db) + registry.without_checkout(db)

    # Plain folders

    def _plain(self, folder: str, home: str) -> Checkout | None:
        lineage = json.dumps([folder, *map(str, PurePath(folder).parents)])
        return _nearest_plain(self._checkouts(f"root {AMONG}", lineage), folder, home)

    def _register_plain(self, folder: str, home: str) -> Checkout:
        with self._registering:
            if known := self._plain(folder, home):
                return known
            project = _of_moved_host(folder, self._everything())
            with self._stores.open(REGISTRY).writing() as db:
                project = project or self._new_project(db, os.path.basename(folder))
                return _settle_in(db, Checkout(project, folder))

    # Repositories

    def _with_kin(self, repository: git.Repository) -> tuple[Checkout | None, list[Checkout]]:
        """The repository's checkout if it is registered, and all those of its project."""
        own = "project = (SELECT project FROM checkouts WHERE root = ?)"
        kin, marks = self._checkouts(own, repository.root), (*repository, git.birthmark(repository))
        return next((c for c in kin if (c.root, c.common, c.birthmark) == marks), None), kin

    def _current(self, repository: git.Repository, inquiry: Inquiry) -> Checkout | None:
        """The registered checkout, in the project that its remote now puts it in."""
        known, kin = self._with_kin(repository)
        if not (known and clones.unread(kin)):
            return known
        with contextlib.suppress(git.Unanswered, StoreError, apsw.Error):  # then it stays put
            self._follow_remotes(known.project.id, inquiry.optional())
        return self._with_kin(repository)[0]

    def _register(self, repository: git.Repository, inquiry: Inquiry) -> Checkout:
        mark, remote = git.config_mark(repository), inquiry.remote(repository)
        for doubted in clones.in_doubt(remote, self._everything()):
            self._follow_remotes(doubted, inquiry)
        # Git answers before the lock is taken, and the inquiry keeps its answers.
        recognition.predecessor(repository, remote, self._everything(), inquiry)
        with self._registering:
            if known := self._with_kin(repository)[0]:
                return known
            other = recognition.predecessor(repository, remote, self._everything(), inquiry)
            with self._stores.open(REGISTRY).writing() as db:
                name = recognition.name_of(repository.common)
                project = other.project if other else self._new_project(db, name)
                if not (project.remote or (other and remote in (other.root, other.common))):
                    project = project._replace(remote=remote)
                is_same = other and (other.common == repository.common or has_left(other))
                checkout = Checkout(
                    project,
                    *repository,
                    git.birthmark(repository),
                    use=other.use if other and is_same else Use.VISITED,
                    # A repository that moved is then compared with what it was.
                    remote=other.remote if other and is_same else remote,
                    config_mark=None if is_same else mark,
                    trail=git.trail(repository),
                )
                checkout = _settle_in(db, checkout)
        return self._current(repository, inquiry) or checkout

    def _follow_remotes(self, project: str, inquiry: Inquiry) -> None:
        """Reads the remotes that may have changed, and parts the clones that no longer agree."""
        fresh = clones.read(clones.unread(self._checkouts("project = ?", project)), inquiry)
        if not fresh:
            return
        with self._registering, self._stores.open(REGISTRY).writing() as db:
            before = registry.checkouts(db, "project = ?", project)
            after = [each._replace(**fresh.get(each.common, {})) for each in before]
            for checkout in after:
                registry.save(db, checkout)
            pairs = zip(before, after, strict=True)
            if any(old.remote != new.remote for old, new in pairs):
                self._regroup(db, [c for c in after if c.common and not has_left(c)])

    def _regroup(self, db: Db, checkouts: list[Checkout]) -> None:
        for rank, group in enumerate(clones.groups(checkouts)):
            lead = clones.leader(group)
            former = lead.project
            project = former._replace(remote=lead.remote)
            if rank or (lead.use < Use.FILLED and lead.remote != former.remote):
                fallback = self._project_for(db, lead) if rank else project
                project = clones.namesake(registry.projects(db), lead) or fallback
            for checkout in group:
                if project.id == former.id:
                    registry.save(db, checkout._replace(project=project))
                    continue
                registry.save(db, checkout._replace(project=project, use=Use.VISITED))
                if former.claimed:
                    registry.note_parting(db, checkout.root, former.id, is_told=not rank)
            if project.id != former.id and not former.claimed and group == checkouts:
                registry.drop_project(db, former.id)

    def _project_for(self, db: Db, clone: Checkout) -> Project:
        project = self._new_project(db, recognition.name_of(clone.common or clone.root))
        return project._replace(remote=clone.remote, root_commit=clone.project.root_commit)

    def _new_project(self, db: Db, name: str) -> Project:
        taken = {project.instance for project in registry.projects(db)}
        base, taken = name_from(name), taken | {*self._stores.names(), *self._stores.aside()}
        return Project(new_id(), name or base, free_name(base, taken), None, None, claimed=False)


def holds_unrelated_folders(folder: str, home: str) -> bool:
    is_temporary = folder in _temporary() or bool(_MACOS_TEMPORARY.fullmatch(folder))
    return is_within(home, folder) or folder == os.path.dirname(folder) or is_temporary


@functools.cache
def _temporary() -> tuple[str, ...]:
    return "/tmp", "/private/tmp", os.path.realpath(temporary_folder())


def _settle_in(db: Db, checkout: Checkout) -> Checkout:
    """Saves a new checkout in place of those of its project that have gone."""
    for other in registry.checkouts(db, "project = ?", checkout.project.id):
        if has_left(other):
            registry.drop_checkout(db, other.root)
    registry.save(db, checkout)
    return checkout


def _nearest_plain(lineage: list[Checkout], folder: str, home: str) -> Checkout | None:
    """Finds the plain folder that takes in this one, since it was filled on purpose."""
    own = next((checkout for checkout in lineage if checkout.root == folder), None)
    in_use = [checkout for checkout in lineage if checkout.use > Use.VISITED]
    if own in in_use:
        return own
    is_taken_in = any(
        checkout.use == Use.FILLED and not holds_unrelated_folders(checkout.root, home)
        for checkout in in_use
    )
    return in_use[-1] if is_taken_in and in_use[-1].use != Use.ALONE else own


def _of_moved_host(folder: str, known: list[Checkout]) -> Project | None:
    """Finds the checkout of a host with no project, after the data folder has moved."""
    if (ending := PurePath(folder).parts[-2:])[0] != HOST_FOLDERS:
        return None
    earlier = (c for c in known if PurePath(c.root).parts[-2:] == ending and has_left(c))
    return next((checkout.project for checkout in earlier), None)
