"""A checkout as resolvers see it, kept for as long as its shape stays the same."""

import collections
import fnmatch
from collections.abc import Iterator, Sequence

from margent_daemon.indexing.file_filters import LARGEST_BYTES
from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import build_records
from margent_daemon.sources.code.discovery import is_build_record, language_of
from margent_daemon.sources.code.language import Language, Resolver
from margent_daemon.sources.code.rows import Scanned
from margent_daemon.store.database import Db
from margent_daemon.text.decoder import text_of

_MOST_FILES_KEPT = 60_000  # in all the kept trees together
_SMALLEST_TREE = 2_000  # files that any tree counts as, so that their number is bounded too


class CheckoutTree:
    def __init__(self, db: Db, scanned: Scanned) -> None:
        self._root = scanned.root
        rows = db.execute(
            "SELECT path, namespaces FROM code_files LEFT JOIN code_parses ON n = parse"
            " WHERE checkout = ? AND code_files.digest IS NOT NULL ORDER BY path",
            (scanned.n,),
        )
        self._namespaces = {path: tuple(lines.split("\n")) if lines else () for path, lines in rows}
        self._folders = collections.defaultdict[str, list[str]](list)
        self._by_name = collections.defaultdict[str, list[str]](list)
        self._declaring = collections.defaultdict[str, list[str]](list)
        for file, namespaces in self._namespaces.items():
            folder, _, name = file.rpartition("/")
            self._folders[folder].append(file)
            self._by_name[name].append(file)
            for namespace in namespaces:
                self._declaring[namespace].append(file)
        others = db.execute(
            "SELECT path FROM code_files WHERE checkout = ? AND parse IS NULL"
            " ORDER BY length(path), path",
            (scanned.n,),
        )
        self._build_records = [file for (file,) in others if is_build_record(file)]
        self._named: dict[str, list[str]] = {}
        self._resolvers: dict[str, Resolver] = {}
        self.sources = [file for file in self._namespaces if language_of(file)]

    def has(self, file: str) -> bool:
        return file in self._namespaces

    def files_in(self, folder: str) -> Sequence[str]:
        return self._folders.get(folder, ())

    def named(self, name: str) -> Sequence[str]:
        if not set(name) & set("*?["):
            return self._by_name.get(name, ())
        if name not in self._named:
            names = fnmatch.filter(self._by_name, name)
            self._named[name] = sorted(file for one in names for file in self._by_name[one])
        return self._named[name]

    def manifest(self, file: str) -> str | None:
        if not self.has(file):
            return None
        try:
            with open(f"{self._root}/{file}", "rb") as opened:
                return text_of(opened.read(LARGEST_BYTES))
        except OSError:
            return None

    def build_records(self, name: str) -> Iterator[bytes]:
        files = (file for file in self._build_records if file.rpartition("/")[2] == name)
        return (build_records.read(self._root, file) for file in files)

    def declaring(self, namespace: str) -> Sequence[str]:
        return self._declaring.get(namespace, ())

    def namespaces_of(self, file: str) -> Sequence[str]:
        return self._namespaces.get(file, ())

    def resolver(self, language: Language) -> Resolver:
        if language.family not in self._resolvers:
            self._resolvers[language.family] = language.resolver(self)
        return self._resolvers[language.family]


class _Trees(Cache[CheckoutTree]):
    """The trees of the checkouts that were used last, by root."""


def tree_of(call: Call, db: Db, scanned: Scanned) -> CheckoutTree:
    def make() -> tuple[CheckoutTree, int]:
        tree = CheckoutTree(db, scanned)
        return tree, max(len(tree.sources), _SMALLEST_TREE)

    return call.core.state(_Trees, _MOST_FILES_KEPT).get(scanned.root, scanned.shape, make)
