"""The sections of imported rule files that bear on a question."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.reports.query.question import Question, spaced_stems, weighted_mean
from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.search.embeddings import models
from margent_daemon.sources.memory import secrets, view
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.layout import one_line
from margent_protocol.operations.search import Quotation

_WHOLE_CHARS = 600  # a shorter file is one answer, like any memory
_CACHED_CHARS = 2_000_000
_SHORTLIST = 5
_HEADING = 0.3  # the worth of the question's words in a heading, beside their being there at all
_LEAST_SHARE = 0.3
_ENOUGH = 1.0  # the share of the question's words, plus the likeness in meaning
_LEAST_LIKENESS = 0.3  # also taken for it when there is no model
_MOST = 3


class _Section(NamedTuple):
    file: Stored
    trail: tuple[str, ...]
    text: str
    stems: str  # with those of all its headings
    heading_stems: str


class _Sections(Cache[list[_Section]]):
    """Each rule file's sections, until it is revised."""


def is_long_file(found: Stored) -> bool:
    return bool(found.record.body.imported) and len(found.record.body.value) > _WHOLE_CHARS


def best(call: Call, question: Question, files: Sequence[Stored]) -> list[Quotation]:
    """Quotes the sections that have enough of the question's words and meaning, best first."""
    ranked = _ranked(call, question, files)
    return [_quotation(call, section) for section, is_enough in ranked if is_enough][:_MOST]


def nearest(call: Call, question: Question, file: Stored) -> list[Quotation]:
    """Quotes the sections of a file that come nearest, for a question that is surely about it."""
    return [_quotation(call, section) for section, _ in _ranked(call, question, [file])[:_MOST]]


def _ranked(call: Call, question: Question, files: Sequence[Stored]) -> list[tuple[_Section, bool]]:
    sections = [section for file in files for section in _sections_of(call, file)]
    if not sections:
        return []
    found = [question.strengths(section.stems) for section in sections]
    weights = [
        word.role.share * math.log(2 + len(sections) / (1 + sum(uses)))
        for word, uses in zip(question.sought, zip(*found, strict=True), strict=True)
    ]
    shares = [weighted_mean(strengths, weights) for strengths in found]
    by_words = [
        share + _HEADING * weighted_mean(question.strengths(section.heading_stems), weights)
        for section, share in zip(sections, shares, strict=True)
    ]
    shortlist = sorted(range(len(sections)), key=lambda at: -by_words[at])[:_SHORTLIST]
    shortlist = [at for at in shortlist if shares[at] >= _LEAST_SHARE] or shortlist[:1]
    likeness = dict.fromkeys(shortlist, _LEAST_LIKENESS)
    if shares[shortlist[0]] >= _LEAST_SHARE and (encoder := models.encoder(call)):
        texts = [" ".join([*sections[at].trail[-2:], sections[at].text]) for at in shortlist]
        vectors = encoder.encode([question.text, *texts])
        likeness = dict(zip(shortlist, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    shortlist.sort(key=lambda at: -(by_words[at] + likeness[at]))
    return [
        (sections[at], likeness[at] >= max(_LEAST_LIKENESS, _ENOUGH - shares[at]))
        for at in shortlist
    ]


def _sections_of(call: Call, file: Stored) -> list[_Section]:
    def split() -> tuple[list[_Section], int]:
        from margent_daemon.sources.docs.readers import chunker, markdown  # loads the parser

        body = secrets.masked(file.record.body)
        sections = [
            _Section(
                file,
                section.trail,
                chunk.text,
                spaced_stems("\n".join([body.term, *section.trail, chunk.text])),
                spaced_stems(section.trail[-1] if section.trail else body.term),
            )
            for section in chunker.document_of(markdown.content_of(body.value)).sections
            for chunk in section.chunks
        ]
        return sections, len(body.value)

    cache = call.core.state(_Sections, _CACHED_CHARS)
    return cache.get((file.instance, file.record.id), file.record.revision, split)


def _quotation(call: Call, section: _Section) -> Quotation:
    memory = view.shown(call, section.file)
    source = one_line(" > ".join([memory.source or memory.term, *section.trail[-2:]]))
    if memory.stale_reason:
        source += f"; {view.stale_mark(memory.stale_reason)}"
    return Quotation("rule file", section.text, source, memory.updated, f"show {memory.id}")
