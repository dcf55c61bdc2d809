"""Which projects and instances of this machine an export's are."""

import contextlib
import os

from margent_daemon.projects import registry
from margent_daemon.projects.peer_projects import Known
from margent_daemon.projects.registry import Project
from margent_daemon.projects.resolver import Ignored, holds_unrelated_folders
from margent_daemon.runtime.call import Call
from margent_daemon.store.database import Db
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.layout import one_line
from margent_daemon.transfer.export import file_format
from margent_daemon.transfer.export.file_format import Line


class ProjectMap:
    def __init__(self, call: Call, header: Line, projects: list[Line], *, is_here: bool) -> None:
        self._call = call
        self._header: file_format.Header = header.content
        self._own, self._is_here = header.instance, is_here
        self._here = call.checkout.project.id
        self._known = Known(call.registry(), call.home)
        self._theirs = {line.content.id: line for line in projects}
        self._matched: dict[str, Project] = {}
        for id_, line in sorted(self._theirs.items(), key=lambda p: p[0] != self._header.project):
            if ours := self._match(line.content):
                self._matched[id_] = ours
        self.ids = {id_: ours.id for id_, ours in self._matched.items() if ours.id != id_}
        self.instances: dict[str, str] = {}

    def project(self, theirs: str) -> str:
        return self.ids.get(theirs, theirs)

    def instance(self, theirs: str) -> str:
        if theirs not in self.instances:
            self.instances[theirs] = self._destination(theirs)
        return self.instances[theirs]

    def project_by_default(self, instance: str) -> str | None:
        """Returns the project for a record that names none, as one typed by hand."""
        ids = [id_ for id_, line in self._theirs.items() if line.instance == instance]
        is_own = instance == self._own and self._header.project
        return None if instance == GLOBAL else is_own or next(iter(ids), None)

    def replaced(self) -> list[str]:
        """Projects that an earlier import left waiting for a folder, and that now have one."""
        checkouts = registry.checkouts(self._call.registry())
        present = {each.project.id for each in checkouts if os.path.isdir(each.root)}
        return [id_ for id_ in self.ids if id_ in self._known.projects and id_ not in present]

    def notes(self) -> list[str]:
        found = []
        for id_, line in self._theirs.items():
            if line.instance not in self.instances:
                continue
            ours, name = self._matched.get(id_), one_line(line.content.name)
            is_own = id_ == self._header.project
            hint = " To bind it yourself, import from its folder with --here." if is_own else ""
            if not ours and (folder := one_line(line.content.folder or "")):
                found.append(f"{name} was the folder {folder}, which is not here.{hint}")
            elif not ours:
                found.append(f"{name} will be recognised when you work in a clone of it.{hint}")
            elif ours.claimed and ours.instance != self.instances[line.instance]:
                found.append(
                    f"{name} stays in the instance {ours.instance}, and will not see these."
                )
        return found

    def register(self, db: Db) -> None:
        """Writes the projects to the registry. One that holds nothing goes with its records."""
        for id_, line in self._theirs.items():
            theirs, ours = line.content, self._matched.get(id_)
            instance = self.instances.get(line.instance)
            if ours and instance not in (None, GLOBAL) and not ours.claimed:
                registry.bind(db, ours.id, instance or ours.instance)
            elif not ours:
                is_filled = instance not in (None, GLOBAL)
                home = instance if instance and is_filled else self._free(line.instance)
                identity = one_line(theirs.name), home, theirs.remote, theirs.root_commit
                self._known.add(db, Project(id_, *identity, claimed=is_filled), theirs)

    def _match(self, theirs: file_format.Project) -> Project | None:
        here, is_own = self._known.projects[self._here], theirs.id == self._header.project
        if is_own and self._is_here:
            return here
        if theirs.folder is None:
            apart = {*self._theirs, *(ours.id for ours in self._matched.values())}
            return self._known.match(theirs.id, theirs, apart)
        if registry.checkouts(self._call.registry(), "project = ?", theirs.id):
            return self._known.projects[theirs.id]
        # Only its place can tell which folder it is.
        may_be_here = here.name == theirs.name or not (here.root_commit or here.remote)
        if is_own and may_be_here and not self._header.all and not self._is_nowhere():
            return here
        if (root := self._known.root_of(theirs)) and os.path.isdir(root := self._call.path(root)):
            with contextlib.suppress(Ignored):
                there = self._call.core.projects.of_folder(root, self._call.home)
                return there.project if there.root == root else None
        return None

    def _destination(self, theirs: str) -> str:
        call = self._call
        if theirs == GLOBAL:
            return GLOBAL
        if theirs == self._own:
            own = self._theirs.get(self._header.project or "")
            is_repository = own and own.content.folder is None
            goes_home = self._header.all or (is_repository and self._is_nowhere())
            if call.chosen_instance or self._is_here or not goes_home:
                return call.instance
        members = [id_ for id_, line in self._theirs.items() if line.instance == theirs]
        ours = self._known.projects | self._matched
        known = [ours[id_] for id_ in members if id_ in ours]
        if known:
            return max(known, key=lambda project: project.claimed).instance
        return self._free(theirs) if members else theirs

    def _is_nowhere(self) -> bool:
        """Whether the caller is in the home or temporary folder, which is no project."""
        checkout = self._call.checkout
        is_unrelated = holds_unrelated_folders(checkout.root, self._call.home)
        return is_unrelated and not checkout.project.claimed

    def _free(self, name: str) -> str:
        return self._known.free_instance(name, self.instances.values())
