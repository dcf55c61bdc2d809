"""`suggestions`: what the user has said that could be a rule, to accept or to dismiss."""

import contextlib
import itertools
import re
from collections.abc import Iterator

import msgspec

from margent_daemon.indexing.rebuild import Index
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import capture
from margent_daemon.sources.experience import instruction_index
from margent_daemon.sources.experience.gists import Gist, gist_of, relation
from margent_daemon.sources.experience.instructions import Kind
from margent_daemon.sources.memory import index, permissions
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.store.database import Db
from margent_daemon.store.portable import of_table
from margent_daemon.store.write_lock import BusyError
from margent_daemon.text.clock import day_of
from margent_daemon.text.id_prefix import the_one
from margent_daemon.text.layout import one_line
from margent_daemon.text.words import any_of, telling_terms
from margent_protocol.errors import InputError
from margent_protocol.operations import suggestions as ops
from margent_protocol.operations.chat_ingest import ChatIndexed, IndexChat
from margent_protocol.operations.memory import Add, Added

_MOST_PICKED = 5
_MEMORIES_COMPARED = 10
_MEMORY_CHARS = 8_000
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s|\n")

# Each topic's latest general wording, unless the topic was ended. What was reversed does not count.
_OPEN = """
SELECT i.id, uuid, text, (SELECT id FROM chat_sessions WHERE n = session), at,
    min(count(DISTINCT session), count(DISTINCT origin), count(DISTINCT at)) AS sessions,
    kind, project, wanted, forbidden, max((kind != 'EXAMPLE') || at)
FROM instructions i
WHERE coalesce(project = ?, 1) AND kind != 'PERMISSION'
    AND (? OR topic NOT IN (
        SELECT topic FROM suggestions_ended JOIN instructions USING (id) WHERE NOT is_undone
    ))
    AND NOT EXISTS (
        SELECT 1 FROM instruction_reversals r JOIN instructions later ON later.id = r.instruction
        WHERE r.topic = i.topic AND later.at > i.at
    )
GROUP BY topic ORDER BY sessions DESC, at DESC, i.id
"""
_SIMILAR_MEMORIES = """
SELECT n FROM memory_text CROSS JOIN memories ON n = memory_text.rowid
WHERE memory_text MATCH ? AND coalesce(project = ?, 1) ORDER BY rank LIMIT ?
"""


class Ended(msgspec.Struct):
    """An instruction that was accepted or dismissed. Its id tells nothing of its words."""

    id: str
    project: str
    at: str
    is_undone: int = 0  # the row stays, so that other machines hear of it


ENDED = of_table("ended suggestion", Ended, "suggestions_ended", "excluded.at > at")


def list_(op: ops.Suggestions, call: Call) -> Reply[ops.SuggestionList]:
    if not call.settings.learning:
        return Reply(ops.SuggestionList([]), "Nothing is suggested while `learning` is off.")
    refresh(call)
    project = call.narrowed_to(op.project) or call.checkout.project.id
    found = list(itertools.islice(waiting(call, project), op.limit + 1))
    result = ops.SuggestionList(found[: op.limit], len(found) > op.limit)
    if not found:
        return Reply(result, "No suggestions. Lasting instructions that you give agents come here.")
    lines = [f"{each.id}  {described(each)}" for each in result.suggestions]
    lines += ["There are more. Raise --limit for them."] if result.has_more else []
    lines += ["", "`margent suggestions accept ID` makes a rule of one; `dismiss ID` ends it."]
    return Reply(result, "\n".join(lines))


def accept(op: ops.SuggestionsAccept, call: Call) -> Reply[Added]:
    from margent_daemon.sources.memory import add

    reworded = ["--text", op.text] if op.text else []
    permissions.refuse_agent(call, "accept a suggestion", "suggestions", "accept", op.id, *reworded)
    chosen = _named(call, op.id)
    text, kind = one_line(op.text or chosen.text), op.kind or chosen.kind
    source = f"conversation {chosen.session} on {day_of(chosen.at)}"
    _end(call, chosen)
    return add.add(
        Add(text, text, kind, source=source, is_global=op.is_global), call, chosen.project
    )


def dismiss(op: ops.SuggestionsDismiss, call: Call) -> Reply[ops.Suggestion]:
    words = ["suggestions", "dismiss", op.id, *(["--undo"] if op.undo else [])]
    permissions.refuse_agent(call, "dismiss what the user said", *words)
    chosen = _named(call, op.id, with_ended=op.undo)
    _end(call, chosen, undo=op.undo)
    if op.undo:
        return Reply(chosen, f"Brought back {chosen.id}.")
    return Reply(chosen, f"Dismissed {chosen.id}. It will not be suggested or quoted again.")


def described(suggestion: ops.Suggestion) -> str:
    times = f", one of {suggestion.sessions:,} sessions" if suggestion.sessions > 1 else ""
    return f'"{one_line(suggestion.text)}" ({day_of(suggestion.at)}{times})'


def waiting(call: Call, project: str | None) -> Iterator[ops.Suggestion]:
    """Yields the suggestions that no memory says yet, the most repeated first."""
    for suggestion, gist in _open(call, project) if call.settings.learning else ():
        if not _is_remembered(call, suggestion, gist):
            yield suggestion


