"""Finds classes by package and file name."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from margent_daemon.sources.code.facts import STAR, Import
from margent_daemon.sources.code.language import Target, Tree, stem_of
from margent_daemon.sources.code.lexical.layout import PlainResolver, tests_named

MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")
_TEST = re.compile(r"(^|/)src/test/|(Tests?|[a-z]IT)\.java$")


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    named = tests_named(file, tree, ("{}Test.java", "{}Tests.java", "{}IT.java", "Test{}.java"))
    return [test for test in named if tree.namespaces_of(test) == tree.namespaces_of(file)]


def clues(file: str, _tree: Tree) -> Sequence[str]:
    return [stem_of(file), STAR]


class Packages(PlainResolver):
    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        package, name = imported.module, imported.name
        if name == STAR and (files := self._files(package)):
            return [Target(file, None) for file in files]
        if name == STAR:  # the members of a class
            package, _, name = package.rpartition(".")
        files = self._files(package)
        return [Target(file, name) for file in files if posixpath.basename(file) == f"{name}.java"]

    def _files(self, package: str) -> list[str]:
        return [file for file in self.tree.declaring(package) if file.endswith(".java")]

    def siblings(self, file: str) -> Sequence[str]:
        declared = self.tree.namespaces_of(file)
        files = self._files(declared[0]) if declared else self._unnamed_package(file)
        return [other for other in files if other != file]

    def _unnamed_package(self, file: str) -> list[str]:
        beside = self.tree.files_in(posixpath.dirname(file))
        return [f for f in beside if f.endswith(".java") and not self.tree.namespaces_of(f)]

    def packages(self) -> Iterable[str]:
        """Returns the packages that a build declares, since its artifact's name tells none."""
        if not any(self.tree.named(manifest) for manifest in MANIFESTS):
            return ()
        sources = (file for file in self.tree.named("*.java") if not is_test(file))
        return {package for file in sources for package in self.tree.namespaces_of(file)}

    def package_of(self, imported: Import) -> Iterable[str]:
        return [re.split(r"\.[A-Z]", imported.module)[0]]
