"""`recall`, and the quick search that other answers build on."""

import re

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search import questions
from margent_daemon.sources.conversations import excerpts, ids, outline, selection
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.conversations.selection import EVERYTHING
from margent_daemon.store.database import Db
from margent_daemon.text.clock import day_of
from margent_daemon.text.layout import gist, one_line
from margent_daemon.text.words import stems_of, telling_terms
from margent_protocol.operations import chat as ops

_HIT_CHARS, _NEIGHBOUR_CHARS = 280, 160
_TITLE_CHARS = 60
_SEARCHED_CHARS = 50_000
# A sentence or a line, or as many words of a long one as are sure to be shown.
_PIECE = re.compile(r".{1,120}?(?:[.!?]\s|。|$)|.{1,120}\s|.{1,120}", re.MULTILINE)


def search(call: Call, text: str, limit: int, file: str | None = None) -> list[ops.Hit]:
    """Searches by words alone, without a model. A `file` narrows it to its sessions."""
    from margent_daemon.sources.conversations import search as conversations_search

    chosen = selection.touching(call, EVERYTHING, file, whole_sessions=True) if file else EVERYTHING
    return conversations_search.search(
        call, call.stores(), text, limit, chosen, conversations_search.QUICK
    )


def find(call: Call, text: str, limit: int) -> ops.Hits:
    """Finds the passages that best answer a question. Too slow for a hook."""
    from margent_daemon.sources.conversations import search as conversations_search

    hits = conversations_search.search(
        call, call.stores(), text, limit, EVERYTHING, conversations_search.THOROUGH
    )
    stems = {form for term in telling_terms(text) for form in term.forms}
    for hit in hits:
        hit.passage = excerpt(hit.text, stems, _HIT_CHARS)
    return ops.Hits(hits, [])


def recall(op: ops.Recall, call: Call) -> Reply[ops.Hits]:
    from margent_daemon.sources.conversations import search as conversations_search

    text = questions.question(op.text)
    chosen = selection.within(call, op.project, op.since, op.until)
    if op.file is not None:
        chosen = selection.touching(call, chosen, op.file, whole_sessions=True)
    sources = selection.sources(call, op.project, everywhere=op.all_instances)
    hits = conversations_search.search(
        call, sources, text, op.limit, chosen, conversations_search.THOROUGH
    )
    if not hits:
        is_any = any(db.execute("SELECT 1 FROM chat_sessions LIMIT 1").get for _, db in sources)
        told = "No conversation matches." if is_any else excerpts.NONE_STORED
        wider = "" if op.all_instances else " --all-instances searches the other projects too."
        return Reply(ops.Hits([], []), told + wider, status=1)
    stores = dict(sources)
    steps = excerpts.steps_from(stores[hits[0].instance], hits[0])
    lines = [*_exchanges(stores, hits, text), excerpts.told(steps)]
    return Reply(ops.Hits(hits, steps), "\n".join(lines))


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
    """Pairs a prompt with its answer, and anything else with what led to it, once each."""
    stems = {form for term in telling_terms(question) for form in term.forms}
    found = {hit.uuid for hit in hits}
    seen: set[str] = set()
    titled: set[str] = set()
    lines = []
    for hit in hits:
        borders_one = any(each and each.uuid in seen for each in (hit.before, hit.after))
        is_bystander = borders_one and stems.isdisjoint(stems_of(hit.text[:_SEARCHED_CHARS]))
        if hit.uuid in seen or is_bystander:
            continue
        db = stores[hit.instance]
        session, message = ids.short(db, hit.session), ids.short(db, hit.uuid)
        pair = (hit, hit.after) if hit.kind == "human" else (hit.before, hit)
        title = "" if hit.session in titled else _title(db, hit.session, pair)
        titled.add(hit.session)
        lines.append(f"[{message}] {day_of(hit.at)}, {hit.project}, session {session}{title}")
        for each in pair:
            if each and each.uuid not in seen:
                seen.add(each.uuid)
                limit = _HIT_CHARS if each.uuid in found else _NEIGHBOUR_CHARS
                lines.append(
                    f"  {speaker(each.kind, each.tool)}: {excerpt(each.text, stems, limit)}"
                )
    return lines


def _title(db: Db, session: str, quoted: tuple[ops.Message | None, ...]) -> str:
    """Returns a heading's ending that names the conversation, unless a quotation does."""
    title = outline.title(
        db, db.execute("SELECT n FROM chat_sessions WHERE id = ?", (session,)).get
    )
    is_quoted = any(each and one_line(each.text[:_HIT_CHARS]).startswith(title) for each in quoted)
    return "" if is_quoted else f": {gist(title, _TITLE_CHARS)}"
