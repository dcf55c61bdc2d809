"""What git says of a checkout, asked in a hurry and without starting any configured program."""

import functools
import os
import time

from margent_daemon.projects import git


class Unknown(Exception):
    """Git failed or took too long."""


class GitState:
    """Answers until a deadline on the monotonic clock. Each method raises Unknown."""

    def __init__(self, folder: str, deadline: float) -> None:
        self.folder = folder
        self.deadline = deadline

    def ask(self, *words: str) -> str:
        seconds = self.deadline - time.monotonic()
        safely = ("-c", f"core.hooksPath={os.devnull}", "-c", "protocol.allow=never")
        said = git.run(self.folder, *safely, *words, seconds=seconds) if seconds > 0 else None
        if said is None:
            raise Unknown
        return said

    @functools.cached_property
    def config(self) -> dict[str, str]:
        entries = self.ask("config", "--list", "-z").split("\0")
        return dict(entry.partition("\n")[::2] for entry in entries)

    @functools.cached_property
    def refs(self) -> dict[str, str]:
        """Each ref, with the ref that it points to if it is symbolic."""
        listed = self.ask("for-each-ref", "--format=%(refname) %(symref)").splitlines()
        return dict(line.partition(" ")[::2] for line in listed)

    def is_tracked(self, names: list[str]) -> bool:
        """Whether each name covers files, and `git status` would see any change to them."""
        listed = self.ask("ls-files", "-z", "-v", "--stage", "--error-unmatch", "--", *names)
        # Not a submodule, a conflict, or a file that git was told to overlook.
        return all(entry.startswith(("H 100", "H 120")) for entry in listed.split("\0")[:-1])

    def changes(self, names: list[str]) -> list[str]:
        """Lists what is changed, untracked or ignored, as `git status --porcelain` does."""
        filters = {key.rpartition(".")[0] for key in self.config if key.startswith("filter.")}
        if any("=" in name or "\ufffd" in name for name in filters):
            raise Unknown  # it could not be switched off
        keys = ("clean", "smudge", "process", "required")
        off = [word for name in filters for key in keys for word in ("-c", f"{name}.{key}=")]
        options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
        others = ("--untracked-files=normal", "--ignored=matching")
        return self.ask(*off, "status", *options, *others, "--", *names).split("\0")[:-1]

    def is_kept(self, commits: list[str], *keepers: str) -> bool:
        """Whether other revisions hold all the history of these commits."""
        return not self.ask("rev-list", "--max-count=1", *commits, "--not", *keepers, "--")
