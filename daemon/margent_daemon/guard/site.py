"""Where a tool call happens, as far as the disk tells without a store."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from margent_daemon.projects import git
from margent_daemon.runtime.settings import SettingsFile
from margent_protocol.errors import InputError
from margent_protocol.system import paths


class Tree(NamedTuple):
    """A checkout, or a plain project folder."""

    root: str
    project: str  # the same for all checkouts of one project
    is_repository: bool

    def relative(self, path: str) -> str | None:
        return paths.below(path, self.root)


class Site:
    """What the guard needs to know of a caller's surroundings. It opens no store."""

    def __init__(self, folder: str, variables: Mapping[str, str], settings: SettingsFile) -> None:
        self.folder = folder
        self.variables = variables
        self.settings = settings

    @functools.cached_property
    def home(self) -> str:
        return paths.real(self.variables.get("HOME") or Path.home())

    @functools.cached_property
    def tree(self) -> Tree:
        """The checkout that the caller works in."""
        here = self.path(".")
        return self._repository_of(here) or Tree(here, here, is_repository=False)

    def path(self, typed: str) -> str:
        """The real path of what the caller typed."""
        if "\0" in typed:
            raise InputError("a path cannot hold a NUL character")
        whole = self.home + typed[1:] if typed.startswith("~/") else paths.from_shell(typed)
        return paths.real(os.path.join(self.folder, whole))

    def tree_of(self, path: str) -> Tree | None:
        """Finds the checkout that holds a file, given its real path."""
        own = self.tree if self.tree.relative(path) else None
        return self._repository_of(os.path.dirname(path)) or own

    def dependents(self, path: str) -> int:
        """How many files are known to import a file, given its real path."""
        return 0

    def is_plain_memory(self, typed_id: str) -> bool:
        """Whether an id is known to name a memory that sets no limit."""
        return False

    def _repository_of(self, folder: str) -> Tree | None:
        found = git.find(folder, self.home)
        return Tree(found.root, found.common, is_repository=True) if found else None
