"""Ever longer reads of one conversation: `digest`, `decisions`, `focus` and `full`.

Each names the next, with a cost that is measured on the text which that read would give.
"""

import itertools
from collections.abc import Iterable, Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import (
    choices,
    documents,
    ids,
    latest,
    outline,
    selection,
    summary,
)
from margent_daemon.sources.conversations.decisions import decisions_in, line, message_of, quote
from margent_daemon.sources.conversations.ids import short
from margent_daemon.sources.conversations.pages import page_text, split, verbatim
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.conversations.selection import EVERYTHING, IS_SPOKEN
from margent_daemon.store.database import Db
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import counted, gist, listing, tokens_in
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import chat as ops

NONE_STORED = "No conversations are stored here yet; `margent index-chat` reads them in."

_DIGEST_TOKENS = 100
_DIGEST_CHARS = 340  # which leaves room for the heading and the next step
_TITLE_CHARS = 50
_FOCUSED_CHARS, _BESIDE_CHARS = 2_400, 600
_LATEST_SESSIONS = 20
_FOOTER_TOKENS = 15
_AROUND = ops.Focus("").around
_DECISIONS_SHOWN = ops.Decisions().limit


def digest(op: ops.Digest, call: Call) -> Reply[ops.Summary]:
    (_, db), session, id_, _ = ids.resolve(call, op.session)
    query = "SELECT title, started, ended, messages FROM chat_sessions WHERE n = ?"
    title, started, ended, count = db.execute(query, (session,)).get
    request, end = outline.first_request(db, session), outline.outcome(db, session)
    picked = summary.digest(request, choices.of_session(db, session), end, _DIGEST_CHARS)
    sentences = [quote(db, said, short(db, said.uuid), id_) for said in picked]
    if decided := decisions_in(db, session, id_)[-_DECISIONS_SHOWN:]:
        steps = [_step(f"decisions {short(db, id_)}", "\n".join(map(line, decided)))]
    else:
        steps = _onwards(call, db, sentences, id_)
    heading = [day_of(started), counted(count, "message"), gist(title or "", _TITLE_CHARS)]
    lines = [", ".join(filter(None, heading)), *(f"{s.kind}: {s.text}" for s in sentences)]
    if end.is_interrupted:
        lines.append("The last turn was interrupted.")
    title = outline.title(db, session) or None
    result = ops.Summary(id_, title, started, ended, count, sentences, steps)
    return Reply(result, "\n".join([*lines, told(steps)]))


def decisions(op: ops.Decisions, call: Call) -> Reply[ops.Decided]:
    if op.session is None:
        sessions = [
            (db, one.n, one.id)
            for _, db in call.stores()
            for one in latest.with_content(db, "1", (), _LATEST_SESSIONS)
        ]
    else:
        (_, db), session, id_, _ = ids.resolve(call, op.session)
        sessions = [(db, session, id_)]
    if not sessions:
        return Reply(ops.Decided(0, [], []), NONE_STORED, status=1)
    found = sorted((q for each in sessions for q in decisions_in(*each)), key=lambda q: q.at)
    kept = found[max(len(found) - op.limit, 0) :]
    id_ = kept[-1].session if kept else sessions[0][2]
    steps = _onwards(call, next(db for db, _, other in sessions if other == id_), kept, id_)
    lines = [listing([*map(line, kept)], len(found), "No sentence states a decision.")]
    if kept:
        lines.append(f"To keep one as a memory: decisions promote {kept[-1].id}")
    text = "\n".join([*lines, told(steps)])
    return Reply(ops.Decided(len(found), kept, steps), text, status=0 if found else 1)


def focus(op: ops.Focus, call: Call) -> Reply[ops.Exchange]:
    found = ids.resolve(call, message_of(op.id))
    db, id_ = found.source.db, found.session_id
    centre = found.message or _place_in(call, found, op.about)
    for copy in documents.Screen(call).withheld(db, [centre]):
        raise InputError(
            f"{op.id} is a copy of {copy.file}, which is withheld: {copy.reason}. "
            "`margent review` gives the command that erases it."
        )
    around = _around(db, centre, op.around)
    uuid = around[centre].uuid
    steps = [_full_step(call, db, id_, uuid)]
    heading = f"{day_of(around[centre].at)}, session {short(db, id_)}"
    text = "\n".join([heading, _exchange_text(around.values(), uuid), told(steps)])
    return Reply(ops.Exchange(id_, uuid, list(around.values()), steps), text)


