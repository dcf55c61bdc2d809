"""Where text, notes and conversations name what is changing."""

import posixpath
from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from margent_daemon.reports.impact.subjects import Subject
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import DEFAULT
from margent_daemon.sources.code.queries import doubts, implicit, text_search
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.spellings import Spellings
from margent_daemon.sources.conversations import recall
from margent_daemon.sources.memory import by_path, view
from margent_daemon.sources.memory.query import candidates
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.words import stems_of
from margent_protocol.operations.chat import Hit
from margent_protocol.operations.code import TextMention
from margent_protocol.operations.impact import Reach
from margent_protocol.operations.memory import Memory

_MOST_SEARCHED = 12  # names, in notes and conversations
_CONVERSATIONS = 3
_MOST_LOOSELY_SPELT = 20  # subjects


def spellings_of(subjects: Sequence[Subject], reach: Reach) -> Spellings:
    """Spells the subjects: a diff's only strictly, unless nothing seems to depend on it."""
    is_loose = len(subjects) == 1 or (not reach.direct and len(subjects) <= _MOST_LOOSELY_SPELT)
    spellings = Spellings()
    for scanned, file, symbols, is_whole, _ in subjects:
        if is_whole or DEFAULT in symbols:
            is_unique, is_used = doubts.is_unique(scanned, file), bool(reach.direct)
            spellings.add_file(file, is_unique=is_unique, is_loose=is_loose, is_used=is_used)
        for symbol in symbols:
            if symbol != DEFAULT:
                spellings.add_symbol(file, symbol, is_loose=is_loose and not is_whole)
    return spellings


def at_home(
    call: Call, subjects: Sequence[Subject], spellings: Spellings, reach: Reach
) -> text_search.Findings:
    """Finds the mentions in the subjects' project, but for the lines that are dependents."""
    home = subjects[0].scanned
    whole = {one.file for one in subjects if one.is_whole}
    listed = {
        (one.file, line)
        for one in (*reach.direct, *reach.possible)
        for line in one.lines
        if one.project == home.name
    }
    settled = text_search.settled(home, set(spellings.names))

    def skipped(file: str, lines: dict[int, str]) -> Container[int]:
        known = lines if file in whole else settled(file, lines)
        return {number for number in lines if number in known or (file, number) in listed}

    return text_search.search(call, home, spellings, skipped)


def abroad(
    call: Call, projects: Projects, home: Scanned, spellings: Spellings
) -> Iterator[TextMention]:
    """Finds the mentions in other projects. One in another instance has no text."""
    for scanned in projects.in_any_instance():
        if scanned is not home:
            is_quoted = scanned in projects.in_this_instance()
            found = text_search.search(call, scanned, spellings, lambda *_: (), is_home=False)
            yield from (one if is_quoted else replace(one, text="") for one in found.mentions)


def note_implicit_uses(subjects: Sequence[Subject], reach: Reach) -> None:
    """Fills in how a language, a framework or outside code reaches the subjects."""
    for scanned, file, symbols, is_whole, _ in subjects[:_MOST_LOOSELY_SPELT]:
        if not is_whole:
            definition = next(d for d in scanned.facts(file).definitions if d.name in symbols)
            doubts.note_implicit_uses(reach, Found(scanned, file, definition))
        elif language_of(file):
            prefix = f"{file}: " if len(subjects) > 1 else ""
            reach.implicit += [prefix + reason for reason in implicit.of_file(scanned, file)]


def in_memories(call: Call, subjects: Sequence[Subject], spellings: Spellings) -> list[Memory]:
    """Finds the memories that cover, rest on or name the file. Catch-alls come last."""
    scanned = subjects[0].scanned
    matches = [
        (match, subject)
        for subject in subjects
        for match in by_path.matching(call, by_path.locate(call, _path(scanned, subject.file)))
    ]
    bound = [
        (match.is_catch_all, found)
        for match, subject in matches
        if _concerns((found := match.load()).record.body.symbol, subject)
    ]
    phrases = [" ".join(stems_of(name)) for name in spellings.names[:_MOST_SEARCHED]]
    effort = candidates.THOROUGH
    naming = [
        (False, found)
        for source in memory_stores(call, scanned.view.checkout)
        for phrase in filter(None, phrases)
        for candidate in candidates.read(
            source, candidates.ranked(source, f'"{phrase}"', effort, None), effort
        )
        if not (body := (found := candidate.load()).record.body).muted
        and (
            spellings.at_home
            if found.record.project == scanned.view.checkout.project.id
            else spellings.abroad
        ).search(f"{body.term} {body.value}")
    ]
    ranked = sorted([*bound, *naming], key=lambda row: row[0])
    return [view.shown(call, one) for one in {f.record.id: f for _, f in ranked}.values()]


def _concerns(symbol: str | None, subject: Subject) -> bool:
    """Whether a memory's source is the subject, and not another symbol of its file."""
    return (
        subject.is_whole
        or not symbol
        or any(
            f".{symbol}." in f".{name}." or symbol.startswith(f"{name}.")
            for name in subject.symbols
        )
    )


def in_conversations(call: Call, subjects: Sequence[Subject], spellings: Spellings) -> list[Hit]:
    """Finds messages that name the subject, and then those of sessions that touched it."""
    asked = " ".join(spellings.names[:_MOST_SEARCHED])
    hits = [hit for hit in recall.search(call, asked, 20) if spellings.at_home.search(hit.text)]
    first = subjects[0]
    if len(hits) < _CONVERSATIONS:
        topic = " ".join(name.partition(".")[0] for name in spellings.names[:_MOST_SEARCHED])
        hits += recall.search(call, topic, _CONVERSATIONS, _path(first.scanned, first.file))
    return [*{hit.uuid: hit for hit in hits}.values()][:_CONVERSATIONS]


def _path(scanned: Scanned, file: str) -> str:
    return posixpath.join(scanned.view.checkout.root, file)
