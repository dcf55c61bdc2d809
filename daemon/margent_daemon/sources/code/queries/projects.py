"""The scanned projects as one question sees them, joined by the packages that they import."""

import contextlib
import functools
import os
from collections.abc import Mapping, Sequence

from propcache.api import cached_property

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import checkouts
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import Facts, Import
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol
from margent_daemon.sources.code.queries.lines import redacted_lines as redacted_lines
from margent_daemon.sources.code.view import View
from margent_daemon.store.stores import GLOBAL
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.messages import suggesting
from margent_protocol.system.paths import slashed


class Scanned:
    """A view, as resolution needs it."""

    def __init__(self, projects: "Projects", view: View, *, is_own: bool) -> None:
        self.view = view
        self.name = view.checkout.project.name
        self.is_own = is_own  # it is the caller's
        self._projects = projects
        self._defining = functools.cache(view.defining)
        self._mentioning = functools.cache(view.mentioning)
        self._import_lines: dict[str, dict[tuple[Codebase, str], int]] = {}

    def label(self, file: str) -> str:
        return file if self.is_own else f"{self.name}:{file}"

    def is_test(self, file: str) -> bool:
        language = language_of(file)
        return bool(language and language.is_test(file))

    def facts(self, file: str) -> Facts:
        return self.view.facts(file)

    def family(self, file: str) -> str:
        language = language_of(file)
        return language.family if language else ""

    def locate(self, file: str, imported: Import) -> Sequence[Symbol]:
        resolver = self.view.resolver(file)
        if targets := resolver.locate(file, imported):
            return [Symbol(self, *target) for target in targets]
        packages = {f"{self.family(file)}:{name}" for name in resolver.package_of(imported)}
        providers = [one for one in self._peers if packages & one.packages] if packages else []
        near = [one for one in providers if one.view.instance == self.view.instance]
        return [
            Symbol(provider, *target)
            for provider in near or providers
            for target in provider.view.resolver(file).locate(None, imported)
        ]

    def import_lines(self, file: str) -> Mapping[tuple[Codebase, str], int]:
        """The files that it imports, each with the first line that does."""
        if file not in self._import_lines:
            last_first = sorted(self.view.written_imports(file), key=lambda one: -one.line)
            self._import_lines[file] = {
                (target.codebase, target.file): one.line
                for one in last_first
                for target in self.locate(file, one)
            }
        return self._import_lines[file]

    def submodule(self, file: str, name: str) -> Sequence[str]:
        return self.view.resolver(file).submodule(file, name) if language_of(file) else ()

    def siblings(self, file: str) -> Sequence[str]:
        return self.view.resolver(file).siblings(file) if language_of(file) else ()

    def providers(self, file: str) -> Sequence[str]:
        language = language_of(file)
        return language.providers(file, self.view.tree) if language else ()

    def defining(self, name: str) -> Sequence[str]:
        return self._defining(name)

    def mentioning(self, name: str) -> Sequence[str]:
        return self._mentioning(name)

    def importers(self, file: str) -> Sequence[str]:
        return self.view.importers(file)

    def importers_elsewhere(self) -> Sequence[Symbol]:
        return self._importers_elsewhere

    def dependencies(self) -> list["Scanned"]:
        """The other projects that it imports."""
        return [peer for peer in self._peers if self.view.package_importers(peer.packages)]

    @cached_property
    def packages(self) -> set[str]:
        return set(self.view.packages())

    @cached_property
    def _importers_elsewhere(self) -> list[Symbol]:
        return [
            Symbol(peer, file, None)
            for peer in (self._peers if self.packages else ())
            for file in peer.view.package_importers(self.packages)
        ]

    @cached_property
    def _peers(self) -> list["Scanned"]:
        return [one for one in self._projects.in_any_instance() if one is not self]


class Projects:
    """The scanned projects, each opened and brought up to date when it is first needed."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._opened: dict[str, Scanned] = {}  # by project id
        self._has_opened_all = False

    @property
    def are_scanning(self) -> bool:
        return any(scanned.view.is_scanning for scanned in self._opened.values())

    def at(self, checkout: Checkout) -> Scanned:
        """Opens the project of a checkout. Raises NotScanned or Excluded."""
        known = self._opened.get(checkout.project.id)
        return known or self.with_view(checkouts.current(self._call, checkout))

    def with_view(self, view: View) -> Scanned:
        project = view.checkout.project.id
        scanned = Scanned(self, view, is_own=project == self._call.checkout.project.id)
        return self._opened.setdefault(project, scanned)

    def of(self, codebase: Codebase) -> Scanned:
        assert isinstance(codebase, Scanned)
        return codebase

    def one(self, project: str | None = None) -> Scanned:
        """The project that `--project` names, or the caller's."""
        call = self._call
        if project is not None and os.path.dirname(project) and os.path.isdir(call.path(project)):
            return self.at(call.checkout_at(call.path(project)))
        if project is None or (wanted := call.narrowed_to(project)) == call.checkout.project.id:
            return self.at(call.checkout)
        known = registry.checkouts(call.registry(), "id = ?", wanted)
        present = [checkout for checkout in known if os.path.isdir(checkout.root)]
        if not present:
            raise NotFoundError(f"the folder of {project} is gone")
        return self.at(next((c for c in present if checkouts.as_stored(call, c)), present[0]))

    def all(self, project: str | None = None, *, anywhere: bool = False) -> list[Scanned]:
        """That project, or all of this instance's with the caller's first. At least one."""
        if project is not None:
            return [self.one(project)]
        wanted = self.in_any_instance if anywhere else self.in_this_instance
        try:
            self.one()
        except (checkouts.NotScanned, Excluded):
            if not wanted():
                raise
        return wanted()

    def in_this_instance(self) -> list[Scanned]:
        """Lists this instance's scanned projects, and starts no scan."""
        instances = (self._call.instance, GLOBAL)
        return [one for one in self.in_any_instance() if one.view.instance in instances]

    def in_any_instance(self) -> list[Scanned]:
        if not self._has_opened_all:
            self._has_opened_all = True
            own = self._call.checkout
            if own.project.id not in self._opened and checkouts.as_stored(self._call, own):
                with contextlib.suppress(Excluded):
                    self.at(own)
            for view in checkouts.others(self._call):
                self.with_view(view)
        return sorted(self._opened.values(), key=lambda one: (not one.is_own, one.name))

    def file(self, typed: str, project: str | None = None) -> tuple[Scanned, str]:
        """A source file by its path from here, or from its project's root, or `project:path`."""
        path = self._call.path(typed)
        checkout = self._call.checkout_of_file(path) if os.path.isfile(path) else None
        if checkout and (project is None or os.path.isabs(typed)):
            scanned, file = self.at(checkout), checkout.relative(path) or ""
        else:
            if project is None and ":" in typed:
                project, _, typed = typed.partition(":")
            scanned, file = self.one(project), slashed(os.path.normpath(typed))
            file = scanned.view.checkout.relative(file) or file
        view = scanned.view
        if language_of(file) and view.tree.has(file):
            return scanned, file
        if os.path.isabs(file) or not os.path.isfile(f"{view.checkout.root}/{file}"):
            alike = view.tree.named(os.path.basename(file))
            only = f"Did you mean {alike[0]!r}?" if len(alike) == 1 else ""
            problem = f"there is no file {typed} in {scanned.name}"
            raise NotFoundError(suggesting(problem, file, alike, only))
        if reason := view.on_disk.why_excluded(file):
            raise Excluded(file, reason)
        if not language_of(file):
            raise InputError(f"{file} is not in a language that Margent reads")
        return scanned, file  # a running scan has not reached it
