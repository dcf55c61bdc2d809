"""The sources that a pulse asks, in the order in which they are shown, each with its floor."""

import re

from margent_daemon.reports.bridges.verbs import place_of
from margent_daemon.reports.pulse import code_source, concept_source, gateway_source
from margent_daemon.reports.pulse.source import AnySource, Item, PulseSource, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import graph
from margent_daemon.sources.conversations import ids, recall
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.docs import refresh, search
from margent_daemon.sources.memory import view
from margent_daemon.sources.memory.query import verdicts
from margent_daemon.sources.memory.team.mirror import shared_store
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist
from margent_protocol.operations.chat import Hit
from margent_protocol.operations.docs import Passage

_SAME_MEANING = 0.5  # of cosine
_GOOD_PASSAGE = 0.45  # of score, by words and by meaning together
_PATIENCE_SECONDS = 0.5  # for changed documents to be read again
_NAMED = 0.9  # the topic holds all of a memory's term or cue
_EXCERPT_CHARS = 240
_SOURCE_CHARS = 80


def _memories(call: Call, topic: Topic, limit: int) -> list[Stored]:
    def is_relevant(verdict: verdicts.Verdict) -> bool:
        fit = verdict.fit
        subjects = sum(hit.word.is_subject for hit in fit.hits)
        is_named = subjects and fit.coverage >= _NAMED
        is_close = 2 * subjects > len(topic.subjects) or fit.candidate.cosine >= _SAME_MEANING
        return bool(verdict.is_sure or is_named or is_close)

    relevant = [*filter(is_relevant, verdicts.asked(call, topic.text)[1])]
    return [verdict.fit.candidate.load() for verdict in relevant[:limit]]


def _shared(call: Call) -> int | None:
    name = shared_store(call, call.checkout)
    return call.core.stores.open(name).versions.of("memories".__eq__) if name else None


def _memory(call: Call, _: Topic, found: Stored) -> Item:
    memory = view.shown(call, found)
    source = memory.source and gist(memory.source, _SOURCE_CHARS)
    stale = memory.stale_reason and view.stale_mark(memory.stale_reason)
    marks = (
        f"{memory.kind} of {day_of(memory.updated)}",
        source,
        stale,
        f"margent show {memory.id}",
    )
    return Item(memory, view.statement(memory), "; ".join(filter(None, marks)))


def _docs(call: Call, topic: Topic, limit: int) -> list[Passage]:
    return [
        hit
        for hit in search.search(call, topic.text, limit, evidence=search.PLAUSIBLE)
        if hit.score >= _GOOD_PASSAGE or topic.is_mostly_in(" ".join([*hit.trail, hit.text]))
    ]


def _passage(_: Call, topic: Topic, found: Passage) -> Item:
    text = recall.excerpt(found.text, topic.stems, _EXCERPT_CHARS)
    note = f"{place_of(found)}; as of {day_of(found.updated)}; margent docs show {found.node}"
    return Item(found, ": ".join([*found.trail[-1:], text]), note, passage=text)


def _chats(call: Call, topic: Topic, limit: int) -> list[Hit]:
    """Finds the messages on a topic, without tool calls, which may be earlier pulses."""
    hits = (hit for hit in recall.search(call, topic.text, 2 * limit) if hit.kind != "tool_call")
    return [hit for hit in hits if topic.is_mostly_in(hit.text)][:limit]


def _message(call: Call, topic: Topic, hit: Hit) -> Item | None:
    if (db := call.read(hit.instance)) is None or recall.is_withheld(call, db, hit):
        return None
    text = recall.excerpt(hit.passage, topic.stems, _EXCERPT_CHARS)
    day = day_of(hit.at) + (", earlier" if hit.is_earlier else "")
    note = f"{speaker(hit.kind, hit.tool)}, {day}; margent focus {ids.short(db, hit.uuid)}"
    return Item(hit, text, note, passage=text)


# Vectors are left out of the tables: they only follow the texts, and a search itself writes them.
BUILT_IN: tuple[AnySource, ...] = (
    PulseSource("memories", _memories, _memory, re.compile("memories"), ["memory"], scope=_shared),
    PulseSource(
        "docs",
        _docs,
        _passage,
        re.compile("docs_(files|nodes|chunks)"),
        ["doc", "documents"],
        refresh=lambda call: refresh.refresh(call, _PATIENCE_SECONDS),
    ),
    PulseSource(
        "chats", _chats, _message, re.compile("chat_(messages|sessions)"), ["chat", "conversations"]
    ),
    PulseSource("code", code_source.search, code_source.show, re.compile("code_.*")),
    PulseSource(
        "concepts",
        concept_source.search,
        concept_source.show,
        re.compile("concepts|concept_words"),
        ["concept"],
        refresh=concept_source.refresh,
        scope=lambda call: graph.of(call).context,
    ),
)


_TAKEN = {"bridges", "flash", *(name for s in BUILT_IN for name in (s.name, *s.also_called))}


def available(call: Call) -> list[AnySource]:
    return [*BUILT_IN, *gateway_source.available(call, _TAKEN)]
