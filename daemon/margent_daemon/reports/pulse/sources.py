"""The sources that a pulse asks, in the order in which they are shown, each with its floor."""

import re

from margent_daemon.reports.bridges.verbs import place_of
from margent_daemon.reports.pulse import (
    chat_source,
    code_source,
    concept_source,
    gateway_source,
    memory_source,
)
from margent_daemon.reports.pulse.source import AnySource, Item, PulseSource, Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import graph
from margent_daemon.sources.conversations import recall
from margent_daemon.sources.docs import refresh, search
from margent_daemon.text.clock import day_of
from margent_protocol.operations.docs import Passage

_GOOD_PASSAGE = 0.6  # of score, by words and by meaning together
_PATIENCE_SECONDS = 0.5  # for changed documents to be read again
_EXCERPT_CHARS = 240


def _docs(call: Call, topic: Topic, limit: int) -> list[Passage]:
    """Finds the sections whose lines have most of the topic, or else one close in meaning."""
    hits = search.search(call, topic.text, limit, topic.project, evidence=search.PLAUSIBLE)
    literal = [hit for hit in hits if topic.is_mostly_in(_passage(call, topic, hit).says)]
    return literal or [hit for hit in hits[:1] if hit.score >= _GOOD_PASSAGE]


def _passage(_: Call, topic: Topic, found: Passage) -> Item:
    text = recall.excerpt(found.text, topic.stems, _EXCERPT_CHARS)
    note = f"{place_of(found)}; as of {day_of(found.updated)}; margent docs show {found.node}"
    return Item(
        found, ": ".join([*found.trail[-1:], text]), note, passage=text, project=found.project_id
    )


# Vectors are left out of the tables: they only follow the texts, and a search itself writes them.
BUILT_IN: tuple[AnySource, ...] = (
    PulseSource(
        "memories",
        memory_source.search,
        memory_source.show,
        re.compile("memories"),
        ["memory"],
        scope=memory_source.shared_version,
    ),
    PulseSource(
        "docs",
        _docs,
        _passage,
        re.compile("docs_(files|nodes|chunks)"),
        ["doc", "documents"],
        refresh=lambda call: refresh.refresh(call, _PATIENCE_SECONDS),
    ),
    PulseSource(
        "chats",
        chat_source.search,
        chat_source.show,
        re.compile("chat_(messages|sessions)"),
        ["chat", "conversations"],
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


TAKEN = {"bridges", "flash", *(name for s in BUILT_IN for name in (s.name, *s.also_called))}


def available(call: Call) -> list[AnySource]:
    return [*BUILT_IN, *gateway_source.available(call, TAKEN)]
