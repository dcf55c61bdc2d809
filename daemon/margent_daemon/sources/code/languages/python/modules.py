"""From an import to its file. `sys.path` is not known, so it is inferred from the layout."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Target, Tree
from margent_daemon.sources.code.languages.python import LANGUAGE
from margent_daemon.sources.code.languages.python.manifests import Manifest, manifest_of

_STANDARD = sys.stdlib_module_names | {"annotationlib", "compression"}
# Built in or loaded at start-up, so that no file can hide them.
_UNHIDEABLE = {"abc", "builtins", "codecs", "encodings", "io", "os", "site", "stat", "sys", "time"}
_NOT_SHIPPED = {"test", "tests", "testing", "docs", "examples", "scripts", "benchmarks", "tools"}
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class Modules:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._search_paths: dict[tuple[str, bool], list[str]] = {}

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        module = imported.module.lstrip(".")
        path = module.replace(".", "/")
        if level := len(imported.module) - len(module):
            folders = [*_upwards(posixpath.dirname(importer))] if importer else []
            return self._within(folders[level - 1 : level], path, imported.name)
        top = module.partition(".")[0]
        if importer is None:
            return self._within(self._shipped.get(top, []), path, imported.name)
        if top in _UNHIDEABLE:
            return []
        roots = self._search_path(posixpath.dirname(importer), top in _STANDARD)
        # `import redis` in a redis.py means the library, and a bare folder hides nothing.
        roots = [root for root in roots if _joined(root, f"{top}.py") != importer]
        if top in _STANDARD:
            roots = [root for root in roots if self._files.get(_joined(root, top))]
            return self._within(roots, path, imported.name)
        if found := self._within(roots, path, imported.name):
            return found
        others = [self._within([root], path, imported.name) for root in self._shipped.get(top, [])]
        others = [found for found in others if found]
        return others[0] if len(others) == 1 else []

    def submodule(self, file: str, name: str) -> Sequence[str]:
        folder, base = posixpath.split(file)
        found = base.startswith("__init__.") and self._files.get(_joined(folder, name))
        return [found] if found else []

    def siblings(self, file: str) -> Sequence[str]:
        return []

    def packages(self) -> Iterable[str]:
        return self._shipped

    def package_of(self, imported: Import) -> Iterable[str]:
        top = imported.module.partition(".")[0]
        return [top] if top and top not in _STANDARD else []

    def _within(self, roots: Sequence[str], path: str, name: str | None) -> Sequence[Target]:
        for root in roots:
            base = _joined(root, path).rstrip("/")
            file = self._files.get(base) if path else self._package(base)
            may_hold_modules = not file or posixpath.basename(file).startswith("__init__.")
            if may_hold_modules and name and (inner := self._files.get(_joined(base, name))):
                return [Target(inner, None)]
            if file:
                return [Target(file, name)]
        return []

    def _package(self, folder: str) -> str | None:
        files = (_joined(folder, name) for name in ("__init__.py", "__init__.pyi"))
        return next(filter(self._tree.has, files), None)

    def _search_path(self, folder: str, is_standard: bool) -> list[str]:
        """Lists the roots for an importer, nearest first, but never a package's own folder."""
        if (known := self._search_paths.get((folder, is_standard))) is not None:
            return known
        above = [*_upwards(folder)]
        in_package = [at for at, each in enumerate(above) if each and self._package(each)]
        holds_scripts = not in_package and "src" not in folder.split("/")[:-1]
        roots = []
        for at, each in enumerate(above):
            is_project = each in self._projects or not each
            if is_standard:
                is_root = not self._package(each) and (is_project or (holds_scripts and at == 0))
            else:
                is_root = is_project or at not in in_package
                is_root &= (
                    is_project or not in_package or at > in_package[0] or self._is_loose(each)
                )
            roots += [each] if is_root else []
            if is_project:
                roots += self._roots_of(each)[1:]
        self._search_paths[folder, is_standard] = roots
        return roots

    def _is_loose(self, folder: str) -> bool:
        """Whether a file puts its own folder on the path, as tests and scripts do."""
        return not _NOT_SHIPPED.isdisjoint(folder.split("/"))

    def _roots_of(self, project: str) -> list[str]:
        declared = [root for each in self._projects.get(project, []) for root in each.roots]
        paths = (posixpath.normpath(posixpath.join(project, root)) for root in [*declared, "src"])
        roots = [path for path in paths if path != "." and not self._package(path)]
        return [*dict.fromkeys([project, *roots])]

    @cached_property
    def _files(self) -> dict[str, str]:
        """Maps module paths to files. Of several, that with the earliest ending wins."""
        sources = [*self._tree.named("*.py"), *self._tree.named("*.pyi")]
        return {
            file.removesuffix(ending): file
            for ending in reversed(_ENDINGS)
            for file in sources
            if file.endswith(ending)
        }

    @cached_property
    def _projects(self) -> dict[str, list[Manifest]]:
        projects: dict[str, list[Manifest]] = {}
        for name in LANGUAGE.manifests:
            for file in self._tree.named(name):
                manifest = manifest_of(file, self._tree.manifest(file) or "")
                folder = posixpath.dirname(file)
                if manifest.names or not self._package(folder):  # else a module called setup
                    projects.setdefault(folder, []).append(manifest)
        return projects

    @cached_property
    def _shipped(self) -> dict[str, list[str]]:
        """The roots that offer each top-level name to other projects."""
        owners = {root: project for project in self._projects for root in self._roots_of(project)}
        tops = {
            (root, file[len(root) :].lstrip("/").partition("/")[0].removesuffix(".py"))
            for file in (self._tree.named("*.py") if owners else ())
            for root in _upwards(posixpath.dirname(file))
            if root in owners
        }
        shipped: dict[str, list[str]] = {}
        for root, top in sorted(tops):
            names = [name.lower() for each in self._projects[owners[root]] for name in each.names]
            is_named = any(
                f"{re.sub('[-.]', '_', n)}_".startswith(f"{top.lower()}_") for n in names
            )
            is_source = root != owners[root] and not self._is_loose(root)
            is_package = self._package(_joined(root, top))
            if (is_named or is_source or is_package) and top not in _NOT_SHIPPED:
                shipped.setdefault(top, []).append(root)
        return shipped


def _joined(folder: str, path: str) -> str:
    """Joins two paths, quicker than `posixpath.join` does."""
    return f"{folder}/{path}" if folder else path


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""