def full(op: ops.Full, call: Call) -> Reply[ops.Transcript]:
    (_, db), _, id_, _ = ids.resolve(call, op.session)
    pages, name = _pages(call, db, id_), short(db, id_)
    if op.page > len(pages):
        raise InputError(f"session {name} has only {counted(len(pages), 'page')}")
    page, rest = pages[op.page - 1], pages[op.page :]
    steps = [_step(f"full {name} --page {op.page + 1}", page_text(p)) for p in rest[:1]]
    heading = f"Session {name}, page {op.page} of {len(pages)}"
    text = "\n".join([heading, page_text(page), told(steps) if steps else "The end."])
    return Reply(ops.Transcript(id_, op.page, len(pages), page, steps), text)


def steps_from(db: Db, hit: ops.Hit) -> list[ops.Step]:
    return [ops.Step(f"digest {short(db, hit.session)}", _DIGEST_TOKENS), _focus_step(db, hit.uuid)]


def told(steps: Iterable[ops.Step]) -> str:
    return "Next: " + " or ".join(
        f"margent {step.command} (~{step.tokens:,} tokens)" for step in steps
    )


def _step(command: str, text: str) -> ops.Step:
    return ops.Step(command, round(tokens_in(text) + _FOOTER_TOKENS, -1))


def _onwards(call: Call, db: Db, quoted: Sequence[ops.Quote], session: str) -> list[ops.Step]:
    return [_focus_step(db, quoted[-1].uuid) if quoted else _full_step(call, db, session)]


def _focus_step(db: Db, uuid: str) -> ops.Step:
    centre = db.execute("SELECT min(n) FROM chat_messages WHERE uuid = ?", (uuid,)).get
    text = _exchange_text(_around(db, centre, _AROUND).values(), uuid)
    return _step(f"focus {short(db, uuid)}", text)


def _full_step(call: Call, db: Db, session: str, uuid: str | None = None) -> ops.Step:
    pages = _pages(call, db, session)
    at = next((at for at, page in enumerate(pages) if any(m.uuid == uuid for m in page)), 0)
    flag = f" --page {at + 1}" if at else ""
    return _step(f"full {short(db, session)}{flag}", page_text(pages[at]))


def _pages(call: Call, db: Db, session: str) -> list[list[ops.Message]]:
    chosen = selection.readable(call, [db], EVERYTHING.in_session(session))
    rows = db.execute(f"SELECT n FROM chat_messages m WHERE {chosen.condition}", chosen.values)
    return split(selection.messages(db, [n for (n,) in rows]).values())


def _place_in(call: Call, found: ids.Reference, about: str | None) -> int:
    """The session's best match for the words, or else its start."""
    from margent_daemon.sources.conversations import search

    chosen = selection.readable(call, [found.source.db], EVERYTHING.in_session(found.session_id))
    if about:
        hits = search.search(call, [found.source], about, 1, chosen, search.THOROUGH).hits
        chosen = chosen.where("uuid = ?", hits[0].uuid if hits else "")
    query = f"SELECT min(n) FROM chat_messages m WHERE {chosen.condition}"
    place: int | None = found.source.db.execute(query, chosen.values).get
    if place is None:
        raise NotFoundError("no message of that session matches")
    return place


def _around(db: Db, centre: int, turns: int) -> dict[int, ops.Message]:
    """Returns a message with the turns on both sides, but not the tool calls between."""
    query = (
        f"SELECT n FROM chat_messages WHERE {IS_SPOKEN}"
        " AND session = (SELECT session FROM chat_messages WHERE n = ?1) AND n {} LIMIT ?2"
    )
    sides = ("< ?1 ORDER BY n DESC", "> ?1 ORDER BY n")
    rows = itertools.chain(*(db.execute(query.format(side), (centre, turns)) for side in sides))
    return selection.messages(db, [centre, *(n for (n,) in rows)])


def _exchange_text(messages: Iterable[ops.Message], uuid: str) -> str:
    lines = []
    for message in messages:
        mark, limit = ("> ", _FOCUSED_CHARS) if message.uuid == uuid else ("", _BESIDE_CHARS)
        text = message.text if len(message.text) <= limit else f"{message.text[:limit]} …"
        lines.append(verbatim(mark + speaker(message.kind, message.tool), text))
    return "\n".join(lines)
