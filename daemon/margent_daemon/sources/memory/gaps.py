"""Questions that had no answer. Those that ask the same in other words count as one."""

import json

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import questions as search_questions
from margent_daemon.sources.memory import answered_gaps
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.query import candidates, verdicts
from margent_daemon.sources.memory.query.candidates import THOROUGH, Search
from margent_daemon.sources.memory.view import Stored
from margent_daemon.store import portable
from margent_daemon.text import thesaurus
from margent_daemon.text.clock import day_of
from margent_daemon.text.grammar import Part, tokens_of
from margent_daemon.text.layout import gist, listing
from margent_daemon.text.question import Role, Word
from margent_daemon.text.redaction import redact
from margent_daemon.text.words import key_of, stems_of
from margent_protocol.errors import NotFoundError
from margent_protocol.operations import search as ops

_QUESTION_CHARS = 300
_LATEST = 200  # that `add` looks at; `gaps` checks the others when it shows them
_MOST_JUDGED = 5
_WORDINGS_CHECKED = 3

_decode_forms = msgspec.json.Decoder(list[list[str]]).decode


class GapRow(msgspec.Struct):
    subject: str
    project: str
    key: str
    text: str
    forms: str
    count: int
    last_asked: str

    def __post_init__(self) -> None:
        self.last_asked = portable.in_utc("last_asked", self.last_asked)
        _decode_forms(self.forms)


GAPS = portable.of_table("gap", GapRow, "gaps", "excluded.count > count")


def log(call: Call, question: str, words: list[Word]) -> None:
    if (clean := redact(question)) != question:
        words = search_questions.words(call, clean)
    text = gist(clean, _QUESTION_CHARS)
    telling = [word for word in words if word.role is not Role.LIGHT] or words
    subject = " ".join(sorted({*map(_usual_form, telling), *_cases(text, telling)})) or key_of(text)
    forms = json.dumps([[form.split()[0] for form in word.forms] for word in telling])
    call.write(call.instance, durable=False).execute(
        "INSERT INTO gaps VALUES (?, ?, ?, ?, ?, 1, ?)"
        " ON CONFLICT DO UPDATE SET count = count + 1, last_asked = excluded.last_asked",
        (subject, call.checkout.project.id, key_of(text), text, forms, call.now()),
    )


def close_answered(call: Call, found: Stored) -> list[str]:
    """Closes the questions that a new memory's words answer, and returns them."""
    if not (questions := _likeliest(call, found.record.body)):
        return []
    sources = [source for source in call.stores() if source.instance == found.instance]
    new = candidates.read(sources[0], [found.record.n], THOROUGH)

    def is_answered(text: str) -> bool:
        search = Search(sources, search_questions.words(call, text), THOROUGH)
        return any(verdict.is_sure for verdict in verdicts.ranking(text, search, new))

    closed = [*filter(is_answered, questions)]
    answers = dict.fromkeys(closed, found.record.id)
    if closed and found.instance == call.instance:
        answered_gaps.close(call, answers)
    elif closed:  # an instance's store may not be taken after `global`
        call.bookkeeping(lambda own: answered_gaps.close(own, answers))
    return closed


def told_closed(questions: list[str]) -> str:
    return f'This answers what was asked earlier: "{questions[0]}"' if questions else ""


def list_(op: ops.Gaps, call: Call) -> Reply[ops.GapList]:
    project = call.narrowed_to(op.project)
    # An edit, an alias or a global memory may have answered one since.
    shown = open_gaps(call, project)[: op.limit]
    asked = [text for gap in shown for text in [gap.text, *gap.also_asked][:_WORDINGS_CHECKED]]
    closed = {
        text: answer.fit.candidate.load().record.id
        for text in asked
        if (answer := verdicts.answer_among(verdicts.asked(call, text)[1]))
    }
    if closed:
        call.bookkeeping(lambda own: answered_gaps.close(own, closed))
    found = [g for g in open_gaps(call, project) if {g.text, *g.also_asked}.isdisjoint(closed)]
    gaps = found[: op.limit]
    wordings = [gist(" | ".join([gap.text, *gap.also_asked]), _QUESTION_CHARS) for gap in gaps]
    lines = [
        f"{g.count:>3}x  {day_of(g.last_asked)}  {w}{_asker(call, g)}"
        for g, w in zip(gaps, wordings, strict=True)
    ]
    return Reply(ops.GapList(len(found), gaps), listing(lines, len(found), "No gaps."))


