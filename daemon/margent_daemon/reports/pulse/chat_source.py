"""Conversations as a source of a pulse: the passages that say something on the topic."""

from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import ids, prose, recall
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.text.clock import day_of
from margent_protocol.operations.chat import Hit

_EXCERPT_CHARS = 320


def search(call: Call, topic: Topic, limit: int) -> list[Hit]:
    """Finds passages on a topic. One that was changed later brings the later word with it."""
    found = recall.find(call, topic.text, 2 * limit)
    hits = [] if found.unknown else found.hits
    kept = {at for at, hit in enumerate(hits) if _bears_on(topic, hit)}
    for at in [at for at in kept if hits[at].is_earlier]:
        kept.update([ahead for ahead in range(at) if hits[ahead].at > hits[at].at][-1:])
    return [hits[at] for at in sorted(kept)[:limit]]


def show(call: Call, topic: Topic, hit: Hit) -> Item | None:
    if (db := call.read(hit.instance)) is None or recall.is_withheld(call, db, hit):
        return None
    text = recall.excerpt(hit.passage, topic.stems, _EXCERPT_CHARS)
    said = f"{speaker(hit.kind, hit.tool)}, {day_of(hit.at)}{', earlier' if hit.is_earlier else ''}"
    return Item(hit, text, f"{said}; margent focus {ids.short(db, hit.uuid)}", passage=text)


def _bears_on(topic: Topic, hit: Hit) -> bool:
    """Whether its statements have most of the topic. A tool call may be an earlier pulse."""
    sentences = prose.sentences(hit.passage.replace("#", "").replace("|", ""))
    stated = [sentence for sentence in sentences if not sentence.endswith(("?", "？"))]
    if hit.kind != "human":
        stated = [sentence for sentence in stated if not prose.is_narration(sentence)]
    return hit.kind != "tool_call" and topic.is_mostly_in(" ".join(stated))
