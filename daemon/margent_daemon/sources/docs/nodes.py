"""Reading nodes back, and finding the one that somebody means."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.sources.docs.writer import Given
from margent_daemon.store.database import Db
from margent_daemon.text.layout import one_line
from margent_daemon.text.words import key_of
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations.docs import End, Passage


class Node(NamedTuple):
    n: int
    id: str
    project: str | None
    parent: str | None
    file: str | None  # None for an added node
    line: int
    updated: str
    trail: list[str]
    given: Given

    @property
    def title(self) -> str:
        return self.trail[-1] if self.trail else (self.file or "").rpartition("/")[2]

    @property
    def end(self) -> End:
        return End(self.id, self.file, self.line, self.trail)


def select(db: Db, condition: str = "1", *values: Any) -> list[Node]:
    """Reads nodes in order. `condition` is SQL over the node `d` and its file `f`."""
    rows = db.execute(
        "SELECT d.n, d.id, d.project, d.parent, f.path, d.line,"
        " coalesce(f.indexed, (SELECT updated FROM records WHERE id = d.id)), d.trail, d.given"
        f" FROM docs_nodes d LEFT JOIN docs_files f ON f.n = d.file WHERE {condition} ORDER BY d.n",
        values,
    )
    return [
        Node._make([*row, json.loads(trail), Given(*json.loads(given))])
        for *row, trail, given in rows
    ]


def of_project(db: Db, project: str | None) -> list[Node]:
    """Reads a project's nodes, or every project's for None."""
    return select(db, "?1 IS NULL OR d.project = ?1", project)


def text_of(db: Db, node: Node) -> str:
    rows = db.execute("SELECT text FROM docs_chunks WHERE node = ? ORDER BY n", (node.n,))
    return "\n\n".join(text for (text,) in rows)


def opening_of(db: Db, node: Node) -> str:
    """Returns a node's own text or, if it has none, the first that stands below it."""
    if text := text_of(db, node):
        return text
    below = select(db, "d.n > ? AND d.parent = ?", node.n, node.id)
    return next(filter(None, (opening_of(db, child) for child in below)), "")


def passage(call: Call, source: InstanceStore, node: Node, line: int, text: str) -> Passage:
    place = call.project_name(node.project), source.instance
    return Passage(
        node.id, node.file, line, node.trail, text, *place, node.updated, project_id=node.project
    )


def named(call: Call, typed: str, project: str | None = None) -> tuple[InstanceStore, Node]:
    """Finds a node by its file, by an added node's title, or by the start of its id."""
    path = call.checkout.relative(call.path(typed))
    found = (
        matching(call, "d.trail = '[]' AND f.path IN (?, ?)", path, typed)
        or [each for each in matching(call, "d.file IS NULL") if _is_called(each[1], typed)]
        or matching(call, "d.id >= ?1 AND d.id < ?1 || '~' AND ?1 != ''", typed)
    )
    found = [each for each in found if project in (None, each[1].project)]
    if not found:
        raise NotFoundError(f"there is no node {typed!r}. `margent docs tree` lists them.")
    own = [each for each in found if each[1].project == call.checkout.project.id]
    if len(own or found) > 1:
        some = ", ".join(node.id for _, node in (own or found)[:5])
        raise InputError(f"{typed!r} could be several nodes, such as {some}")
    return (own or found)[0]


def matching(call: Call, condition: str, *values: Any) -> list[tuple[InstanceStore, Node]]:
    return [(s, node) for s in call.stores() for node in select(s.db, condition, *values)]


def label(file: str | None, line: int, trail: Sequence[str]) -> str:
    return one_line(f"{f'{file}:{line}' if file else '(added)'} {' > '.join(trail)}")


def _is_called(node: Node, typed: str) -> bool:
    return key_of(node.title) == key_of(typed)
