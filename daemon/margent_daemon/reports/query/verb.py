"""`query`: one sourced answer, or a refusal with quotations and the nearest memories."""

from collections.abc import Sequence

from margent_daemon.reports.query import quotations, rule_sections
from margent_daemon.reports.query.question import Question
from margent_daemon.reports.query.rule_sections import is_long_file
from margent_daemon.runtime.call import Call, InstanceStore, Reply
from margent_daemon.search import questions
from margent_daemon.sources.memory import gaps, usage, view
from margent_daemon.sources.memory.query import candidates
from margent_daemon.sources.memory.query.candidates import THOROUGH, Search
from margent_daemon.sources.memory.query.verdicts import answer_among, asked, ranking
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.sources.memory.view import Stored
from margent_daemon.text.question import Word
from margent_protocol.errors import StoreError
from margent_protocol.operations import search as ops
from margent_protocol.operations.memory import Memory

_NEAREST = 3
_READ = 12  # of the nearest memories, among which may be rule files
_ELSEWHERE = 3
_MATCHES = 10
_NEAR_ENOUGH = 0.2  # of cosine, for a memory that shares no word


def query(op: ops.Query, call: Call) -> Reply[ops.Answer]:
    text, project = questions.question(op.text), call.narrowed_to(op.project)
    if op.match:
        return _matching(call, text, project)
    words, verdicts = asked(call, text, project)
    question, is_trial = Question(text, words, project), call.caller.channel == "trial"
    if sure := answer_among(verdicts):
        found = sure.fit.candidate.load()
        if not is_trial:
            usage.note_used(call, [found.record.id])
        return _answered(call, question, found)
    near = [v.fit for v in verdicts if v.fit.hits or v.fit.candidate.cosine >= _NEAR_ENOUGH]
    stored = [fit.candidate.load() for fit in near[:_READ]]
    short = [found for found in stored if not is_long_file(found)]
    nearest = [view.shown(call, found) for found in short[:_NEAREST]]
    elsewhere = [] if project else _elsewhere(call, text, words)
    if is_trial:
        return _refused(nearest, elsewhere, [])
    quoted = quotations.gather(call, question, [*filter(is_long_file, stored)])
    call.bookkeeping(lambda own: gaps.log(own, text, words))
    return _refused(nearest, elsewhere, quoted)


def _answered(call: Call, question: Question, found: Stored) -> Reply[ops.Answer]:
    answer = view.shown(call, found)
    sections = rule_sections.nearest(call, question, found) if is_long_file(found) else []
    if quoted := quotations.fitted(question, sections):
        text = "\n".join([f"From the {view.named(answer)}:", *map(quotations.entry, quoted)])
    else:
        text = f"{view.statement(answer)}\n({answer.id}; {view.provenance(answer)})"
    return Reply(ops.Answer(answer, [], [], quoted), text)


def _refused(
    nearest: list[Memory], elsewhere: list[str], quoted: list[ops.Quotation]
) -> Reply[ops.Answer]:
    if quoted:
        lines = ["No sure answer. Quotations, which may be outdated:"]
        lines += [*map(quotations.entry, quoted), *(["Nearest memories:"] if nearest else [])]
    else:
        lines = ["No sure answer. Nearest:" if nearest else "No sure answer."]
    lines += map(view.listed, nearest)
    if elsewhere:
        lines.append(
            f"Other instances with an answer for their own projects: {', '.join(elsewhere)}."
        )
    others = [*map(ops.OtherInstance, elsewhere)]
    return Reply(ops.Answer(None, nearest, others, quoted), "\n".join(lines), status=1)


def _elsewhere(call: Call, text: str, words: Sequence[Word]) -> list[str]:
    """Names the other instances that have an answer.

    It goes by words alone, so that a miss here starts no work on every other store.
    """
    own, others = {name for name, _ in call.stores()}, []
    for name in call.core.stores.names():
        try:
            if name not in own and (db := call.read(name)):
                others.append(InstanceStore(name, db))
        except StoreError:
            continue  # it is reported to those who use it
    search = Search(others, words, THOROUGH)
    sure = [v for v in ranking(text, search, search.candidates(call)) if v.is_sure]
    return [*dict.fromkeys(verdict.fit.candidate.source.instance for verdict in sure)][:_ELSEWHERE]


def _matching(call: Call, expression: str, project: str | None) -> Reply[ops.Answer]:
    """Answers an FTS5 expression with its best match, and the others after it."""
    found = []
    for source in memory_stores(call):
        scores = candidates.ranked(source, questions.explicit(expression), THOROUGH, project)
        found += [(scores[c.n], c) for c in candidates.read(source, scores, THOROUGH)]
    found.sort(key=lambda pair: -pair[0])
    memories = [view.shown(call, candidate.load()) for _, candidate in found[:_MATCHES]]
    if not memories:
        return _refused([], [], [])
    return Reply(ops.Answer(memories[0], memories[1:], []), "\n".join(map(view.listed, memories)))
