"""Brings a checkout's rows into line with its files. A first scan and a single edit take one path.

A checkout is marked as not linked in the transaction that first changes it, so an update that is
cut short is finished by the next.
"""

import contextlib
import json
import os
import time
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from margent_daemon.indexing import workers
from margent_daemon.indexing.project_files import Excluded, ProjectFiles
from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import linker, parser, rows
from margent_daemon.sources.code.discovery import is_build_record, is_manifest, language_of
from margent_daemon.sources.code.parser import Parse
from margent_daemon.sources.code.rows import Scanned
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.decoder import text_of
from margent_protocol.errors import CancelledError

_BATCH_FILES = 40
_BATCH_BYTES = 200_000
_OWN_BYTES = 100_000  # so little is parsed here sooner than a worker starts
# A file changed this lately may change again and keep its times, so its stamp proves nothing.
_TICK_NS, _COARSE_TICK_NS = 20 * 10**6, 2 * 10**9

Found = Mapping[str, tuple[str, int]]  # each file's stamp and size


class _Read(NamedTuple):
    file: str
    stamp: str
    digest: bytes | None
    is_new: bool  # it was sent to be parsed


def stamp_and_size(status: os.stat_result) -> tuple[str, int]:
    changed = status.st_ctime_ns
    if 0 <= time.time_ns() - changed < (_TICK_NS if changed % 10**9 else _COARSE_TICK_NS):
        return "", status.st_size
    marks = (parser.EDITION, changed, status.st_mtime_ns, status.st_ino, status.st_size)
    return " ".join(map(str, marks)), status.st_size


