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


class _Manifest(msgspec.Struct):
    package: _Section = msgspec.field(default_factory=_Section)
    lib: _Section = msgspec.field(default_factory=_Section)
    dependencies: dict[str, str | _Section] = {}


class _Crate(NamedTuple):
    name: str
    library: str
    renamed: dict[str, str]  # dependencies that go by another name


def _crate(folder: str, text: str) -> _Crate:
    try:
        manifest = msgspec.convert(toml.loads(text), _Manifest)
    except ValueError:
        manifest = _Manifest()
    renamed = {
        _as_written(alias): _as_written(dependency.package)
        for alias, dependency in manifest.dependencies.items()
        if isinstance(dependency, _Section) and dependency.package
    }
    name = _as_written(manifest.lib.name or manifest.package.name)
    return _Crate(name, normpath(join(folder, manifest.lib.path)), renamed)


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
        steps = [s for s in (*imported.module.split("::"), imported.name) if s and s != STAR]
        file = self._start(importer, steps.pop(0)) if steps else None
        while file and steps and steps[0] == "super":
            file, steps = self._parent(file), steps[1:]
        while file and steps and (child := self._child(file, steps[0])):
            file, steps = child, steps[1:]
        if not file or (file == importer and imported.name is None):
            return ()
        return [Target(file, ".".join(steps) or None)]

    def _start(self, importer: str | None, word: str) -> str | None:
        if importer:
            if word == "self":
                return importer
            if word in ("super", "crate"):
                return self._parent(importer) if word == "super" else self._root(importer)
            if child := self._child(importer, word):
                return child
            if (folder := nearest(importer, self._crates)) is not None:
                word = self._crates[folder].renamed.get(word, word)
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

    def _root(self, file: str) -> str:
        while (parent := self._parent(file)) and parent != file:
            file = parent
        return file

    def _first(self, *files: str) -> str | None:
        return next(filter(self.tree.has, files), None)

    def packages(self) -> Iterable[str]:
        return self._libraries

    def package_of(self, imported: Import) -> Iterable[str]:
        return [imported.module.partition("::")[0]]
