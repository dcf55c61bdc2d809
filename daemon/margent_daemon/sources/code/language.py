"""What a language offers. Each is a folder in `languages/` whose `__init__` has a `LANGUAGE`.

That `__init__` must be light: grammars load inside `parse`, which runs in a worker process.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from margent_daemon.sources.code.facts import Facts, Import, Route, Table


class Tree(Protocol):
    """All that a resolver sees of a checkout: its scanned files, by relative path."""

    def has(self, file: str) -> bool: ...

    def files_in(self, folder: str) -> Sequence[str]:
        """Lists the files directly in a folder. The root is ""."""

    def named(self, name: str) -> Sequence[str]:
        """The files, in any folder, whose name matches this pattern, in order."""

    def manifest(self, file: str) -> str | None:
        """The text of a file that configures imports."""

    def build_records(self, name: str) -> Iterable[bytes]:
        """The contents of the files of this name that a build has left, outermost first."""

    def declaring(self, namespace: str) -> Sequence[str]: ...

    def namespaces_of(self, file: str) -> Sequence[str]: ...


class Target(NamedTuple):
    file: str
    name: str | None  # None for the module itself


class Resolver(Protocol):
    """Locates a language's imports. It may cache, as it is made anew when files change."""

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        """Finds the files of an imported module. An importer in another project is None."""

    def submodule(self, file: str, name: str) -> Sequence[str]:
        """The files of the module that `name` reaches from this module, if it is one."""

    def siblings(self, file: str) -> Sequence[str]:
        """The files whose exports this one sees without an import."""

    def packages(self) -> Iterable[str]:
        """The names by which other projects import this one, from its manifests."""

    def package_of(self, imported: Import) -> Iterable[str]:
        """The names of the packages to which an import that was not located may belong."""


def stem_of(file: str) -> str:
    """Returns a file's name up to the first dot."""
    return file.rpartition("/")[2].partition(".")[0]


def _as_parsed(_file: str, facts: Facts) -> tuple[list[Route], list[Table]]:
    return facts.routes, facts.tables


@dataclass(frozen=True)
class Language:
    name: str
    family: str  # languages of one family import each other, and share a resolver
    suffixes: tuple[str, ...]
    manifests: tuple[str, ...]  # patterns for file names
    parse: Callable[[str, str], Facts]  # of (text, suffix)
    resolver: Callable[[Tree], Resolver]
    is_test: Callable[[str], bool]
    tests_for: Callable[[str, Tree], Sequence[str]]  # a source's tests, by convention
    # Completes routes and tables whose names depend on where the file lies.
    placed: Callable[[str, Facts], tuple[list[Route], list[Table]]] = _as_parsed
    # Whether a file's routes count, where that depends on which framework the project has.
    is_served: Callable[[str, Route, Tree], bool] = lambda *_: True
    # When a file of any language comes or goes: texts, one of which stands in every import that
    # may now lead elsewhere. None if any import may.
    clues: Callable[[str, Tree], Sequence[str] | None] = lambda *_: None
    build_records: tuple[str, ...] = ()  # names of files that configure imports, though ignored
    # The files whose fixtures this one may ask for without an import, nearest first.
    providers: Callable[[str, Tree], Sequence[str]] = lambda *_: ()
