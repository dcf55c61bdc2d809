"""Finds Java's classes by package and file name, and Kotlin's names by what files declare."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from margent_daemon.sources.code.facts import STAR, Import
from margent_daemon.sources.code.language import Target, Tree, stem_of
from margent_daemon.sources.code.lexical.layout import PlainResolver, tests_named

MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")
# The marks of what a Kotlin file declares besides its package: a name, or its class for Java.
TOP_LEVEL, FACADE = "top-level ", "facade "

_SUFFIXES = (".java", ".kt")
_TEST = re.compile(r"(^|/)src/(test|\w+Test)/|(Tests?|[a-z]IT)\.(java|kt)$")
_CLASS = re.compile(r"(.*?)\.([A-Z][^.]*)(.*)")  # its package, its name, and what is nested
_TEST_NAMES = ("{}Test", "{}Tests", "{}IT", "Test{}", "{}Spec")


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def tests_for(file: str, tree: Tree) -> Sequence[str]:
    named = tests_named(file, tree, (name + suffix for name in _TEST_NAMES for suffix in _SUFFIXES))
    return [
        test for test in named if is_test(test) and _package(test, tree) == _package(file, tree)
    ]


def clues(file: str, _tree: Tree) -> Sequence[str] | None:
    return None if file.endswith(".kt") else [stem_of(file), STAR]


def _package(file: str, tree: Tree) -> str:
    return next((name for name in tree.namespaces_of(file) if " " not in name), "")


class Packages(PlainResolver):
    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        package, name = imported.module, imported.name
        if name == STAR and (files := self._files(package)):
            return [Target(file, None) for file in files]
        if name == STAR:  # the members of a class, which may be nested
            if not (outer := _CLASS.fullmatch(package)):
                return ()
            found = self.locate(importer, Import(outer[1], outer[2], imported.line))
            return [Target(file, top and top + outer[3]) for file, top in found]
        if name is None:
            return ()
        java = (f for f in self.tree.named(f"{name}.java") if _package(f, self.tree) == package)
        kotlin = self.tree.declaring(f"{TOP_LEVEL}{package}.{name}")
        targets = [Target(file, name) for file in (*java, *kotlin)]
        return targets or [Target(file, None) for file in self._facades(package, name)]

    def _facades(self, package: str, name: str) -> Sequence[str]:
        """The Kotlin files whose top-level declarations Java sees as this class."""
        stem = name.removesuffix("Kt")
        stems = dict.fromkeys((stem, stem[:1].lower() + stem[1:]) if stem != name else ())
        files = (file for one in stems for file in self.tree.named(f"{one}.kt"))
        by_default = [file for file in files if _package(file, self.tree) == package]
        return self.tree.declaring(f"{FACADE}{package}.{name}") or by_default

    def _files(self, package: str) -> list[str]:
        files = (file for file in self.tree.declaring(package) if file.endswith(_SUFFIXES))
        return [file for file in files if stem_of(file) != "package-info"]

    def siblings(self, file: str) -> Sequence[str]:
        package = _package(file, self.tree)
        files = self._files(package) if package else self._unnamed_package(file)
        return [other for other in files if other != file]

    def _unnamed_package(self, file: str) -> list[str]:
        beside = self.tree.files_in(posixpath.dirname(file))
        return [f for f in beside if f.endswith(_SUFFIXES) and not _package(f, self.tree)]

    def packages(self) -> Iterable[str]:
        """Returns the packages that a build declares, since its artifact's name tells none."""
        if not any(self.tree.named(manifest) for manifest in MANIFESTS):
            return ()
        sources = (file for suffix in _SUFFIXES for file in self.tree.named(f"*{suffix}"))
        return {_package(file, self.tree) for file in sources if not is_test(file)} - {""}

    def package_of(self, imported: Import) -> Iterable[str]:
        return [re.split(r"\.[A-Z]", imported.module)[0]]
