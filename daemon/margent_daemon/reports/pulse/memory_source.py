"""Memories as a source of a pulse. A long rule file is quoted by its section on the topic."""

from typing import NamedTuple

from margent_daemon.reports.pulse.source import Item, Topic
from margent_daemon.reports.query import rule_sections
from margent_daemon.reports.query.question import Question
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import recall
from margent_daemon.sources.memory import view
from margent_daemon.sources.memory.query import verdicts
from margent_daemon.sources.memory.team.mirror import shared_store
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist
from margent_protocol.operations.search import Quotation

_SAME_MEANING = 0.5  # of cosine
_NAMED = 0.9  # the topic holds all of a memory's term or cue
_SECTION_CHARS = 320
_SOURCE_CHARS = 80


class Found(NamedTuple):
    stored: Stored
    section: Quotation | None = None


def search(call: Call, topic: Topic, limit: int) -> list[Found]:
    words, ranked = verdicts.asked(call, topic.text, topic.project)
    found = []
    for verdict in ranked:
        stored = verdict.fit.candidate.load()
        if rule_sections.is_long_file(stored):
            sections = rule_sections.best(call, Question(topic.text, words, None), [stored])
            found += [Found(stored, section) for section in sections[:1]]
        elif _is_relevant(topic, verdict):
            found.append(Found(stored))
        if len(found) == limit:
            break
    return found


def show(call: Call, topic: Topic, found: Found) -> Item:
    memory = view.shown(call, found.stored)
    if found.section:
        says = recall.excerpt(found.section.text, topic.stems, _SECTION_CHARS)
        source: str | None = found.section.source.partition("; ")[0]  # its stale mark may be old
    else:
        says, source = view.statement(memory), memory.source
    marks = (
        f"{memory.kind} of {day_of(memory.updated)}",
        source and gist(source, _SOURCE_CHARS),
        memory.stale_reason and view.stale_mark(memory.stale_reason),
        f"margent show {memory.id}",
    )
    return Item(memory, says, "; ".join(filter(None, marks)), project=found.stored.record.project)


def shared_version(call: Call) -> int | None:
    name = shared_store(call, call.checkout)
    return call.core.stores.open(name).versions.of("memories".__eq__) if name else None


def _is_relevant(topic: Topic, verdict: verdicts.Verdict) -> bool:
    fit = verdict.fit
    subjects = sum(hit.word.is_subject for hit in fit.hits)
    is_named = subjects and fit.coverage >= _NAMED
    is_close = 2 * subjects > len(topic.subjects) or fit.candidate.cosine >= _SAME_MEANING
    return bool(verdict.is_sure or is_named or is_close)