def index_chat(op: IndexChat, call: Call) -> Reply[ChatIndexed]:
    """Keeps conversations, and then learns from them."""
    reply = capture.index_chat(op, call)
    with contextlib.suppress(InputError):  # an ignored folder has no store to learn in
        refresh(call)
    return reply


def refresh(call: Call) -> None:
    """Learns now, unless a long write holds the store."""
    with contextlib.suppress(BusyError):
        learn(call)
    call.commit()


def learn(call: Call) -> None:
    """Reads new messages, and updates the picks of their projects and of the caller's."""
    if call.settings.learning:
        changed = instruction_index.catch_up(call, call.instance)
        for project in changed | {call.checkout.project.id}:
            _pick(call, project)
            call.commit()


def _pick(call: Call, project: str) -> None:
    """Stores the few suggestions that hooks may bring up: the most repeated, and the latest."""
    if not (db := call.read(call.instance)):
        return
    by_repeats = _open(call, project)
    picks = set()
    for ranked in (by_repeats, sorted(by_repeats, key=lambda pair: pair[0].at, reverse=True)):
        new = (each for each, gist in ranked if not _is_remembered(call, each, gist))
        picks |= {(each.id, each.sessions) for each in itertools.islice(new, _MOST_PICKED)}
    query = "SELECT id, sessions FROM instruction_picks WHERE project = ?"
    if picks != set(db.execute(query, (project,))):
        db = call.write(call.instance, durable=False)
        db.execute("DELETE FROM instruction_picks WHERE project = ?", (project,))
        db.executemany(
            "REPLACE INTO instruction_picks"
            " SELECT id, topic, project, ?2 FROM instructions WHERE id = ?1",
            picks,
        )


def _open(
    call: Call, project: str | None, *, with_ended: bool = False
) -> list[tuple[ops.Suggestion, Gist]]:
    db, found = call.read(call.instance), []
    for row in db.execute(_OPEN, (project, with_ended)) if db else ():
        id_, uuid, text, session, at, sessions, kind, own_project, *words, _ = row
        becomes: ops.Becomes = "preference" if kind == Kind.PREFERENCE.name else "rule"
        suggestion = ops.Suggestion(id_, uuid, text, session, at, sessions, becomes, own_project)
        found.append((suggestion, instruction_index.stored_gist(*words)))
    return found


def _is_remembered(call: Call, suggestion: ops.Suggestion, gist: Gist) -> bool:
    """Whether a memory says the same, or has since said the opposite."""
    if not (forms := {form for term in telling_terms(suggestion.text) for form in term.forms}):
        return False
    sought = (any_of(sorted(forms | gist.words)), suggestion.project, _MEMORIES_COMPARED)
    for _, db in memory_stores(call):
        numbers = [n for (n,) in db.execute(_SIMILAR_MEMORIES, sought)]
        for memory in index.MEMORIES.numbered(db, numbers):
            value = memory.body.value[:_MEMORY_CHARS]
            sentences = _SENTENCE_BREAK.split(value)
            relations = {relation(gist, gist_of(each)) for each in sentences}
            is_overruled = "opposite" in relations and memory.updated > suggestion.at
            if "same" in relations or is_overruled or suggestion.text in value:
                return True
    return False


def _named(call: Call, typed: str, *, with_ended: bool = False) -> ops.Suggestion:
    """Finds a suggestion by the id of any of its wordings, since a new one takes over."""
    db = call.read(call.instance)
    query = (
        "SELECT other.id, named.id FROM instructions named JOIN instructions other USING (topic)"
        " WHERE instr(named.id, ?) = 1"
    )
    by_id = {each.id: each for each, _ in _open(call, None, with_ended=with_ended)}
    rows = db.execute(query, (typed.strip().casefold(),)) if db else ()
    candidates = [(said, by_id[id_]) for id_, said in rows if id_ in by_id]
    return the_one(typed, candidates, f"there is no suggestion {typed!r}")


def _end(call: Call, suggestion: ops.Suggestion, *, undo: bool = False) -> None:
    db, topic = call.write(call.instance), "(SELECT topic FROM instructions WHERE id = ?1)"
    db.execute(
        "REPLACE INTO suggestions_ended"
        f" SELECT id, project, ?2, ?3 FROM instructions WHERE topic = {topic}",
        (suggestion.id, call.now(), undo),
    )
    db.execute(f"DELETE FROM instruction_picks WHERE topic = {topic}", (suggestion.id,))
    if undo:
        _pick(call, suggestion.project)


def _is_whole(db: Db) -> bool:
    query = "SELECT count(*) FROM instructions WHERE message NOT IN (SELECT n FROM chat_messages)"
    return not db.execute(query).get


def _rebuild(call: Call, instance: str) -> None:
    instruction_index.start_over(call.write(instance, durable=False))
    if call.settings.learning:
        changed = instruction_index.catch_up(call, instance)
        for project in changed if instance == call.instance else ():
            _pick(call, project)


INDEX = Index("suggestions", _is_whole, _rebuild)
