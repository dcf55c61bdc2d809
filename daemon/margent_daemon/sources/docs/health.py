"""What is wrong with the documents: broken references, orphans, duplicates, missing files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.docs import followed, nodes, refresh
from margent_daemon.sources.docs import references as docs_references
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.sources.docs.references import Resolved
from margent_daemon.store.database import Db
from margent_daemon.text.layout import listing, one_line
from margent_daemon.text.words import key_of
from margent_protocol.operations import docs as ops

_SHORTEST_DUPLICATE = 40  # characters: "None." may well be said twice
# People and tools open these by their name or place, so nothing need link to them.
_FOUND_BY_NAME = re.compile(
    r"(^|/)(\.|(readme|agents|claude|gemini|skill|changelog|changes|contributing|code_of_conduct"
    r"|licen[cs]e)(\.[^/]*)?$)|^(security|notice|authors)\.[^/]*$",
    re.IGNORECASE,
)


def health(op: ops.DocsHealth, call: Call) -> Reply[ops.Health]:
    project = call.narrowed_to(op.project)
    missing = [path for _, db in call.stores() for path in _missing(db, project)]
    refresh.refresh(call)  # only now, since it forgets the files that are gone
    found = ops.Health([], [], [], missing)
    for _, db in call.stores():
        among = nodes.of_project(db, project)
        references = list(docs_references.references(db, among))
        found.broken_references += [
            ops.Broken(source.file or "", reference.line, reference.target)
            for source, reference, _, is_broken in references
            if is_broken
        ]
        found.orphans += _orphans(db, among, references)
        found.duplicates += _duplicates(db, among)
    text = _report(found, op.limit)
    return Reply(found, text or "No problems found.", int(bool(text)))


def _missing(db: Db, project: str | None) -> list[str]:
    """Lists the stored files, and the paths named to `index-docs`, that are gone."""
    stored = db.execute("SELECT project, root, path FROM docs_files")
    named = [(one.project, one.root, path) for one in followed.every(db) for path in one.paths]
    return sorted(
        {
            path or root
            for owner, root, path in [*stored, *named]
            if project in (None, owner) and not os.path.exists(f"{root}/{path}")
        }
    )


def _orphans(db: Db, among: Sequence[Node], references: Sequence[Resolved]) -> list[ops.End]:
    """Documents with no reference to or from another, and added nodes whose parent is gone."""
    joined = {
        (end.project, end.file)
        for source, _, target, _ in references
        if target and target.file != source.file
        for end in (source, target)
    }
    documents = [node for node in among if not node.trail]
    sizes, ids = Counter(node.project for node in documents), {node.id for node in among}
    alone = [d for d in documents if sizes[d.project] > 1 and (d.project, d.file) not in joined]
    alone = [document for document in alone if not _stands_alone(db, document)]
    adrift = [node for node in among if node.parent and node.parent not in ids]
    return [node.end for node in alone + adrift]


def _stands_alone(db: Db, document: Node) -> bool:
    """Whether a document is unlinked on purpose, as Sphinx is told by `:orphan:`."""
    is_marked = ":orphan:" in nodes.text_of(db, document).split("\n")
    return is_marked or bool(_FOUND_BY_NAME.search(document.file or ""))


def _duplicates(db: Db, among: Sequence[Node]) -> list[list[ops.End]]:
    alike = defaultdict(list)
    for node in among:
        if len(text := key_of(nodes.text_of(db, node))) >= _SHORTEST_DUPLICATE:
            alike[text].append(node.end)
    return [ends for ends in alike.values() if len(ends) > 1]


def _report(found: ops.Health, limit: int) -> str:
    def label(end: ops.End) -> str:
        return nodes.label(end.file, end.line, end.trail[-1:])

    parts = {
        "Broken references": [f"{b.file}:{b.line} -> {b.target}" for b in found.broken_references],
        "Orphans": [label(end) for end in found.orphans],
        "Duplicates": [" = ".join(map(label, ends)) for ends in found.duplicates],
        "Missing files": found.missing_files,
    }
    return "\n".join(
        f"{title} ({len(lines):,}):\n"
        + listing([f"  {one_line(line)}" for line in lines[:limit]], len(lines), "")
        for title, lines in parts.items()
        if lines
    )
