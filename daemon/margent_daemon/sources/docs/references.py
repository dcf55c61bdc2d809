"""Where references lead. Nothing is stored, so a link is as current as both its ends."""

import functools
import glob
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from margent_daemon.sources.docs import sphinx
from margent_daemon.sources.docs.model import Reference, Target, slug_of
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.store.database import Db

_INDEX_PAGES = ("index", "readme")
_MADE_BY_SPHINX = ("genindex", "modindex", "search")
_MADE_BY_VIEWERS = re.compile(r"|top|l\d+(-l\d+)?|page=\d+")  # browsers, GitHub, PDF readers


class Resolved(NamedTuple):
    source: Node
    reference: Reference
    target: Node | None  # None also for a file that exists and is no document
    is_broken: bool


def references(db: Db, among: Sequence[Node]) -> Iterator[Resolved]:
    """Resolves each reference, within its own project."""
    by_number = {node.n: node for node in among if node.file}
    sites = defaultdict[str | None, _Site](_Site)
    for node in by_number.values():
        if not node.trail:
            sites[node.project].add_document(node)
    for n, anchor in db.execute("SELECT node, anchor FROM docs_anchors"):
        if n in by_number:
            sites[by_number[n].project].add_anchor(by_number[n], anchor)
    rows = db.execute(
        "SELECT r.node, r.kind, r.target, r.line, f.root FROM docs_references r"
        " JOIN docs_nodes d ON d.n = r.node JOIN docs_files f ON f.n = d.file"
        " ORDER BY f.path, r.line"
    )
    for n, kind, target, line, root in list(rows):
        if source := by_number.get(n):
            reference = Reference(Target(kind), target, line)
            found, exists = sites[source.project].follow(source.file or "", reference, root)
            yield Resolved(source, reference, found, not exists)


class _Site:
    """One project's documents, by everything that a reference may call them."""

    def __init__(self) -> None:
        self._files: dict[str, Node] = {}
        self._pages: dict[str, Node] = {}
        self._names: dict[str, Node] = {}
        self._anchors: dict[tuple[str | None, str], Node] = {}  # None for "in any file"
        self._labels_in = functools.cache(sphinx.labels_in)

    def add_document(self, node: Node) -> None:
        self._files[node.file or ""] = node
        page = posixpath.splitext(node.file or "")[0].casefold()
        folder, name = posixpath.split(page)
        self._pages[page] = self._names[name] = node
        if name in _INDEX_PAGES:
            self._pages.setdefault(folder or ".", node)

    def add_anchor(self, node: Node, anchor: str) -> None:
        for file in (node.file, None):
            self._anchors.setdefault((file, anchor.casefold()), node)

    def follow(self, file: str, reference: Reference, root: str) -> tuple[Node | None, bool]:
        """The node that it leads to, and whether it leads anywhere."""
        if reference.kind is Target.LABEL:
            return self._labelled(file, reference.target.casefold(), root)
        path, _, anchor = reference.target.partition("#")
        paths = _meanings(file, path) if path else [file]
        document = next(filter(None, map(self._document, paths)), None)
        if reference.kind is Target.PAGE:
            document = document or self._names.get(path.casefold())
        if document is None:
            return None, ":" in path or any(_exists(f"{root}/{each}") for each in paths)
        found = self._anchors.get((document.file, anchor.casefold())) if anchor else None
        found = found or (document if _MADE_BY_VIEWERS.fullmatch(anchor.casefold()) else None)
        return found, bool(found)

    def _labelled(self, file: str, label: str, root: str) -> tuple[Node | None, bool]:
        labels = self._labels_in(root, posixpath.dirname(file))
        for anchor in (label, slug_of(label)) if labels.include_headings else (label,):
            if found := self._anchors.get((file, anchor)) or self._anchors.get((None, anchor)):
                return found, True
        # As "python:tut-venv" does, a label may name its project.
        return None, labels.may_be_borrowed or ":" in label or label in _MADE_BY_SPHINX

    def _document(self, path: str) -> Node | None:
        return self._files.get(path) or self._pages.get(path.casefold().removesuffix(".html"))


def _meanings(file: str, path: str) -> list[str]:
    """Lists the paths that a target may mean, since any folder above may be the root."""
    parts = file.split("/")[:-1]
    depths = range(len(parts) + 1) if path.startswith("/") else [len(parts)]
    return [posixpath.normpath("/".join([*parts[:depth], path.lstrip("/")])) for depth in depths]


def _exists(path: str) -> bool:
    """Whether a file exists. Sphinx writes "figure.*" for a picture in any format."""
    if path.endswith(".*"):
        return bool(glob.glob(f"{glob.escape(path[:-1])}*"))
    return os.path.exists(path)
