"""The best few quotations on a question from every source, within a budget."""

from collections.abc import Sequence

from msgspec.structs import replace

from margent_daemon.reports.query import commands, rule_sections
from margent_daemon.reports.query.question import Question
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import ids, recall
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.docs import nodes, refresh, search
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.budget import turns
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import CHARS_PER_TOKEN, cost, gist, one_line
from margent_daemon.text.words import stems_of
from margent_protocol.operations.search import Quotation

_ROOM = 400 * CHARS_PER_TOKEN
_LONGEST, _SHORTEST = 480, 160  # of one quotation's text
_SOURCE_CHARS = 120
_MOST = 5
_DOCS_PATIENCE_SECONDS = 0.1  # for changed documents to be read again
_ENOUGH_SAID = 0.2  # of the question's words, in a passage and the message that led to it
_REPEATED = 0.8  # of a quotation's words, in an earlier one


def gather(call: Call, question: Question, rule_files: Sequence[Stored]) -> list[Quotation]:
    """Quotes a command that worked, and then the sources in turns, the closest in words first."""
    refresh.refresh(call, _DOCS_PATIENCE_SECONDS)
    worked = commands.best(call, question)
    sources = [
        rule_sections.best(call, question, rule_files),
        _documents(call, question),
        # Talk about a command mostly reports its outcome.
        _conversations(call, question)[: 1 if worked else None],
    ]
    sources = sorted(
        filter(None, sources), key=lambda own: -question.share_in(f"{own[0].source} {own[0].text}")
    )
    in_turns = [sources[which][at] for which, at in turns([*map(len, sources)])]
    return fitted(question, worked + in_turns)


def fitted(question: Question, found: Sequence[Quotation]) -> list[Quotation]:
    """Cuts each text to the part that answers, and keeps those that are new and have room."""
    stems = {form for word in question.sought for form in word.own_forms}
    room, kept = _ROOM, list[Quotation]()
    for whole in found:
        bare = replace(whole, text="", source=gist(whole.source, _SOURCE_CHARS))
        left = min(room - cost(entry(bare)), _LONGEST)
        text = one_line(whole.text)
        if left < min(cost(text), _SHORTEST):
            break
        text = recall.excerpt(whole.text, stems, left * len(text) // (cost(text) or 1))
        if text and not any(_repeats(text, earlier.text) for earlier in kept):
            kept.append(replace(bare, text=text))
            room -= cost(entry(kept[-1]))
    return kept[:_MOST]


def entry(quotation: Quotation) -> str:
    step = f" (margent {quotation.next})" if quotation.next else ""
    return f"{day_of(quotation.at)}, {quotation.source}{step}\n  > {quotation.text}"


def _repeats(text: str, earlier: str) -> bool:
    stems = set(stems_of(text))
    return len(stems.intersection(stems_of(earlier))) >= _REPEATED * len(stems)


def _documents(call: Call, question: Question) -> list[Quotation]:
    return [
        Quotation(
            "document",
            hit.text,
            nodes.label(hit.file, hit.line, hit.trail[-2:]),
            hit.updated,
            f"docs show {hit.node}",
        )
        for hit in search.search(call, question.text, _MOST, question.project, is_thorough=True)
    ]


def _conversations(call: Call, question: Question) -> list[Quotation]:
    found = recall.find(call, question.text, _MOST + 2, question.project)
    quotations = []
    for hit in [] if found.unknown or found.is_weak else found.hits:
        asked = hit.before.text[:_LONGEST] if hit.before else ""
        is_relevant = question.share_in(f"{asked} {hit.passage}") >= _ENOUGH_SAID
        if is_relevant and hit.kind != "tool_call" and (db := call.read(hit.instance)):
            source = speaker(hit.kind, hit.tool) + (", earlier" if hit.is_earlier else "")
            step = f"focus {ids.short(db, hit.uuid)}"
            quotations.append(Quotation("conversation", hit.passage, source, hit.at, step))
    return quotations
