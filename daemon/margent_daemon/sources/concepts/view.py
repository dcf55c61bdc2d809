"""Concepts as text, and the error for one that is not there."""

from collections.abc import Sequence

from margent_daemon.runtime.call import Reply
from margent_daemon.sources.concepts.bodies import DEFAULT_CONTEXT, LEARNT, RELATED
from margent_daemon.sources.concepts.graph import Graph
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import first_of, gist, listing
from margent_protocol.errors import NotFoundError
from margent_protocol.messages import suggesting
from margent_protocol.operations import concepts as ops

_DESCRIPTION_CHARS = 160
_LINKS_SHOWN = 20
_NAMES_COMPARED = 1_000
_VERBS = {"part_of": "is part of", "is_a": "is a kind of", "related_to": "is related to"}


def line(concept: ops.Concept) -> str:
    about = f": {gist(concept.description, _DESCRIPTION_CHARS)}" if concept.description else ""
    hand = f", by {concept.origin}" if concept.origin != LEARNT else ""
    strengths = f"salience {concept.salience:.2f}, trust {concept.trust:.2f}"
    return f"{concept.name}{about} ({strengths}{hand})"


def sentence(link: ops.ConceptLink | ops.ExtractedLink) -> str:
    return f"{link.source} {_VERBS.get(link.type, link.type.replace('_', ' '))} {link.target}"


def is_cooccurrence(link: ops.ConceptLink) -> bool:
    """Whether a link only says that its ends keep occurring together."""
    return link.origin == LEARNT and link.type == RELATED


def link_lines(links: Sequence[ops.ConceptLink | ops.ExtractedLink]) -> list[str]:
    lines = first_of([f"  {sentence(link)}" for link in links], _LINKS_SHOWN)
    return ["Links:", *lines] if lines else []


def where(graph: Graph) -> str:
    return f" in the context {graph.context}" if graph.context != DEFAULT_CONTEXT else ""


def listed(
    graph: Graph,
    concepts: list[ops.Concept],
    limit: int,
    empty: str,
    links: Sequence[ops.ConceptLink] = (),
) -> Reply[ops.Concepts]:
    shown = concepts[:limit]
    text = listing([*map(line, shown)], len(concepts), f"{empty}{where(graph)}.")
    result = ops.Concepts(graph.context, len(concepts), shown, [*links])
    return Reply(result, "\n".join([text, *link_lines(links)]))


def detailed(graph: Graph, concept: ops.Concept) -> Reply[ops.ConceptDetail]:
    result = ops.ConceptDetail(concept, graph.aliases(concept.id), graph.links([concept.id]))
    lines = [line(concept), f"Id {concept.id}, last used {day_of(concept.last_used)}"]
    lines += [f"Also called: {', '.join(result.aliases)}"] if result.aliases else []
    return Reply(result, "\n".join([*lines, *link_lines(result.links)]))


def required(graph: Graph, typed: str) -> ops.Concept:
    if concept := graph.find(typed):
        return concept
    names = [concept.name for concept in graph.everything()[:_NAMES_COMPARED]]
    raise NotFoundError(suggesting(f"there is no concept {typed!r}{where(graph)}", typed, names))
