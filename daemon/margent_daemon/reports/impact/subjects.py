"""What is changing: a file, a symbol, or all that a diff touches."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.projects import git
from margent_daemon.sources.code.queries import names
from margent_daemon.sources.code.queries.projects import Scanned
from margent_protocol.errors import InputError

_GIT_SECONDS = 20.0
_MOST_FILES_READ = 200  # beyond these, a diff names files but not their symbols
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative")


class Subject(NamedTuple):
    scanned: Scanned
    file: str
    symbols: tuple[str, ...] = ()
    is_whole: bool = True  # else only its symbols change
    is_deleted: bool = False


def changed_in(scanned: Scanned, base: str | None) -> list[Subject]:
    """Lists the staged, unstaged and new files. A renamed one is deleted and new."""
    root = scanned.view.checkout.root
    new = _git(root, "ls-files", "-z", "--others", "--exclude-standard")
    if new is None:
        raise InputError(f"--diff needs a git repository, and {scanned.name} is not one")
    start = _start(root, base)
    diff = (*_filters_off(root), *_DIFF, "--ignore-submodules=dirty")
    listing = (*diff, "-z", "--name-only", start, "--") if start else ("ls-files", "-z")
    if (tracked := _git(root, *listing)) is None:
        raise InputError("git could not list the changes")
    subjects = []
    for at, file in enumerate(sorted({*tracked.split("\0"), *new.split("\0")} - {""})):
        if not os.path.lexists(os.path.join(root, file)):
            subjects.append(Subject(scanned, file, is_deleted=True))
        elif not scanned.view.on_disk.why_excluded(file):
            is_read = at < _MOST_FILES_READ
            touched = _touched(scanned, file, (*diff, "-U0", start)) if start and is_read else ()
            subjects.append(Subject(scanned, file, tuple(dict.fromkeys(touched))))
    return subjects


def _start(root: str, base: str | None) -> str | None:
    """The commit to compare with. None before the first."""
    if base is None:
        return (_git(root, "rev-parse", "--verify", "-q", "HEAD") or "").strip() or None
    if found := _git(root, "merge-base", "--end-of-options", base, "HEAD"):
        return found.strip()
    raise InputError(f"{base} is no branch or commit that shares history with HEAD")


def _filters_off(root: str) -> list[str]:
    """Options that keep a diff from starting the filters that the repository configures."""
    listed = (_git(root, "config", "-z", "--list", "--show-scope", "--name-only") or "").split("\0")
    names = {
        key.rpartition(".")[0]
        for scope, key in zip(listed[::2], listed[1::2], strict=False)
        if scope in ("local", "worktree") and key.startswith("filter.")
    }
    if not listed[0] or any("=" in name or "\ufffd" in name for name in names):
        raise InputError("git cannot list the changes without starting the repository's filters")
    keys = ("clean", "process", "required")
    return [word for name in names for key in keys for word in ("-c", f"{name}.{key}=")]


def _touched(scanned: Scanned, file: str, diff: tuple[str, ...]) -> Iterator[str]:
    facts = scanned.facts(file)
    if not facts.definitions:
        return
    patch = _git(scanned.view.checkout.root, *diff, "--", f":(literal){file}") or ""
    edges = {line for one in facts.definitions for line in (one.first_line, one.last_line + 1)}
    for first, count in _HUNK.findall(patch):
        lines = range(int(first), int(first) + max(int(count or 1), 1))
        for line in (line for line in lines if line == lines[0] or line in edges):
            if name := names.name_around(facts, line):
                yield name


def _git(root: str, *arguments: str) -> str | None:
    return git.run(root, *arguments, seconds=_GIT_SECONDS)
