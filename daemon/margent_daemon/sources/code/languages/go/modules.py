"""Finds packages by the module paths in every go.mod of the checkout."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Target, Tree
from margent_daemon.sources.code.lexical.layout import PlainResolver, manifests, prefixes

PACKAGE = "go "  # a file declares this, and then its package's name

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)


def is_test(file: str) -> bool:
    return file.endswith("_test.go")


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    test = file.removesuffix(".go") + "_test.go"
    return [test] if tree.has(test) else []


def clues(file: str, tree: Tree) -> Sequence[str] | None:
    """Returns what an import of a file ends in: its folder, unless that is a module's own."""
    folder = posixpath.dirname(file)
    return None if tree.has(posixpath.join(folder, "go.mod")) else [posixpath.basename(folder)]


class Modules(PlainResolver):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._folders = {
            found[1]: posixpath.dirname(file)
            for file, text in manifests(tree, "go.mod").items()
            if (found := _MODULE.search(text))
        }

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        module = next((p for p in prefixes(imported.module, "/") if p in self._folders), None)
        if module is None:
            return ()
        folder = (self._folders[module] + imported.module.removeprefix(module)).lstrip("/")
        is_own_test = importer is not None and posixpath.dirname(importer) == folder
        files = [f for f in self._sources(folder) if not is_test(f)]
        if is_own_test:  # it also sees what the package's inner tests export
            files += (file for file in self._sources(folder) if self._is_inner_test(file))
        # A `package main` beside a library is a generator, which the build leaves out.
        library = [f for f in files if f"{PACKAGE}main" not in self.tree.namespaces_of(f)]
        return [Target(file, None) for file in library or files]

    def _is_inner_test(self, file: str) -> bool:
        return is_test(file) and not "".join(self.tree.namespaces_of(file)).endswith("_test")

    def siblings(self, file: str) -> Sequence[str]:
        package = self.tree.namespaces_of(file)
        return [
            other
            for other in self._sources(posixpath.dirname(file))
            if other != file
            and (is_test(file) or not is_test(other))
            and self.tree.namespaces_of(other) == package
        ]

    def _sources(self, folder: str) -> list[str]:
        return [file for file in self.tree.files_in(folder) if file.endswith(".go")]

    def packages(self) -> Iterable[str]:
        return self._folders

    def package_of(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, "/")
