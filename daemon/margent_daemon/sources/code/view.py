"""Reading one scanned checkout. Get a view from `checkouts`."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from propcache.api import cached_property

from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import parser
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import Facts, Import, Route, Table
from margent_daemon.sources.code.language import Resolver
from margent_daemon.sources.code.name_index import Catalogue
from margent_daemon.sources.code.parser import decode_facts
from margent_daemon.sources.code.rows import Scanned
from margent_daemon.sources.code.tree import CheckoutTree, tree_of
from margent_daemon.store.database import AMONG, Db

_decode_placed = msgspec.msgpack.Decoder(tuple[list[Route], list[Table]]).decode
_CATALOGUES_KEPT = 8
_FACTS_BYTES_KEPT = 3_000_000  # as stored; decoded, they take about seven times as much


class _Catalogues(Cache[Catalogue]):
    """The names that the checkouts define, by root."""


class _DecodedFacts(Cache[Facts]):
    """Files' facts by digest, since decoding is most of what a question costs. Never change one."""


class View:
    """One scanned checkout, for one request. Files are relative to its root, and in order."""

    def __init__(
        self, call: Call, instance: str, checkout: Checkout, scanned: Scanned, is_scanning: bool
    ) -> None:
        self.instance = instance
        self.checkout = checkout
        self.is_scanning = is_scanning
        self._call = call
        self._scanned = scanned
        self._facts: dict[str, Facts] = {}

    @property
    def notice(self) -> str | None:
        """The sentence that an answer must add while the scan is running."""
        name = self.checkout.project.name
        running = f"The scan of {name} is still running, so this may be incomplete."
        return running if self.is_scanning else None

    @cached_property
    def tree(self) -> CheckoutTree:
        return tree_of(self._call, self._db, self._scanned)

    @property
    def files(self) -> Sequence[str]:
        """The files in a known language."""
        return self.tree.sources

    @cached_property
    def on_disk(self) -> ProjectFiles:
        """The checkout's files, for reading bodies and searching text."""
        return ProjectFiles(self._call, self.checkout)

    def resolver(self, file: str) -> Resolver:
        """Returns the resolver for a file's language. The file may be another project's."""
        language = language_of(file)
        assert language, file
        return self.tree.resolver(language)

    def facts(self, file: str) -> Facts:
        """Returns a file's facts, which are empty if it was not parsed."""
        if file not in self._facts:
            found = self._parses("code_parses.digest", "path = ?", file)
            self._facts[file] = self._decoded(file, found[0][1]) if found else Facts()
        return self._facts[file]

    def written_imports(self, file: str) -> list[Import]:
        """Returns a file's imports, which are much less to decode than its facts."""
        found = self._parses("imports", "path = ?", file)
        return parser.decode_imports(found[0][1]) if found else []

    def defining(self, name: str) -> list[str]:
        """The files that may define it. Only a qualified name's last part is looked at."""
        return self._with_key(parser.key_of(parser.DEFINED, name.rpartition(".")[2]))

    def mentioning(self, name: str) -> list[str]:
        """The files that may have this unqualified name in a use, import, export or base."""
        return self._with_key(parser.key_of(parser.MENTIONED, name))

    def defined_names(self, containing: str = "") -> list[tuple[str, str]]:
        """(file, qualified name) wherever the name holds this text, in any case."""
        part = containing.lower()
        rows = self._parses("defined", "instr(lower(defined), ?)", part if part.isascii() else "")
        names = ((file, name) for file, lines in rows for name in lines.split("\n"))
        return [(file, name) for file, name in names if name and part in name.lower()]

    def unparsed(self) -> list[str]:
        """The files of which a part may be missing, for a syntax error or a parser's fault."""
        return [file for file, _ in self._parses("1", "has_errors != ?", "0")]

    def catalogue(self) -> Catalogue:
        query = (
            "SELECT group_concat(path || hex(digest)) FROM code_files WHERE checkout = ? AND parse"
        )
        version = hash(self._db.execute(query, (self._scanned.n,)).get)

        def make() -> tuple[Catalogue, int]:
            return Catalogue(self._parses("defined", "defined != ?", "")), 1

        kept = self._call.core.state(_Catalogues, _CATALOGUES_KEPT)
        return kept.get(self.checkout.root, version, make)

    def digest(self) -> str:
        """Changes with any scanned file's name, content or imports."""
        query = "SELECT path, digest FROM code_files WHERE checkout = ? ORDER BY path"
        rows = self._db.execute(query, (self._scanned.n,)).fetchall()
        return hashlib.sha256(msgspec.msgpack.encode((rows, self.edges()))).hexdigest()

    def _decoded(self, file: str, digest: bytes) -> Facts:
        def make() -> tuple[Facts, int]:
            stored = self._parses("facts", "path = ?", file)[0][1]
            return decode_facts(stored), len(stored)

        return self._call.core.state(_DecodedFacts, _FACTS_BYTES_KEPT).get(digest, None, make)

    def imports(self, file: str) -> list[str]:
        return self._edges("target", "is_package = 0 AND importer = ?", file)

    def importers(self, file: str) -> list[str]:
        return self._edges("importer", "is_package = 0 AND target = ?", file)

    def edges(self) -> list[tuple[str, str]]:
        """Every (importer, imported)."""
        query = "SELECT importer, target FROM code_edges WHERE checkout = ? AND is_package = 0"
        return sorted(self._db.execute(query, (self._scanned.n,)))

    def packages(self) -> list[str]:
        """Lists the packages that the checkout provides, each as `family:name`."""
        query = "SELECT package FROM code_packages WHERE checkout = ?"
        return [package for (package,) in self._db.execute(query, (self._scanned.n,))]

    def package_importers(self, packages: Iterable[str]) -> list[str]:
        among = f"is_package = 1 AND target {AMONG}"
        return self._edges("importer", among, json.dumps(list(packages)))

    def routes(self) -> list[tuple[str, Route]]:
        return [(file, route) for file, (routes, _) in self._placed() for route in routes]

    def tables(self) -> list[tuple[str, Table]]:
        return [(file, table) for file, (_, tables) in self._placed() for table in tables]

    @property
    def _db(self) -> Db:
        db = self._call.read(self.instance)
        assert db
        return db

    def _parses(self, column: str, condition: str, value: str) -> list[tuple[str, Any]]:
        query = (
            f"SELECT path, {column} FROM code_files JOIN code_parses ON n = parse"
            f" WHERE checkout = ? AND {condition} ORDER BY path"
        )
        return list(self._db.execute(query, (self._scanned.n, value)))

    def _with_key(self, key: str) -> list[str]:
        query = (
            "SELECT path FROM code_names CROSS JOIN code_files INDEXED BY code_files_by_parse"
            " ON parse = code_names.rowid WHERE code_names MATCH ? AND checkout = ?"
        )
        return sorted(file for (file,) in self._db.execute(query, (key, self._scanned.n)))

    def _edges(self, column: str, condition: str, value: str) -> list[str]:
        index = "INDEXED BY code_edges_by_target" if column == "importer" else ""
        query = f"SELECT {column} FROM code_edges {index} WHERE checkout = ? AND {condition}"
        return sorted({found for (found,) in self._db.execute(query, (self._scanned.n, value))})

    def _placed(self) -> list[tuple[str, tuple[list[Route], list[Table]]]]:
        query = (
            "SELECT path, placed FROM code_files WHERE checkout = ? AND placed IS NOT NULL"
            " ORDER BY path"
        )
        rows = self._db.execute(query, (self._scanned.n,))
        return [(file, _decode_placed(placed)) for file, placed in rows]
