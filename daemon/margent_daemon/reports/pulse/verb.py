"""`pulse`: gather, join, fit, and learn from what was shown."""

import itertools
import time
from typing import Any

from margent_daemon.reports.bridges import occasions, records, strength, verbs
from margent_daemon.reports.bridges.records import BridgeBody
from margent_daemon.reports.pulse import flash, modes, sources, stats
from margent_daemon.reports.pulse.gather import gather
from margent_daemon.reports.pulse.lines import Items, fitted, without_repeats
from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import questions
from margent_daemon.search.embeddings import models
from margent_daemon.sources.concepts import graph
from margent_daemon.sources.concepts.usage import note_use
from margent_daemon.sources.memory import gaps, usage
from margent_daemon.text.clock import day_of
from margent_protocol.operations import pulse as ops

_MOST_FROM_A_SOURCE = 200
_PAIRED = 2  # of the best concepts and passages; the rest appear together mostly by chance


def pulse(op: ops.Pulse | ops.Peek, call: Call) -> Reply[ops.Known]:
    text, top = questions.question(op.topic), min(op.top, _MOST_FROM_A_SOURCE)
    models.static(call)  # loading them is no source's slowness
    models.encoder(call)
    started = time.monotonic()
    topic, (mode, isolated) = Topic(text, questions.words(call, text)), modes.chosen(call)
    asked = [source for source in sources.available(call) if source.name not in isolated]
    gathered = gather(call, asked, topic, 2 * top)  # with some to spare for the repeats
    is_joined = mode == "collaborate"
    found = without_repeats(gathered.items, top) if is_joined else gathered.items
    found = {name: items[:top] for name, items in found.items()}
    bridges = (
        _bridges(call, found, top) if is_joined and {"docs", "concepts"} <= found.keys() else []
    )
    if not (bridges or any(item.is_sure for items in found.values() for item in items)):
        found = {}
    known = _result(found)
    known.bridges, known.isolated = bridges, isolated
    known.cached, known.left_out = gathered.cached, gathered.left_out

    counts = call.can_write and isinstance(op, ops.Pulse)
    if counts and is_joined:
        known.flash = flash.next_flash(call, graph.session_of(call), topic, known.concepts)
        call.bookkeeping(lambda own: _learn(own, topic, known))
    notices = [f"Left out {each.source}: {each.reason}." for each in known.left_out]
    notices += [f"Isolated: {', '.join(isolated)}."] if isolated else []
    if not found:
        if counts and not notices:  # or else a source that was not heard may know
            call.bookkeeping(lambda own: gaps.log(own, text, list(topic.words)))
        notices.insert(0, "Nothing found." if notices else "Nothing is known about that.")
    passages = {passage.node for passage in known.docs}
    lines = found | {
        "bridges": [_bridge_item(bridge, bridge.node in passages) for bridge in bridges],
        "flash": [_flash_item(known.flash)] if known.flash else [],
    }
    told = fitted(lines, notices, op.budget)
    if counts:
        hits, seconds = len(known.cached), time.monotonic() - started
        figures = seconds, hits, len(asked) - hits, int(bool(known.flash))
        call.bookkeeping(lambda own: stats.add(own, *figures))
        usage.note_used(call, [memory.id for memory in known.memories])
    return Reply(known, told, status=0 if found else 1)


def _result(found: Items) -> ops.Known:
    data: dict[str, Any] = {name: [item.data for item in items] for name, items in found.items()}
    own = {source.name: data.pop(source.name, []) for source in sources.BUILT_IN}
    return ops.Known(**own, others=data)


def _bridges(call: Call, found: Items, top: int) -> list[ops.Bridge]:
    """Finds the bridges from what was found. Those that lead to a new passage come first."""
    known = _result(found)
    nodes = {passage.node for passage in known.docs}
    concepts = records.with_merged(call, [concept.id for concept in known.concepts])
    touching = records.touching(call, concepts, nodes)
    followed = [bridge for bridge in touching if bridge.strength >= strength.FOLLOWED]
    followed.sort(key=lambda bridge: bridge.record.body.node in nodes)
    return list(itertools.islice(filter(None, (verbs.shown(call, b) for b in followed)), top))


def _learn(call: Call, topic: Topic, known: ops.Known) -> None:
    session = graph.session_of(call)
    together = itertools.product(known.concepts[:_PAIRED], known.docs[:_PAIRED])
    pairs = [
        *(BridgeBody(concept.id, passage.node) for concept, passage in together),
        *(BridgeBody(bridge.concept_id, bridge.node) for bridge in known.bridges),
    ]
    stems = sorted(word.stem for word in topic.subjects)
    occasions.learn(call, pairs, " ".join([session, *stems]))
    note_use(
        call.write(call.instance, durable=False),
        [concept.id for concept in known.concepts],
        call.core.clock(),
    )


def _bridge_item(bridge: ops.Bridge, is_shown_already: bool) -> Item:
    says = " -> ".join([bridge.concept, *bridge.trail[-1:]])
    says += f" [{bridge.rationale}]" if bridge.rationale else ""
    says += "" if is_shown_already else f": {bridge.text}"
    wear = f"strength {bridge.strength:.1f}, used {day_of(bridge.last_used)}"
    return Item(bridge, says, f"{verbs.place_of(bridge)}; {wear}; margent docs show {bridge.node}")


def _flash_item(found: ops.Flash) -> Item:
    says = f"{found.name}, a dormant concept related to {found.related_to}"
    return Item(
        found, says, f"last used {day_of(found.last_used)}; margent concepts show {found.id}"
    )
