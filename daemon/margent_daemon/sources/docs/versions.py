"""Which documents are outdated, going by the folders that they lie in."""

import re
from collections import defaultdict
from collections.abc import Iterator

from margent_daemon.store import bulk
from margent_daemon.store.database import Db

_OUTDATED = 0.7  # what a score keeps, for each folder that says so
_ARCHIVE = re.compile(
    r"[_.]?(?:docs?[-_])?(versioned|archived?|archives|attic|deprecated|legacy|obsolete|old|outdated"
    r"|superseded)(?:[-_](?:docs?|versions))?"
).fullmatch
_VERSION = re.compile(r"(?:v|version-|(?=\d+\.))(\d{1,4}(?:\.\d{1,4}){0,3})(?:\.x)?").fullmatch
_CURRENT = ("current", "latest", "stable")
_ASKED = re.compile(r"\d+(?:\.\d+)*|[a-z]+")


def weights(db: Db, question: str) -> dict[int, float]:
    """Returns a factor below 1 for each outdated file, unless the question names its folder."""
    files = defaultdict(list)
    for n, project, path in bulk.select(db, "n, project, path", "docs_files"):
        files[project, *path.lower().split("/")[:-1]].append(n)
    children = defaultdict(set)
    for folder in files:
        for depth in range(1, len(folder)):
            children[folder[:depth]].add(folder[depth])
    asked = set(_ASKED.findall(question.lower()))
    outdated = {
        (*parent, name) for parent, names in children.items() for name in _outdated(names, asked)
    }
    return {
        n: _OUTDATED**marks
        for folder, numbers in files.items()
        if (marks := sum(folder[: depth + 1] in outdated for depth in range(len(folder))))
        for n in numbers
    }


def _outdated(siblings: set[str], asked: set[str]) -> Iterator[str]:
    """Yields the archives among folders, and each version but the one asked for or the newest."""
    versions = {name: found[1] for name in siblings if (found := _VERSION(name))}
    wanted = asked.intersection(versions.values())
    if versions and not wanted and siblings.isdisjoint(_CURRENT):
        wanted = {max(versions.values(), key=lambda version: [*map(int, version.split("."))])}
    yield from (name for name, version in versions.items() if version not in wanted)
    names_version = any(word[0].isdigit() for word in asked)
    for name in siblings:
        archive = _ARCHIVE(name)
        if archive and not (names_version if archive[1] == "versioned" else archive[1] in asked):
            yield name