def dismiss(op: ops.GapsDismiss, call: Call) -> Reply[ops.Gap]:
    project = call.narrowed_to(op.project)
    for gap in open_gaps(call, project):
        if key_of(op.text) in map(key_of, [gap.text, *gap.also_asked]):
            _drop(call, gap.text, project)
            return Reply(gap, f"Dismissed: {gap.text}")
    raise NotFoundError(f"{op.text!r} is not among the questions that `margent gaps` shows")


def open_gaps(call: Call, project: str | None = None) -> list[ops.Gap]:
    """Lists each question once for each project that asked it."""
    db = call.read(call.instance)
    query = (
        "SELECT project, subject, text, count, last_asked FROM gaps"
        " WHERE coalesce(project = ?, 1) ORDER BY count DESC, length(text)"
    )
    groups: dict[tuple[str, str], ops.Gap] = {}
    for asker, subject, text, count, last_asked in db.execute(query, (project,)) if db else []:
        if gap := groups.get((asker, subject)):
            gap.count, gap.last_asked = gap.count + count, max(gap.last_asked, last_asked)
            gap.also_asked.append(text)
        else:
            groups[asker, subject] = ops.Gap(text, count, last_asked, [], asker)
    return sorted(groups.values(), key=lambda gap: (gap.count, gap.last_asked), reverse=True)


def _asker(call: Call, gap: ops.Gap) -> str:
    is_own = gap.project == call.checkout.project.id
    return "" if is_own else f"  (in {call.project_name(gap.project)})"


def _likeliest(call: Call, body: MemoryBody) -> list[str]:
    """The recent questions of whose words the memory has most, one of them in its name."""
    db = call.read(call.instance)
    latest = "SELECT text, forms FROM gaps ORDER BY last_asked DESC LIMIT ?"
    rows = list(db.execute(latest, (_LATEST,))) if db else []
    named = set(stems_of(" ".join([body.term, *body.cues]))) if rows else set()
    stems = named.union(stems_of(body.value[:_QUESTION_CHARS])) if rows else named
    shares = {}
    for text, forms in rows:
        words = _decode_forms(forms)
        if not all(map(named.isdisjoint, words)):
            shares[text] = 1 - sum(map(stems.isdisjoint, words)) / len(words)
    best = sorted(shares, key=lambda text: -shares[text])[:_MOST_JUDGED]
    return [text for text in best if shares[text] >= 0.5]


def _cases(question: str, words: list[Word]) -> set[str]:
    """The little words that make it another question: "after", "not", "US"."""
    stems = {word.stem for word in words}
    parts = (Part.MARKER, Part.DENIAL, Part.NAME)
    return {t.stem for t in tokens_of(question) if t.part in parts and t.stem not in stems}


def _usual_form(word: Word) -> str:
    """Returns one form for a word and its synonyms, such as "prod" and "production"."""
    if word.role is Role.ASKING:
        return word.text
    related = thesaurus.built_in().related.get(word.stem, {})
    return min([word.stem, *(form for form in related if related[form] == thesaurus.SAME)])


def _drop(call: Call, question: str, project: str | None) -> None:
    call.write(call.instance).execute(
        "DELETE FROM gaps WHERE subject IN (SELECT subject FROM gaps WHERE text = ?)"
        " AND coalesce(project = ?, 1)",
        (question, project),
    )
