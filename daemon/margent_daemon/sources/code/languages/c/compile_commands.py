"""Reads from a `compile_commands.json` which of the checkout's folders each source searches."""

import functools
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from margent_daemon.sources.code.language import Tree

_ARGUMENT = re.compile(r"""(?:[^\s"']++|"[^"]*+"|'[^']*+')++""")
_FLAG = re.compile(r"(-iquote|[-/]I|-isystem|-idirafter|[-/]external:I|--include-directory=?)(.*)")
_RANKS = {"-iquote": 0, "-isystem": 2, "-external:I": 2, "/external:I": 2, "-idirafter": 3}


class _Command(msgspec.Struct, gc=False):
    directory: str
    file: str
    command: str = ""
    arguments: list[str] = []


class SearchPath(NamedTuple):
    quoted: tuple[str, ...]  # the folders for `#include "x"`, in order
    angled: tuple[str, ...]


def search_paths(database: bytes, tree: Tree) -> dict[str, SearchPath]:
    """The search path of each compiled source. A damaged database has none."""
    try:
        commands = msgspec.json.decode(database, type=list[_Command])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}
    files = [_absolute(command.directory, command.file) for command in commands]
    if (root := _root(files, tree)) is None:
        return {}

    @functools.cache
    def search_path(directory: str, flags: tuple[tuple[int, str], ...]) -> SearchPath:
        paths = ((rank, f"{_absolute(directory, folder)}/") for rank, folder in flags)
        inside = [(rank, path[len(root) : -1]) for rank, path in paths if path.startswith(root)]
        inside.sort(key=lambda one: one[0])
        return SearchPath(tuple(f for _, f in inside), tuple(f for rank, f in inside if rank))

    found: dict[str, SearchPath] = {}
    for file, command in zip(files, commands, strict=True):
        if file.startswith(root) and (source := file[len(root) :]) not in found:
            found[source] = search_path(command.directory, tuple(_folders(command)))
    return found


def _absolute(directory: str, path: str) -> str:
    directory, path = directory.replace("\\", "/"), path.replace("\\", "/")
    return posixpath.normpath(path if path[1:2] == ":" else posixpath.join(directory, path))


def _root(files: Iterable[str], tree: Tree) -> str | None:
    """Where the checkout lay for the build, which may have run in a container or before a move."""
    votes = Counter(
        f"/{file}"[1 : -len(source)]
        for file in files
        for source in tree.named(posixpath.basename(file))
        if f"/{file}".endswith(f"/{source}")
    )
    return max(votes, key=lambda root: (votes[root], -len(root)), default=None)


def _folders(command: _Command) -> Iterator[tuple[int, str]]:
    """The folders that a command's flags name, each with the rank at which it is searched."""
    arguments = iter(command.arguments or _ARGUMENT.findall(command.command))
    for argument in arguments:
        if flag := _FLAG.match(argument.lstrip("\"'")):
            folder = flag[2] or next(arguments, "")
            yield _RANKS.get(flag[1], 1), folder.replace('"', "").strip("'")
