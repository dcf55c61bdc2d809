"""Finds types by namespace. A file declares its namespaces, its types and its global usings."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from margent_daemon.sources.code.facts import STAR, Import
from margent_daemon.sources.code.language import Target, Tree
from margent_daemon.sources.code.lexical.layout import (
    PlainResolver,
    manifests,
    nearest,
    prefixes,
    tests_named,
)

GLOBAL_NAMESPACE = "global::"
# The marks of what a file declares besides namespaces.
TYPE, GLOBAL_USING = "type ", "global using "

_TEST = re.compile(r"Tests?\.cs$|(^|[/.])(\w*Tests?|tests?)/")
_USING = re.compile(r'<Using\s+Include="([\w.]+)"')
_OWN_NAME = re.compile(r"<(?:RootNamespace|AssemblyName|PackageId)>\s*([\w.]+)\s*<")


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    return tests_named(file, tree, ("{}Tests.cs", "{}Test.cs"))


class Namespaces(PlainResolver):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._projects = manifests(tree, "*.csproj")
        self._folders = {posixpath.dirname(file) for file in self._projects}
        self._usings: defaultdict[str | None, list[str]] = defaultdict(list)
        for file, text in self._projects.items():
            self._usings[posixpath.dirname(file)] += _USING.findall(text)

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        """Finds a name in each namespace around the importer, from the inside out."""
        written = imported.module if imported.name == STAR else f"{imported.module}.{imported.name}"
        for outer in (*(self._around(importer) if importer else ()), ""):
            name = f"{outer}.{written}".replace("..", ".").strip(".")
            if files := self.tree.declaring(TYPE + name):
                return [Target(file, name.rpartition(".")[2]) for file in files]
            if imported.name == STAR and (files := self._files(name)):
                return [Target(file, None) for file in files]
        return ()

    def siblings(self, file: str) -> Sequence[str]:
        project = nearest(file, self._folders)
        global_usings = [
            declared.removeprefix(GLOBAL_USING)
            for other in self.tree.declaring(GLOBAL_USING)
            if nearest(other, self._folders) == project
            for declared in self.tree.namespaces_of(other)
            if declared.startswith(GLOBAL_USING)
        ]
        seen = (*self._around(file), GLOBAL_NAMESPACE, *global_usings, *self._usings[project])
        files = (other for namespace in seen for other in self._files(namespace) if other != file)
        return list(dict.fromkeys(files))

    def _around(self, file: str) -> list[str]:
        declared = (name for name in self.tree.namespaces_of(file) if " " not in name)
        return [outer for namespace in declared for outer in prefixes(namespace, ".")]

    def _files(self, namespace: str) -> list[str]:
        return [file for file in self.tree.declaring(namespace) if file.endswith(".cs")]

    def packages(self) -> Iterable[str]:
        for file, text in self._projects.items():
            yield from (PurePosixPath(file).stem, *_OWN_NAME.findall(text))

    def package_of(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, ".")
