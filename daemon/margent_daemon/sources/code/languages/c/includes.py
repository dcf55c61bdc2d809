"""Finds the file that an `#include` means: as the compiler was told to, or else by its name."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from glob import escape

from margent_daemon.sources.code.facts import Import
from margent_daemon.sources.code.language import Target, Tree
from margent_daemon.sources.code.languages.c.compile_commands import SearchPath, search_paths
from margent_daemon.sources.code.lexical.layout import PlainResolver

DATABASE = "compile_commands.json"

_PUBLIC = ("include", "inc")
# A project's file of such a name is seldom what `<name>` means.
_SYSTEM = re.compile(
    r"(assert|complex|ctype|dirent|dlfcn|elf|endian|err|errno|error|fcntl|features|float|fnmatch"
    r"|getopt|glob|inttypes|io|limits|link|locale|malloc|math|memory|netdb|paths|poll|process"
    r"|pthread|regex|sched|search|semaphore|setjmp|signal|std[a-z]+|strings?|syslog|termios"
    r"|threads|time|unistd|utime|wchar|windows|(sys|linux|asm|net|netinet|arpa)/.*)\.h"
)


class Includes(PlainResolver):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._compiled: dict[str, SearchPath] = {}
        for database in tree.build_records(DATABASE):
            self._compiled = search_paths(database, tree) | self._compiled
        paths = dict.fromkeys(self._compiled.values())
        self._searched = {folder for path in paths for folder in path.quoted}

    def locate(self, importer: str | None, imported: Import) -> Sequence[Target]:
        if importer is None:
            return ()
        is_angled = imported.module.startswith("<")
        written = imported.module.strip("<>").replace("\\", "/")
        folders = [] if is_angled else [posixpath.dirname(importer)]
        if path := self._compiled.get(importer):
            folders += path.angled if is_angled else path.quoted
        files = self._within(folders, written)[:1]
        if not files and path is None:
            files = self._by_name(importer, written, is_angled)
        return [Target(file, None) for file in files]

    def _within(self, folders: Iterable[str], written: str) -> list[str]:
        files = (posixpath.normpath(posixpath.join(folder, written)) for folder in folders)
        return list(filter(self.tree.has, files))

    def _by_name(self, importer: str, written: str, is_angled: bool) -> list[str]:
        """The nearest files whose paths end as written, where no command says how to search."""
        ending = "/" + re.sub(r"^(\.\./)+", "", posixpath.normpath(written))
        named = self.tree.named(escape(posixpath.basename(ending)))
        folders = {
            file: f"/{file}".removesuffix(ending)[1:]
            for file in named
            if f"/{file}".endswith(ending) and file != importer
        }

        def rank(file: str) -> tuple[bool, int, bool, bool]:
            folder = folders[file]
            shared = posixpath.commonpath([importer, file])
            is_above = f"/{importer}".startswith(f"/{folder}/".replace("//", "/"))
            is_public = posixpath.basename(folder) in _PUBLIC
            return folder in self._searched, len(shared), is_above, is_public

        ranks = {file: rank(file) for file in folders}
        if is_angled and _SYSTEM.fullmatch(written):
            ranks = {file: one for file, one in ranks.items() if one[0] or one[-1]}
        best = max(ranks.values(), default=None)
        return [file for file, one in ranks.items() if one == best]


def clues(file: str, _tree: Tree) -> Sequence[str]:
    return [posixpath.basename(file)]