class Update:
    def __init__(self, call: Call, instance: str, scanned: Scanned, files: ProjectFiles) -> None:
        self._call = call
        self._instance = instance
        self._scanned = scanned
        self._files = files
        self._edited: list[str] = []
        self._came_or_went: list[str] = []
        self._replaced: list[int] = []  # parses
        self._is_reshaped = False
        self.parsed = 0
        self.is_whole = True  # unless a parse that it counted on went away meanwhile

    def run(self, found: Found, among: Collection[str] | None) -> None:
        """Stores `found`: what exists of the whole checkout, or among these files."""
        narrowed = "" if among is None else f"AND path {AMONG}"
        values = (self._scanned.n,) if among is None else (self._scanned.n, json.dumps([*among]))
        query = f"SELECT path, stamp FROM code_files WHERE checkout = ? {narrowed}"
        stamps: dict[str, str] = dict(self._reader().execute(query, values))
        gone = [file for file in stamps if file not in found]
        for start in paced(self._call, range(0, len(gone), _BATCH_FILES)):
            db = self._writer()
            for file in gone[start : start + _BATCH_FILES]:
                self._file(db, file, None)
        changed = {
            file: mark for file, mark in found.items() if not mark[0] or mark[0] != stamps.get(file)
        }
        # Long files first, so that no worker is left with one at the end.
        self._take_in(dict(sorted(changed.items(), key=lambda row: row[1][1] < _OWN_BYTES)))
        only = self._to_link()
        if only is None or only or self._came_or_went:
            scanned = self._still_there(self._reader())
            linker.link(self._call, self._instance, scanned, only)
            db = self._writer()
            rows.drop_unused_parses(db, self._replaced if self._scanned.is_linked else None)
            db.execute("UPDATE code_checkouts SET is_linked = 1 WHERE n = ?", (scanned.n,))
        self._call.commit()

    def _to_link(self) -> list[str] | None:
        """Returns the files whose imports must be resolved again, or None for all."""
        if self._is_reshaped or not self._scanned.is_linked:
            return None
        if not self._came_or_went:
            return self._edited
        db = self._reader()
        affected = linker.affected(self._call, db, self._still_there(db), self._came_or_went)
        return None if affected is None else sorted({*self._edited, *affected})

    def _take_in(self, changed: Found) -> None:
        batches: list[list[_Read]] = []  # read, and waiting for their parses
        sources = self._sources(changed, batches)
        results: Generator[list[Parse], None, None]
        if sum(size for _, size in changed.values()) <= _OWN_BYTES:
            results = (parser.parse_all(batch) for batch in sources)
        else:
            results = workers.mapped(parser.parse_in_worker, sources, _singly)
        done = 0
        with contextlib.closing(results):
            for parses in paced(self._call, results):
                batch, db = batches.pop(0), self._writer()
                self.parsed += len(parses)
                for read in batch:
                    self._store(db, read, parses.pop(0) if read.is_new else None)
                self._call.progress("Scanning", done := done + len(batch), len(changed))

    def _sources(
        self, changed: Found, batches: list[list[_Read]]
    ) -> Iterator[list[tuple[str, str]]]:
        batch: list[_Read] = []
        sources: list[tuple[str, str]] = []
        size = 0
        for count, (file, (stamp, _)) in enumerate(changed.items(), 1):
            try:
                data = self._files.read(file)
            except Excluded:
                batch.append(_Read(file, stamp, None, is_new=False))
            else:
                digest = parser.digest_of(file, data)
                is_new = bool(language_of(file)) and not rows.parse_with(self._reader(), digest)
                batch.append(_Read(file, stamp, digest, is_new))
                if is_new:
                    sources.append((file, text_of(data)))  # here, as the decoder is slow to load
                    size += len(data)
            if len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES or count == len(changed):
                batches.append(batch)
                yield sources
                batch, sources, size = [], [], 0

    def _store(self, db: Db, read: _Read, parse: Parse | None) -> None:
        n = placed = None
        if read.digest and (language := language_of(read.file)):
            n = rows.parse_with(db, read.digest)
            if not (n := n or (parse and rows.add_parse(db, read.digest, parse)) or None):
                self.is_whole = False
                return
            query = "SELECT facts FROM code_parses WHERE n = ?"
            facts = parse.facts if parse else db.execute(query, (n,)).get
            both = language.placed(read.file, parser.decode_facts(facts))
            placed = msgspec.msgpack.encode(both) if any(both) else None
        self._file(db, read.file, (read.stamp, read.digest, n, placed))

    def _file(self, db: Db, file: str, row: tuple[object, ...] | None) -> None:
        """Replaces or deletes a file's row, and notes what that means for the edges."""
        key = (self._scanned.n, file)
        before = _content(db, key)
        if row:
            db.execute("REPLACE INTO code_files VALUES (?, ?, ?, ?, ?, ?)", (*key, *row))
        else:
            db.execute("DELETE FROM code_files WHERE checkout = ? AND path = ?", key)
        is_configuration = is_manifest(file) or is_build_record(file)
        if (after := _content(db, key)) == before and not is_build_record(file):
            return
        if before and before.parse:
            self._replaced.append(before.parse)
        if not after:
            db.execute("DELETE FROM code_edges WHERE checkout = ? AND importer = ?", key)
        if before and after and before.namespaces == after.namespaces and not is_configuration:
            self._edited.append(file)
            db.execute("UPDATE code_checkouts SET is_linked = 0 WHERE n = ?", key[:1])
            return
        if (before and after) or is_configuration:
            self._is_reshaped = True
        else:
            self._came_or_went.append(file)
        db.execute("UPDATE code_checkouts SET is_linked = 0, shape = random() WHERE n = ?", key[:1])

    def _reader(self) -> Db:
        db = self._call.read(self._instance)
        if db is None:
            raise CancelledError("the store was deleted during the scan")
        return db

    def _writer(self) -> Db:
        db = self._call.write(self._instance, durable=False)
        self._still_there(db)
        return db

    def _still_there(self, db: Db) -> Scanned:
        for scanned in rows.checkouts(db, "n = ?", self._scanned.n):
            return scanned
        raise CancelledError("the project was forgotten or moved during its scan")


class _Content(NamedTuple):
    digest: bytes
    parse: int | None
    namespaces: str | None


def _content(db: Db, key: tuple[int, str]) -> _Content | None:
    row = db.execute(
        "SELECT code_files.digest, parse, namespaces FROM code_files"
        " LEFT JOIN code_parses ON n = parse"
        " WHERE checkout = ? AND path = ? AND code_files.digest IS NOT NULL",
        key,
    ).get
    return _Content(*row) if row else None


def _singly(sources: Sequence[tuple[str, str]]) -> list[Parse]:
    """Parses files one by one after their batch killed a worker, losing only the cause."""
    alone = ([source] for source in sources)
    results = workers.mapped(parser.parse_all, alone, lambda _: [parser.unparsed()])
    return [parse for (parse,) in results]
