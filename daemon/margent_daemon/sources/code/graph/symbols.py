"""What resolution reads, and what it answers with."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from margent_daemon.sources.code.facts import Facts, Import


class Symbol(NamedTuple):
    codebase: "Codebase"
    file: str
    name: str | None  # a definition's qualified name, or None for the module itself


class Codebase(Protocol):
    """One scanned checkout. Within a question, one object stands for it."""

    def __hash__(self) -> int: ...

    def facts(self, file: str) -> Facts: ...

    def family(self, file: str) -> str: ...

    def locate(self, file: str, imported: Import) -> Sequence[Symbol]:
        """Finds the modules that an import names, here or in another project."""

    def submodule(self, file: str, name: str) -> Sequence[str]: ...

    def siblings(self, file: str) -> Sequence[str]: ...

    def providers(self, file: str) -> Sequence[str]: ...

    def is_test(self, file: str) -> bool: ...

    def defining(self, name: str) -> Iterable[str]:
        """At least the files with a definition whose last part is this name."""

    def mentioning(self, name: str) -> Iterable[str]:
        """At least the files that have this name in an import, an export or a use."""

    def importers(self, file: str) -> Iterable[str]: ...

    def importers_elsewhere(self) -> Iterable[Symbol]:
        """The modules of other projects that import one of this project's packages."""


def last_part(name: str) -> str:
    return name.rpartition(".")[2]
