"""Cross-links: explicit references, and tags that nodes of different documents share."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.docs import nodes, references
from margent_daemon.sources.docs.nodes import Node
from margent_daemon.sources.docs.tags import refresh, stored
from margent_daemon.store.database import Db
from margent_daemon.text.layout import counted, listing, one_line
from margent_daemon.text.words import phrase_of
from margent_protocol.operations import docs as ops

_FEWEST_SHARED = 2  # or one that an author gave
_MOST_HOLDERS = 30  # a tag on more nodes says little about any two of them


def links(op: ops.DocsLinks, call: Call) -> Reply[ops.Links]:
    refresh(call)
    found = _every(call, call.narrowed_to(op.project))
    if op.node is not None:
        node = nodes.named(call, op.node)[1]
        found = [link for link in found if _is_at(link.source, node) or _is_at(link.target, node)]
    shown = found[: op.limit]
    text = listing([_line(link) for link in shown], len(found), "No links.")
    return Reply(ops.Links(len(found), shown), text)


def rebuild(op: ops.DocsRebuildLinks, call: Call) -> Reply[ops.Rebuilt]:
    refresh(call, even_if_current=True)
    count = sum(db.execute("SELECT count(*) FROM docs_nodes").get for _, db in call.stores())
    found = _every(call, None)
    shared = sum(bool(link.tags) for link in found)
    result = ops.Rebuilt(count, len(found) - shared, shared)
    return Reply(
        result,
        f"Tagged {counted(count, 'node')}: {counted(result.references, 'reference')}"
        f" and {counted(shared, 'link')} by shared tags.",
    )


def _every(call: Call, project: str | None) -> list[ops.Link]:
    explicit, shared = [], list[ops.Link]()
    for _, db in call.stores():
        among = nodes.of_project(db, project)
        for source, reference, target, _ in references.references(db, among):
            if target and target != source:
                start = source._replace(line=reference.line).end
                explicit.append(ops.Link("reference", start, target.end))
        shared += _by_tags(db, among)
    return explicit + sorted(shared, key=lambda link: -len(link.tags))


def _by_tags(db: Db, among: Sequence[Node]) -> Iterator[ops.Link]:
    words = stored(db)
    holders = defaultdict[str, dict[int, str]](dict)
    for at, node in enumerate(among):
        for tag in words[node.n].tags if node.n in words else ():
            holders[phrase_of(tag)].setdefault(at, tag)
    pairs = defaultdict(list)
    for held in holders.values():
        if len(held) <= _MOST_HOLDERS:
            for pair in itertools.combinations(held, 2):
                pairs[pair].append(held[pair[0]])
    for (first, second), tags in pairs.items():
        a, b = among[first], among[second]
        is_given = not {*a.given.tags, *b.given.tags}.isdisjoint(tags)
        if (a.file != b.file or not a.file) and (is_given or len(tags) >= _FEWEST_SHARED):
            yield ops.Link("tags", a.end, b.end, tags)


def _is_at(end: ops.End, node: Node) -> bool:
    """Whether a link's end is a node. A document stands for all its sections."""
    return end.node == node.id if node.trail else end.file == node.file


def _line(link: ops.Link) -> str:
    source, target = (nodes.label(e.file, e.line, e.trail[-1:]) for e in (link.source, link.target))
    if link.tags:
        return f"{source} <-> {target} (share {one_line(', '.join(link.tags))})"
    return f"{source} -> {target}"
