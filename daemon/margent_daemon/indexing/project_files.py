"""A checkout's files, less those that are left out. Walking and reading apply the same rules.

No link is followed: what one leads to inside the project is found under its own name.
"""

import os
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from propcache.api import cached_property

from margent_daemon.indexing import file_filters, git_excludes, ignore_lists, skip_list
from margent_daemon.indexing.git_excludes import Excludes
from margent_daemon.indexing.ignore_lists import IgnoreList
from margent_daemon.projects import git, registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.projects.resolver import holds_unrelated_folders
from margent_daemon.runtime.call import Call
from margent_daemon.text.decoder import text_of
from margent_protocol.errors import InputError

# Where one of these comes, goes or changes, other files may be judged differently.
DECIDING_NAMES = frozenset({*ignore_lists.NAMES, ".git", "pyvenv.cfg"})


class Excluded(InputError):
    code = "excluded"

    def __init__(self, file: str, reason: str) -> None:
        super().__init__(f"{file} is left out: {reason}")
        self.reason = reason


class Oversized(Excluded):
    """A text file that is left out for its size alone."""


class _Folder(NamedTuple):
    """A folder's ignore lists by kind, so that a `!` in one kind cannot undo the other."""

    reason: str | None
    git_lists: tuple[IgnoreList, ...] = ()
    own_lists: tuple[IgnoreList, ...] = ()

    def against(self, path: str) -> str | None:
        return (
            self.reason
            or ignore_lists.against(self.own_lists, path)
            or ignore_lists.against(self.git_lists, path)
        )


