"""The memories that apply to a file."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from margent_daemon.projects import git
from margent_daemon.projects.registry import Checkout
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.rule_files import origins as rule_files_origins
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.store.database import AMONG
from margent_daemon.text import globs
from margent_protocol.system import paths

_ANY_NAME = re.compile(r"[*/]+(?:\.(?:\w+|\*))?")  # `**`, `**/*` and `*.ts`


class File(NamedTuple):
    path: str  # real and absolute
    name: str  # from its project's root, or from the file system's if it has no project
    checkout: Checkout | None


class Match(NamedTuple):
    source: InstanceStore
    n: int
    pattern: str
    specificity: int
    revision: str
    is_binding: bool
    holds: bool
    forbids: bool
    origin: rule_files_origins.Origin | None
    is_catch_all: bool  # imported, with a glob that asks for an extension at most

    @property
    def rank(self) -> tuple[bool, bool, int, bool, int]:
        """The sort key: rules, then notes on the file, then catch-alls, the most specific first."""
        return self.is_catch_all, not self.is_binding, -self.specificity, bool(self.origin), -self.n

    def load(self) -> Stored:
        return Found(self.source.instance, MEMORIES.numbered(self.source.db, [self.n])[0])


def locate(call: Call, path: str) -> File:
    """Finds the checkout and the relative name of a real path. Raises Ignored."""
    checkout = call.checkout_of_file(path)
    return File(
        path, (checkout and checkout.relative(path)) or paths.slashed(path).lstrip("/"), checkout
    )


def in_outer_projects(call: Call, file: File) -> Iterator[File]:
    """Yields a file of a submodule or a nested clone as each project around it names it."""
    if not (inner := file.checkout):
        return
    outer, root = [call.checkout], inner.root
    while (parent := os.path.dirname(root)) != root and (around := git.find(parent, call.home)):
        with contextlib.suppress(Ignored):
            outer += filter(None, [call.checkout_of_file(root)])
        root = around.root
    for checkout in {each.root: each for each in outer}.values():
        is_around = checkout.project.id != inner.project.id and checkout.relative(inner.root)
        if is_around and (name := checkout.relative(file.path)):
            yield File(file.path, name, checkout)


def names_a_folder(match: Match) -> bool:
    """Whether a pattern asks for more of a path than the file's name."""
    return bool(match.pattern.rpartition("/")[0].strip("*/"))


def matching(call: Call, file: File) -> list[Match]:
    """Finds the memories that apply to a file, in order of rank."""
    found = {
        match.revision: match
        for source in (memory_stores(call, file.checkout) if file.checkout else call.stores())
        for match in _in_source(source, file)
    }
    return sorted(found.values(), key=lambda match: match.rank)


def _in_source(source: InstanceStore, file: File) -> Iterator[Match]:
    """Finds one store's matches for a file. A memory's most specific pattern comes last."""
    name = paths.folded(file.name.encode(errors="replace").decode())
    folders = ["", *(name[: at + 1] for at, character in enumerate(name) if character == "/")]
    project = file.checkout.project.id if file.checkout else None
    rows: list[Any] = source.db.execute(
        "SELECT exceptions, n, pattern, specificity, revision, is_binding, holds, forbids"
        f" FROM memory_paths WHERE folder {AMONG}"
        " AND instr(?, ending || '/') AND (project IS NULL OR project = ?) ORDER BY specificity",
        (json.dumps(folders), f"{name}/", project),
    ).fetchall()
    origins = rule_files_origins.origins(source.db, project) if rows and project else {}
    verdicts: dict[str, bool] = {}
    for exceptions, n, pattern, *traits in rows:
        if pattern not in verdicts:
            verdicts[pattern] = globs.pattern_matches(pattern, name)
        if verdicts[pattern] and (not exceptions or globs.matches(json.loads(exceptions), name)):
            is_catch_all = n in origins and bool(_ANY_NAME.fullmatch(pattern))
            yield Match._make((source, n, pattern, *traits, origins.get(n), is_catch_all))
