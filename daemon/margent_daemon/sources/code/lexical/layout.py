"""What the resolvers share: where manifests lie, and how tests are named."""

import posixpath
from collections.abc import Container, Iterable, Sequence
from glob import escape
from pathlib import PurePosixPath

from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Target, Tree


class PlainResolver:
    """The resolver of a language without modules. Others override what they have."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        return ()

    def submodule(self, file: str, name: str) -> Sequence[str]:
        return ()

    def siblings(self, file: str) -> Sequence[str]:
        return ()

    def packages(self) -> Iterable[str]:
        return ()

    def package_of(self, imported: Import) -> Iterable[str]:
        return ()


def manifests(tree: Tree, pattern: str) -> dict[str, str]:
    return {file: tree.manifest(file) or "" for file in tree.named(pattern)}


def nearest(file: str, folders: Container[str]) -> str | None:
    """The innermost of these folders that holds the file."""
    while file:
        file = posixpath.dirname(file)
        if file in folders:
            return file
    return None


def prefixes(name: str, separator: str) -> list[str]:
    """Lists a dotted name's prefixes, longest first, starting with the whole name."""
    parts = name.split(separator)
    return [separator.join(parts[:count]) for count in range(len(parts), 0, -1)]


def tests_named(file: str, tree: Tree, patterns: Iterable[str]) -> list[str]:
    """The files anywhere whose names fit a pattern, with this file's stem in place of `{}`."""
    stem = escape(PurePosixPath(file).stem)
    return [test for pattern in patterns for test in tree.named(pattern.format(stem))]
