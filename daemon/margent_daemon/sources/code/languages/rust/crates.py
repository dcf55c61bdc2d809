"""Follows `crate::a::b` through files, by Cargo's layout."""

import re
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

import msgspec

from margent_daemon.sources.code.facts import STAR, Import
from margent_daemon.sources.code.language import Target, Tree
from margent_daemon.sources.code.lexical.layout import PlainResolver, manifests, nearest
from margent_protocol import toml

HAS_TESTS = "rust tests"  # declared by a file with tests of its own
MACRO = "!"  # the module from which a macro that no `use` names is imported
DEFINES_MACRO, EXPORTS_MACRO = "rust macro ", "rust exported macro "  # declared, before its name
STANDARD = ("std", "core", "alloc", "proc_macro", "test")

_TEST = re.compile(r"(^|/)(tests/|tests\.rs$)")
_FOLDER_MODULES = ("lib.rs", "main.rs", "mod.rs")
_FOLDERS_OF_ROOTS = ("src/bin", "tests", "examples", "benches")


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    crate = nearest(file, {dirname(manifest) for manifest in tree.named("Cargo.toml")}) or ""
    folder = dirname(file) if basename(file) in _FOLDER_MODULES else file.removesuffix(".rs")
    apart = [join(crate, "tests", prefix + basename(file)) for prefix in ("", "test_")]
    own = [file] if HAS_TESTS in tree.namespaces_of(file) else []
    return own + [test for test in (join(folder, "tests.rs"), *apart) if tree.has(test)]


class _Section(msgspec.Struct):
    name: str = ""
    package: str = ""
    path: str = "src/lib.rs"


class _Manifest(msgspec.Struct, rename="kebab"):
    package: _Section = msgspec.field(default_factory=_Section)
    lib: _Section = msgspec.field(default_factory=_Section)
    dependencies: dict[str, str | _Section] = {}
    dev_dependencies: dict[str, str | _Section] = {}


class _Crate(NamedTuple):
    name: str
    library: str
    dependencies: dict[str, str]  # each one's own name, by the name that it goes by here


def _crate(folder: str, text: str) -> _Crate:
    try:
        manifest = msgspec.convert(toml.loads(text), _Manifest)
    except ValueError:
        manifest = _Manifest()
    dependencies = {
        _as_written(alias): _as_written(getattr(dependency, "package", "") or alias)
        for alias, dependency in (manifest.dependencies | manifest.dev_dependencies).items()
    }
    name = _as_written(manifest.lib.name or manifest.package.name)
    return _Crate(name, normpath(join(folder, manifest.lib.path)), dependencies)


def _as_written(package: str) -> str:
    return package.replace("-", "_")


class Crates(PlainResolver):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        found = manifests(tree, "Cargo.toml").items()
        self._crates = {dirname(file): _crate(dirname(file), text) for file, text in found}
        self._libraries = {c.name: c.library for c in self._crates.values() if c.name}

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        if imported.module.endswith(".rs"):  # `#[path]`
            placed = normpath(join(dirname(importer or ""), imported.module))
            return [Target(placed, None)] if importer and self.tree.has(placed) else []
        if imported.module == MACRO:
            files = self._defining_macro(importer, imported.name or "") if importer else ()
            return [Target(file, imported.name) for file in files]
        steps = [s for s in (*imported.module.split("::"), imported.name) if s and s != STAR]
        file = self._start(importer, steps.pop(0)) if steps else None
        while file and steps and steps[0] == "super":
            file, steps = self._parent(file), steps[1:]
        while file and steps and (child := self._child(file, steps[0])):
            file, steps = child, steps[1:]
        if not file or (file == importer and imported.name is None):
            return ()
        exporting = self.tree.declaring(EXPORTS_MACRO + "::".join(steps))  # at the crate's root
        file = next((one for one in exporting if self._root(one) == file), file)
        return [Target(file, ".".join(steps) or None)]

    def _defining_macro(self, importer: str, name: str) -> list[str]:
        """A module above the importer, or else the crate's only one, as `#[macro_use]` allows."""
        files, lineage = self.tree.declaring(DEFINES_MACRO + name), self._lineage(importer)
        if above := [file for file in lineage if file in files]:
            return above[:1]
        in_crate = [file for file in files if self._root(file) == lineage[-1]]
        return in_crate if len(in_crate) == 1 else []

    def _start(self, importer: str | None, word: str) -> str | None:
        if importer:
            if word == "self":
                return importer
            if word in ("super", "crate"):
                return self._parent(importer) if word == "super" else self._root(importer)
            folder = nearest(importer, self._crates)
            dependencies = {} if folder is None else self._crates[folder].dependencies
            if word in dependencies:
                word = dependencies[word]
            elif word not in self._libraries and word not in STANDARD:
                # It came with a glob, or is of the 2015 edition and starts at the root.
                cousins = (self._child(above, word) for above in self._lineage(importer))
                return next(filter(None, cousins), None)
        return self._first(self._libraries.get(word, ""))

    def _is_root(self, file: str) -> bool:
        folder = nearest(file, self._crates) or ""
        return (
            basename(file) in ("lib.rs", "main.rs")
            or file in self._libraries.values()
            or dirname(file) in (join(folder, roots) for roots in _FOLDERS_OF_ROOTS)
        )

    def _child(self, file: str, name: str) -> str | None:
        owns_folder = basename(file) == "mod.rs" or self._is_root(file)
        stem = join(dirname(file) if owns_folder else file.removesuffix(".rs"), name)
        return None if name == "main" else self._first(f"{stem}.rs", f"{stem}/mod.rs")

    def _parent(self, file: str) -> str | None:
        if self._is_root(file):
            return None
        folder = dirname(dirname(file) if basename(file) == "mod.rs" else file)
        libraries = (one for one in self._libraries.values() if dirname(one) == folder)
        inside = (join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))
        return self._first(f"{folder}.rs", *libraries, *inside)

    def _lineage(self, file: str) -> list[str]:
        """The file and the modules above it, up to the root of its crate."""
        files = [file]
        while (parent := self._parent(files[-1])) and parent not in files:
            files.append(parent)
        return files

    def _root(self, file: str) -> str:
        return self._lineage(file)[-1]

    def _first(self, *files: str) -> str | None:
        return next(filter(self.tree.has, files), None)

    def packages(self) -> Iterable[str]:
        return self._libraries

    def package_of(self, imported: Import) -> Iterable[str]:
        return [] if imported.module == MACRO else [imported.module.partition("::")[0]]