class ProjectFiles:
    """A checkout's readable files, by relative path. It remembers lists, so use it once."""

    def __init__(
        self, call: Call, checkout: Checkout, *, limits_size: bool = True, is_walked: bool = True
    ) -> None:
        self._limits_size = limits_size
        self.root = checkout.root
        self.folders: list[str] = []  # that `walk` has entered
        self._skipped = skip_list.Skipped(call)
        self._ignored = registry.ignored(call.registry())
        self._judged: dict[str, _Folder] = {}
        self._call, self._checkout = call, checkout
        self.refusal: str | None = None  # why the whole checkout is left out
        if is_walked and holds_unrelated_folders(self.root, call.home):
            self.refusal = "it is a home folder, a file-system root or a shared temporary folder"
        elif self._skipped.covers(self.root) or self._skipped.covers_project(checkout):
            self.refusal = f"{skip_list.VARIABLE} names it"
        elif any(registry.is_within(self.root, folder) for folder in self._ignored):
            self.refusal = "`margent projects ignore` names it"

    @cached_property
    def excludes(self) -> Excludes:
        """Git's lists outside the checkout, as they were when first needed."""
        return git_excludes.of(self._call, self._checkout)

    def walk(
        self, is_wanted: Callable[[str], object] = bool, start: str = ""
    ) -> Iterator[tuple[str, os.stat_result]]:
        """The files with a wanted name, but for those that only `read` can tell are left out."""
        for file in self._candidates(is_wanted, start):
            if status := self.status(file):
                yield file, status

    def listed(self, is_wanted: Callable[[str], object] = bool) -> list[str]:
        """Lists files in order for a caller that will `read` each. Only folders are judged."""
        return sorted(self._candidates(is_wanted, ""))

    def status(self, file: str) -> os.stat_result | None:
        """Returns a file's status, or None if `walk` would not give it."""
        try:
            return self._status(file)
        except (Excluded, OSError):
            return None

    def read(self, file: str) -> bytes:
        """Returns a file's bytes. Raises Excluded."""
        try:
            self._status(file)
            with open(f"{self.root}/{file}", "rb") as opened:
                data = opened.read(file_filters.LARGEST_BYTES + 1)
        except OSError as error:
            raise Excluded(file, f"it cannot be read ({error.strerror})") from None
        if reason := file_filters.against_size(len(data)) or file_filters.against_content(
            file, data
        ):
            raise Excluded(file, reason)
        return data

    def read_even_generated(self, file: str) -> bytes:
        """Returns a file's bytes for a search of names. Raises Oversized or Excluded."""
        try:
            too_large = file_filters.against_size(self._status(file, is_lenient=True).st_size)
            with open(f"{self.root}/{file}", "rb", buffering=0) as opened:
                data = opened.read(file_filters.HEAD_BYTES) if too_large else opened.readall()
        except OSError as error:
            raise Excluded(file, f"it cannot be read ({error.strerror})") from None
        if file_filters.is_binary(data):
            raise Excluded(file, "it is binary")
        if too_large:
            raise Oversized(file, too_large)
        return data

    def text(self, file: str) -> str:
        """Returns a file's text, not yet redacted. Raises Excluded."""
        return text_of(self.read(file))

    def why_excluded(self, path: str) -> str | None:
        """Says why a file or a folder is left out, if it is."""
        whole = f"{self.root}/{path}"
        if os.path.isdir(whole) and not os.path.islink(whole):
            return self._folder(path).reason
        try:
            self.read(path)
        except Excluded as excluded:
            return excluded.reason
        return None

    def against_path(self, file: str, *, allows_generated: bool = False) -> str | None:
        """Why a file is left out for its name or its place. It need not exist, and is not read."""
        folder, _, name = file.rpartition("/")
        reason = _against_spelling(name) or file_filters.against_name(
            name, allows_generated=allows_generated
        )
        return reason or self._folder(folder).against(file) or file_filters.against_place(file)

    def _candidates(self, is_wanted: Callable[[str], object], start: str) -> Iterator[str]:
        waiting = [start]
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(f"{self.root}/{folder}") as listed:
                    entries = {entry.name: entry for entry in listed}
            except OSError:
                continue
            if self._enter(folder, entries.__contains__).reason:
                continue
            self.folders.append(folder)
            for name, entry in entries.items():
                file = f"{folder}/{name}" if folder else name
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(file)
                elif is_wanted(name):
                    yield file

    def _status(self, file: str, *, is_lenient: bool = False) -> os.stat_result:
        """Raises Excluded, but if lenient not for being generated or large."""
        if reason := self.against_path(file, allows_generated=is_lenient):
            raise Excluded(file, reason)
        status = os.lstat(f"{self.root}/{file}")
        if stat.S_ISLNK(status.st_mode):
            raise Excluded(file, "it is a symlink, and those are not followed")
        if not stat.S_ISREG(status.st_mode):
            raise Excluded(file, "it is not a regular file")
        if (
            self._limits_size
            and not is_lenient
            and (reason := file_filters.against_size(status.st_size))
        ):
            raise Excluded(file, reason)
        return status

    def _folder(self, folder: str) -> _Folder:
        if known := self._judged.get(folder):
            return known
        path = f"{self.root}/{folder}"
        if folder and os.path.islink(path):
            return _Folder(f"{folder} is a symlink, and those are not followed")
        return self._enter(folder, lambda name: os.path.lexists(f"{path}/{name}"))

    def _enter(self, folder: str, holds: Callable[[str], bool]) -> _Folder:
        path, prefix = f"{self.root}/{folder}", f"{folder}/" if folder else ""
        if folder:
            above = self._folder(folder.rpartition("/")[0])
            reason = above.against(prefix) or self._against_folder(folder, holds)
        else:
            shared = (one for at in self.excludes.lists for one in ignore_lists.read(at, at, ""))
            above = _Folder(None, tuple(shared))
            reason = self.refusal and f"{self.root} is not read, since {self.refusal}"

        def listed(name: str) -> tuple[IgnoreList, ...]:
            if reason or not holds(name):
                return ()
            return ignore_lists.read(f"{path}/{name}", prefix + name, prefix)

        judged = self._judged[folder] = _Folder(
            reason,
            above.git_lists + listed(ignore_lists.GIT),
            above.own_lists + listed(ignore_lists.MARGENT),
        )
        return judged

    def _against_folder(self, folder: str, holds: Callable[[str], bool]) -> str | None:
        path = f"{self.root}/{folder}"
        if holds(".git") and git.at(path):
            return f"{folder} is a repository or worktree of its own"
        if holds("pyvenv.cfg"):
            return f"{folder} is a generated folder: a virtual environment"
        if self._skipped.covers(path):
            return f"{skip_list.VARIABLE} names {folder}"
        if os.path.normpath(path) in self._ignored:
            return f"`margent projects ignore` names {folder}"
        return _against_spelling(folder.rpartition("/")[2]) or file_filters.against_folder(path)


def _against_spelling(name: str) -> str | None:
    if name in ("", ".."):
        return "it lies outside the project"
    return None if name.encode(errors="replace").decode() == name else "its name is not UTF-8"
