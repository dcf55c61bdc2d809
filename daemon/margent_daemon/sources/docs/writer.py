"""Writing documents and nodes. Each function works inside its caller's transaction."""

import base64
import hashlib
import json
import posixpath
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.projects.registry import Project
from margent_daemon.sources.docs.model import Document, Section
from margent_daemon.sources.docs.vectors import VECTORS
from margent_daemon.store.database import Db
from margent_daemon.text.words import stems_of

_ID_LENGTH = 12
_OF_A_NODE = ("docs_chunks", "docs_anchors", "docs_references", "docs_tags")


class Origin(NamedTuple):
    project: Project
    root: str  # of the checkout
    path: str  # relative to it, with `/`
    stamp: str  # anything that changes when the file does
    indexed: str  # now


class Position(NamedTuple):
    """Where a node stands in the tree."""

    id: str
    project: str | None
    file: int | None
    parent: str | None


class Given(NamedTuple):
    """What an author said that a node is about."""

    tags: Sequence[str] = ()
    triggers: Sequence[str] = ()


def replace(db: Db, origin: Origin, document: Document) -> None:
    """Stores a document in place of its earlier version, and queues its vectors."""
    project, path = origin.project, origin.path
    remove(db, project.id, path)
    db.execute(
        "INSERT INTO docs_files (project, root, path, stamp, indexed, title)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (project.id, *origin[1:], document.title),
    )
    file = db.last_insert_rowid()
    sections = list(document.sections)
    if not sections or sections[0].trail:
        sections.insert(0, Section((), 1))
    name = name_of(path, document.title)
    first = next((section for section in sections if section.chunks), sections[0])
    seen = Counter[tuple[str, ...]]()
    latest: dict[tuple[str, ...], str] = {}
    for section in sections:
        trail = tuple(section.trail)
        id_ = _node_id(project, path, trail, seen[trail])
        above = (trail[:depth] for depth in reversed(range(len(trail))))
        parent = next((latest[outer] for outer in above if outer in latest), None)
        given = Given(document.tags if section is first else ())
        add_node(db, Position(id_, project.id, file, parent), section, given, name)
        seen[trail] += 1
        latest[trail] = id_


def remove(db: Db, project: str, path: str) -> bool:
    """Removes a document, and returns whether there was one."""
    query = "DELETE FROM docs_files WHERE project = ? AND path = ? RETURNING n"
    if (file := db.execute(query, (project, path)).get) is None:
        return False
    for (node,) in list(db.execute("SELECT n FROM docs_nodes WHERE file = ?", (file,))):
        remove_node(db, node)
    return True


def name_of(path: str, title: str) -> str:
    """The words by which all of a document is found."""
    return f"{posixpath.splitext(path)[0]} {title}"


def stamps(db: Db, project: str) -> dict[str, str]:
    """Returns the stamps of a project's stored files, by path."""
    return dict(db.execute("SELECT path, stamp FROM docs_files WHERE project = ?", (project,)))


def writes(db: Db) -> int:
    """Returns a counter that rises with each change to a document or a node."""
    count: int = db.execute("SELECT writes FROM docs_state").get
    return count


def add_node(db: Db, place: Position, section: Section, given: Given, document: str = "") -> None:
    db.execute(
        "INSERT INTO docs_nodes (id, project, file, parent, trail, line, given)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        (*place, json.dumps(section.trail), section.line, json.dumps(given)),
    )
    node = db.last_insert_rowid()
    about = words_about(section.trail, given, document)
    for line, text in section.chunks:
        db.execute("INSERT INTO docs_chunks VALUES (NULL, ?, ?, ?)", (node, line, text))
        chunk = db.last_insert_rowid()
        add_words(db, chunk, about, text)
        VECTORS.queue(db, chunk)
    db.executemany("REPLACE INTO docs_anchors VALUES (?, ?)", [(node, a) for a in section.anchors])
    db.executemany(
        "REPLACE INTO docs_references VALUES (?, ?, ?, ?)",
        [(node, line, str(kind), target) for kind, target, line in section.references],
    )
    db.execute("UPDATE docs_state SET writes = writes + 1")


def words_about(trail: Sequence[str], given: Given, document: str) -> list[str]:
    """What all the chunks of a node are found by."""
    heading = trail[-1] if trail else document
    context = " ".join([document, *trail[:-1]])
    return [_indexed(text) for text in (heading, context, " ".join([*given[0], *given[1]]))]


def add_words(db: Db, chunk: int, about: Sequence[str], text: str) -> None:
    db.execute(
        "INSERT INTO docs_words (rowid, heading, context, given, body) VALUES (?, ?, ?, ?, ?)",
        (chunk, *about, _indexed(text)),
    )


def remove_node(db: Db, node: int) -> None:
    for (chunk,) in list(db.execute("SELECT n FROM docs_chunks WHERE node = ?", (node,))):
        db.execute("DELETE FROM docs_words WHERE rowid = ?", (chunk,))
        VECTORS.drop(db, chunk)
    for table in _OF_A_NODE:
        db.execute(f"DELETE FROM {table} WHERE node = ?", (node,))
    db.execute("DELETE FROM docs_nodes WHERE n = ?", (node,))
    db.execute("UPDATE docs_state SET writes = writes + 1")


def erase_project(db: Db, project: str) -> None:
    for path in stamps(db, project):
        remove(db, project, path)


def _node_id(project: Project, path: str, trail: Sequence[str], repeat: int) -> str:
    """Returns a node's id, which unlike a project's is the same on every machine."""
    key = [project.root_commit or project.name, path, trail, repeat]
    digest = hashlib.sha256(json.dumps(key).encode()).digest()
    return base64.b32hexencode(digest).decode().lower()[:_ID_LENGTH]


def _indexed(text: str) -> str:
    return " ".join(stems_of(text))
