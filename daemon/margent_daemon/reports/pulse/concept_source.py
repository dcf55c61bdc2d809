"""Concepts as a source of a pulse. One that would only repeat the topic gets no line."""

from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import feeds, graph, view
from margent_daemon.sources.concepts.bodies import LEARNT
from margent_daemon.text.clock import day_of

_BATCHES_AWAITED = 2  # of new memories and messages, to be learnt from
_LINKS_SHOWN, _COMPANIONS_SHOWN = 3, 5


def refresh(call: Call) -> None:
    if not call.core.jobs.is_running(f"concepts {call.instance}"):
        feeds.catch_up(call, _BATCHES_AWAITED)


def search(call: Call, topic: Topic, limit: int) -> list[str]:
    return [concept.id for concept in graph.of(call).about(topic.text, limit)]


def show(call: Call, topic: Topic, id_: str) -> Item | None:
    concepts = graph.of(call)
    if (concept := concepts.find(id_)) is None:
        return None
    names = " ".join([concept.name, concept.description or "", *concepts.aliases(id_)])
    is_by_hand = concept.origin != LEARNT or concept.confirmations > 0
    if not (is_by_hand or topic.is_mostly_in(names)):
        return Item(concept, "", "", is_sure=False)  # a bridge may still start from it
    stated = [link for link in concepts.links([id_]) if not view.is_cooccurrence(link)]
    companions = [
        neighbour.name
        for neighbour, link in concepts.neighbours(id_)
        if view.is_cooccurrence(link) and not topic.share_in(neighbour.name)
    ]
    told = [concept.description, *map(view.sentence, stated[:_LINKS_SHOWN])]
    told += [f"comes up with {', '.join(companions[:_COMPANIONS_SHOWN])}"] if companions else []
    about = "; ".join(filter(None, told))
    says = f"{concept.name}: {about}" if about else concept.name if is_by_hand else ""
    used = day_of(concept.last_used)
    note = f"trust {concept.trust:.1f}, used {used}; margent concepts show {id_}"
    return Item(concept, says, note, is_sure=bool(says) and topic.share_in(names) >= 0.5)
