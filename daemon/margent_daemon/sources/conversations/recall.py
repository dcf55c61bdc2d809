"""`recall`, and the quick search that other answers build on."""

import re

from margent_daemon.runtime.call import Call, InstanceStore, Reply
from margent_daemon.search import questions
from margent_daemon.sources.conversations import (
    excerpts,
    ids,
    outline,
    passages,
    selection,
    vectors,
)
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.conversations.selection import EVERYTHING, Selection
from margent_daemon.store.database import Db
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist, one_line
from margent_daemon.text.words import stems_of, telling_terms
from margent_protocol.operations import chat as ops

_CHARS_A_HIT = 500
_SHORT_CHARS, _NEIGHBOUR_CHARS = 200, 160
_TITLE_CHARS = 50
_NEAREST = 3
_SEARCHED_CHARS = 50_000
# A sentence or a line, or as many words of a long one as are sure to be shown.
_PIECE = re.compile(r".{1,120}?(?:[.!?]\s|。|$)|.{1,120}\s|.{1,120}", re.MULTILINE)


def search(call: Call, text: str, limit: int, file: str | None = None) -> list[ops.Hit]:
    """Searches by words alone, without a model. A `file` narrows it to its sessions."""
    from margent_daemon.sources.conversations import search as conversations_search

    chosen = selection.touching(call, EVERYTHING, file, whole_sessions=True) if file else EVERYTHING
    return conversations_search.search(
        call, call.stores(), text, limit, chosen, conversations_search.QUICK
    ).hits


def find(call: Call, text: str, limit: int, project: str | None = None) -> ops.Hits:
    """Finds the passages that best answer a question. Too slow for a hook."""
    chosen = selection.within(call, project, None, None)
    return thorough(call, selection.sources(call, project), text, limit, chosen)


def recall(op: ops.Recall, call: Call) -> Reply[ops.Hits]:
    text = questions.question(op.text)
    chosen = selection.within(call, op.project, op.since, op.until)
    if op.file is not None:
        chosen = selection.touching(call, chosen, op.file, whole_sessions=True)
    sources = selection.sources(call, op.project, everywhere=op.all_instances)
    found = thorough(call, sources, text, op.limit, chosen, op.limit * _CHARS_A_HIT)
    doubt = _doubt(found)
    if not found.hits:
        is_any = any(db.execute("SELECT 1 FROM chat_sessions LIMIT 1").get for _, db in sources)
        told = (doubt or "No conversation matches.") if is_any else excerpts.NONE_STORED
        wider = "" if op.all_instances else " --all-instances searches the other projects too."
        return Reply(found, told + wider, status=1)
    stores = dict(sources)
    found.next = excerpts.steps_from(stores[found.hits[0].instance], found.hits[0])
    shown = found.hits[:_NEAREST] if doubt else found.hits
    lines = [*_exchanges(stores, shown, text), excerpts.told(found.next)]
    if doubt:
        return Reply(found, "\n".join([f"{doubt} The nearest passages:", *lines]), status=1)
    return Reply(found, "\n".join(lines))


def thorough(
    call: Call,
    sources: list[InstanceStore],
    text: str,
    limit: int,
    chosen: Selection,
    chars: int = 0,
) -> ops.Hits:
    """Searches these stores by words and by meaning."""
    from margent_daemon.sources.conversations import search as conversations_search

    for instance, _ in sources:
        vectors.start(call, instance)
    return conversations_search.search(
        call, sources, text, limit, chosen, conversations_search.THOROUGH, chars
    )


def _doubt(found: ops.Hits) -> str:
    if found.unknown:
        names = " or ".join(f'"{one_line(name)}"' for name in found.unknown[:_NEAREST])
        return f"No conversation mentions {names}."
    return "No conversation seems to be about that." if found.is_weak else ""


def is_withheld(call: Call, db: Db, hit: ops.Hit) -> bool:
    """Whether a hit found earlier is a document whose file has been ignored since."""
    if hit.kind != "tool_result_doc":
        return False
    own = EVERYTHING.where("m.uuid = ?", hit.uuid)
    return selection.readable(call, [db], own) != own


def excerpt(text: str, stems: set[str], limit: int) -> str:
    """Quotes the piece of a text that has most of the stems."""
    if len(text) <= limit:
        return one_line(text)
    pieces = _PIECE.finditer(text, endpos=_SEARCHED_CHARS)
    best = max(pieces, key=lambda piece: len(stems.intersection(stems_of(piece[0]))), default=None)
    if best is None or best.end() < limit - 2:
        return gist(text, limit)
    return f"… {gist(text[best.start() :], limit)}"


def _exchanges(stores: dict[str, Db], hits: list[ops.Hit], question: str) -> list[str]:
    """Quotes each hit once. A short one comes with the other half of its exchange."""
    stems = {form for term in telling_terms(question) for form in term.forms}
    found = {hit.uuid: hit for hit in hits}
    seen: set[str] = set()
    titled: set[str] = set()
    lines = []
    for hit in hits:
        is_short = len(hit.passage) <= _SHORT_CHARS
        borders_one = any(each and each.uuid in seen for each in (hit.before, hit.after))
        is_bystander = is_short and borders_one and stems.isdisjoint(stems_of(hit.passage))
        if hit.uuid in seen or is_bystander:
            continue
        db = stores[hit.instance]
        session, message = ids.short(db, hit.session), ids.short(db, hit.uuid)
        pair = (hit, hit.after) if hit.kind == "human" else (hit.before, hit)
        said = [m for m in pair if m and (m is hit or (is_short and _is_context(m, hit, found)))]
        title = "" if hit.session in titled else _title(db, hit.session, said)
        titled.add(hit.session)
        day = day_of(hit.at) + (" (earlier)" if hit.is_earlier else "")
        lines.append(f"[{message}] {day}, {hit.project}, session {session}{title}")
        for each in (each for each in said if each.uuid not in seen):
            seen.add(each.uuid)
            own = found.get(each.uuid)
            text = own.passage if own else excerpt(each.text, stems, _NEIGHBOUR_CHARS)
            lines.append(f"  {speaker(each.kind, each.tool)}: {text}")
    return lines


def _is_context(message: ops.Message, hit: ops.Hit, found: dict[str, ops.Hit]) -> bool:
    """Tells whether a neighbour is another's, says something, and needs no mark of its own."""
    is_marked = message.uuid in found and found[message.uuid].is_earlier and not hit.is_earlier
    if is_marked or message.kind == hit.kind:
        return False
    return not passages.is_filler(message.kind, message.tool, message.text)


def _title(db: Db, session: str, quoted: list[ops.Message]) -> str:
    """Returns a heading's ending that names the conversation, unless a quotation does."""
    title = outline.title(
        db, db.execute("SELECT n FROM chat_sessions WHERE id = ?", (session,)).get
    )
    is_quoted = any(one_line(each.text[:_SHORT_CHARS]).startswith(title) for each in quoted)
    return "" if is_quoted else f": {gist(title, _TITLE_CHARS)}"
