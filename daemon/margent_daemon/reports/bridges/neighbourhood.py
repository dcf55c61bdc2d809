"""`bridges map`: a part of the graph that is small enough to draw."""

from collections.abc import Sequence

from margent_daemon.reports.bridges import records, strength, verbs
from margent_daemon.reports.bridges.records import Worn
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.concepts import graph, view
from margent_daemon.sources.concepts.graph import Graph
from margent_daemon.sources.docs import nodes
from margent_daemon.text.clock import DAY
from margent_protocol.errors import InputError
from margent_protocol.operations import browse as ops
from margent_protocol.operations.concepts import Concept

_NONE = "No concepts or bridges here yet. `margent concepts add` adds one."


def map_(op: ops.BridgesMap, call: Call) -> Reply[ops.Neighbourhood]:
    if op.concept is not None and op.document is not None:
        raise InputError("give a concept or --document, and only one of them")
    here, focus, total = graph.of(call), None, 0
    if op.concept is not None:
        concept = view.required(here, op.concept)
        focus, first = (
            concept.id,
            records.touching(call, records.with_merged(call, [concept.id]), []),
        )
        sharing = records.touching(call, [], [bridge.record.body.node for bridge in first])
        near = _outwards(here, [concept, *_linked(here, [concept])], op.limit)
        near += _ends(here, sharing)
    elif op.document is not None:
        (_, db), node = nodes.named(call, op.document)
        sections = nodes.select(db, "f.path = ? AND d.project IS ?", node.file, node.project)
        focus, first = node.id, records.touching(call, [], [n.id for n in [node, *sections]])
        near = _outwards(here, _ends(here, first), op.limit)
    else:
        first = records.every(call)[: op.limit // 2]
        salient, total = here.most_salient(op.limit)
        near = _ends(here, first) + salient
    near = list(dict.fromkeys(near))
    concepts = near[: op.limit]
    ids, names = [c.id for c in concepts], {c.name for c in concepts}
    theirs = records.touching(call, records.with_merged(call, ids), [])
    worn = list({bridge.record.id: bridge for bridge in first + theirs}.values())
    shown = (verbs.shown(call, bridge) for bridge in worn[: op.limit])
    result = ops.Neighbourhood(
        focus,
        concepts,
        [link for link in here.links(ids) if {link.source, link.target} <= names],
        [bridge for bridge in shown if bridge and bridge.concept in names],
        left_out=max(total, len(near)) - len(concepts) + len(worn[op.limit :]),
        half_life_days=strength.HALF_LIFE / DAY,
    )
    lines = [*map(view.line, concepts), *view.link_lines(result.links)]
    lines += (["Bridges:"] if result.bridges else []) + [
        f"  {verbs.line(b)}" for b in result.bridges
    ]
    return Reply(result, "\n".join(lines) or _NONE)


def _outwards(here: Graph, near: list[Concept], limit: int) -> list[Concept]:
    """Returns these bridges and, if there is room, those one step further."""
    return near if len(near) >= limit else near + _linked(here, near)


def _linked(here: Graph, concepts: Sequence[Concept]) -> list[Concept]:
    return [neighbour.concept for each in concepts for neighbour in here.neighbours(each.id)]


def _ends(here: Graph, bridges: Sequence[Worn]) -> list[Concept]:
    ids = dict.fromkeys(bridge.record.body.concept for bridge in bridges)
    return [concept for id_ in ids if (concept := here.find(id_))]
