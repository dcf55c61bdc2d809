"""A checkout's commits, less merges and bulk changes. Where git cannot tell, there are none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.projects import git
from margent_daemon.projects.git import Repository

_BULK_FILES = 30  # a commit of more is a reformatting, a move or an import
_SECONDS = 3.0  # after which what git has said so far must do
_LINE_COMMITS = 12
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv")
_CHANGES = (*_PLAIN, "--name-status", "-z", "-l200")
_STATUS = re.compile(r"\n?([A-Z]\d*)")


class Entry(NamedTuple):
    id: str
    date: str
    subject: str  # not yet redacted
    files: tuple[str, ...]  # whose content changed; none if it is a merge or a bulk change
    renames: dict[str, str]  # from each new name to the old


def head(repository: Repository) -> str:
    """The commit that is checked out, or "" if there is none."""
    return (git.run(repository.root, "rev-parse", "-q", "--verify", "HEAD") or "").strip()


def latest(repository: Repository, start: str, count: int) -> list[Entry]:
    """Lists commits from `start` backwards, newest first."""
    return _log(repository, "--no-merges", f"-{count}", start)


def of_lines(repository: Repository, file: str, spans: Sequence[tuple[int, int]]) -> list[Entry]:
    """Lists the last commits to change these lines of a file as it is at HEAD."""
    ranges = (f"-L{first},{last}:{file}" for first, last in spans)
    words = ("log", *_PLAIN, "--no-patch", "--format=%H", f"-{_LINE_COMMITS}", *ranges, "HEAD")
    ids = re.findall(r"(?m)^([0-9a-f]{40,})\n", git.run_for(_SECONDS, repository.root, *words))
    found = _log(repository, "--no-walk=unsorted", *ids) if ids else []
    return [commit for commit in found if commit.files]


def staged_renames(repository: Repository) -> dict[str, str]:
    """Maps each file that was moved since HEAD to the name that it has there."""
    words = ("diff-index", "--cached", *_CHANGES, _renaming(repository), "HEAD", "--")
    staged = parsed("\0  \0" + git.run_for(_SECONDS, repository.root, *words))
    return staged[0].renames


def parsed(log: str) -> list[Entry]:
    """Reads a log in the form that `_log` asks for. It may be cut off anywhere."""
    fields = iter(log.split("\0")[:-1])
    commits: list[tuple[str, list[tuple[str, str, str]]]] = []
    for field in fields:
        if commits and (status := _STATUS.fullmatch(field)):
            old = next(fields, "")
            new = next(fields, "") if status[1].startswith("R") else old
            commits[-1][1].extend([(status[1], old, new)] if new else [])
        elif field.count(" ") >= 2:
            commits.append((field, []))
    return [*_commits(commits)]


def _commits(listed: Sequence[tuple[str, Sequence[tuple[str, str, str]]]]) -> Iterator[Entry]:
    for header, changes in listed:
        id_, date, subject = header.split(" ", 2)
        files = tuple(new for status, _, new in changes if status != "R100")
        renames = {new: old for _, old, new in changes if new != old}
        yield Entry(id_, date, subject, files if len(changes) <= _BULK_FILES else (), renames)


def _log(repository: Repository, *revisions: str) -> list[Entry]:
    # The oldest commit of a shallow clone only seems to add every file.
    first = f"log.showRoot={not git.is_shallow(repository)}"
    form = ("--format=%H %as %s", "--encoding=UTF-8", *_CHANGES, _renaming(repository))
    words = ("-c", first, "log", *form, *revisions, "--")
    return parsed(git.run_for(_SECONDS, repository.root, *words))


def _renaming(repository: Repository) -> str:
    """A partial clone lacks the old contents by which an edited file is recognised."""
    return "-M100%" if git.config_mentions(repository, "promisor") else "-M"
