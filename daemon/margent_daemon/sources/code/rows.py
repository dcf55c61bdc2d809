"""Scanned checkouts and their parses: finding, adding, copying and erasing rows."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from margent_daemon.projects.registry import Checkout
from margent_daemon.sources.code import parser
from margent_daemon.sources.code.parser import Parse
from margent_daemon.store.database import AMONG, Db

_CHECKOUT_TABLES = ("code_files", "code_edges", "code_packages")


class Scanned(NamedTuple):
    n: int
    root: str
    project: str
    shape: int
    is_linked: bool


def checkouts(db: Db, condition: str = "1", *values: Any) -> list[Scanned]:
    rows = db.execute(f"SELECT * FROM code_checkouts WHERE {condition} ORDER BY n", values)
    return [Scanned(*row) for row in rows]


def find(db: Db | None, checkout: Checkout) -> Scanned | None:
    place = (checkout.root, checkout.project.id)
    return next(iter(checkouts(db, "root = ? AND project = ?", *place)), None) if db else None


def add(db: Db, root: str, project: str) -> int:
    """Registers a checkout in place of whatever lay in its folder before."""
    for earlier in checkouts(db, "root = ?", root):
        drop(db, earlier)
    db.execute("INSERT INTO code_checkouts VALUES (NULL, ?, ?, random(), 0)", (root, project))
    return db.last_insert_rowid()


def drop(db: Db, scanned: Scanned) -> None:
    for table in _CHECKOUT_TABLES:
        db.execute(f"DELETE FROM {table} WHERE checkout = ?", (scanned.n,))
    db.execute("DELETE FROM code_checkouts WHERE n = ?", (scanned.n,))
    drop_unused_parses(db)


def parse_with(db: Db, digest: bytes) -> int | None:
    n: int | None = db.execute("SELECT n FROM code_parses WHERE digest = ?", (digest,)).get
    return n


def add_parse(db: Db, digest: bytes, parse: Parse) -> int:
    db.execute("INSERT INTO code_parses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (digest, *parse[:-1]))
    n = db.last_insert_rowid()
    db.execute("INSERT INTO code_names (rowid, keys) VALUES (?, ?)", (n, parse.keys))
    return n


def drop_unused_parses(db: Db, among: Iterable[int] | None = None) -> None:
    narrowed = "" if among is None else f"n {AMONG} AND"
    unused = db.execute(
        f"DELETE FROM code_parses WHERE {narrowed}"
        " NOT EXISTS (SELECT 1 FROM code_files WHERE parse = n) RETURNING n",
        () if among is None else (json.dumps(list(among)),),
    ).fetchall()
    db.executemany("DELETE FROM code_names WHERE rowid = ?", unused)


def erase_project(db: Db, project: str) -> None:
    for scanned in checkouts(db, "project = ?", project):
        drop(db, scanned)


def copy_project(source: Db, target: Db, project: str) -> None:
    """Copies a project's scans without their edges, which their next use links again."""
    for scanned in checkouts(source, "project = ?", project):
        n = add(target, scanned.root, project)
        for path, stamp, digest, placed, facts in source.execute(
            "SELECT path, stamp, code_files.digest, placed, facts FROM code_files"
            " LEFT JOIN code_parses ON n = parse WHERE checkout = ?",
            (scanned.n,),
        ):
            parse = facts and (
                parse_with(target, digest)
                or add_parse(target, digest, parser.encoded(parser.decode_facts(facts)))
            )
            row = (n, path, stamp, digest, parse, placed)
            target.execute("INSERT INTO code_files VALUES (?, ?, ?, ?, ?, ?)", row)
