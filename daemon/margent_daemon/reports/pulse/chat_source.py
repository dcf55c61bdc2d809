"""Conversations as a source of a pulse: the passages that say something on the topic."""

from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import ids, prose, recall
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.text.clock import day_of
from margent_daemon.text.words import telling_terms
from margent_protocol.operations.chat import Hit

_EXCERPT_CHARS = 320
_FEWEST_WORDS = 8  # with fewer, an agent mostly reports progress: "All 20 tests pass."


def search(call: Call, topic: Topic, limit: int) -> list[Hit]:
    """Finds passages on a topic. One that was changed later brings the later word with it."""
    found = recall.find(call, topic.text, 2 * limit)
    hits = [] if found.unknown or found.is_weak else found.hits
    said = {at: _statements(topic, hit) for at, hit in enumerate(hits)}
    relevant = [at for at, text in said.items() if topic.is_mostly_in(text)]
    full = [at for at in relevant if hits[at].kind == "human" or not _is_thin(said[at])]
    kept = set(full or relevant[:1])
    for at in [at for at in kept if hits[at].is_earlier]:
        kept.update([ahead for ahead in range(at) if hits[ahead].at > hits[at].at][-1:])
    return [hits[at] for at in sorted(kept)[:limit]]


def show(call: Call, topic: Topic, hit: Hit) -> Item | None:
    if (db := call.read(hit.instance)) is None or recall.is_withheld(call, db, hit):
        return None
    text = recall.excerpt(hit.passage, topic.stems, _EXCERPT_CHARS)
    said = f"{speaker(hit.kind, hit.tool)}, {day_of(hit.at)}{', earlier' if hit.is_earlier else ''}"
    return Item(hit, text, f"{said}; margent focus {ids.short(db, hit.uuid)}", passage=text)


def _statements(topic: Topic, hit: Hit) -> str:
    """Returns what a hit's line would state, without questions, narration or a bare heading."""
    is_heading = hit.text.startswith("#") and "\n" not in hit.text.strip()
    if hit.kind == "tool_call" or is_heading:  # a tool call may be an earlier pulse
        return ""
    text = recall.excerpt(hit.passage, topic.stems, _EXCERPT_CHARS)
    return " ".join(
        sentence
        for sentence in prose.sentences(text.replace("#", "").replace("|", ""))
        if not sentence.endswith(("?", "？"))
        and (hit.kind == "human" or not prose.is_narration(sentence))
    )


def _is_thin(text: str) -> bool:
    return len({term.stem for term in telling_terms(text)}) < _FEWEST_WORDS
