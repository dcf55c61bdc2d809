"""Where text, notes and conversations name what is changing."""

import functools
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.reports.impact.subjects import Subject
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.queries.lines import numbers_matching, redacted_lines
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.conversations import recall
from margent_daemon.sources.memory import by_path, view
from margent_daemon.sources.memory.query import candidates
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.layout import gist
from margent_daemon.text.words import stems_of
from margent_protocol.operations.chat import Hit
from margent_protocol.operations.impact import TextMention
from margent_protocol.operations.memory import Memory

_MOST_SEARCHED = 12  # names, in notes and conversations
_CONVERSATIONS = 3
_QUOTED_CHARS = 160
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]*")
_AS_CODE = ("`{}", ":{}", "{}`", "{}(")
_CLUES_AT_ONCE, _CLUE_CHARS = 500, 100  # RE2 refuses a pattern that does not fit its memory


class Spellings:
    """The ways in which text names the subjects. A plain word counts only when set as code."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        namesakes = Counter(map(posixpath.basename, subjects[0].scanned.view.files))
        self.names: list[str] = []
        near, anywhere, plain = list[str](), list[str](), list[str]()
        for subject in subjects:
            base = posixpath.basename(subject.file)
            is_unique = namesakes[base] <= 1 and "." in base
            self.names += [base] if subject.is_whole else []
            self.names += map(last_part, subject.symbols)
            if subject.is_whole:
                (anywhere if "/" in subject.file else near).append(subject.file)
                near += [base] if is_unique else []
                module = subject.file.removesuffix(".py").removesuffix("/__init__")
                if module != subject.file and "/" in (module := module.removeprefix("src/")):
                    anywhere.append(module.replace("/", "."))
            for symbol in subject.symbols:
                anywhere += [symbol] if "." in symbol else []
                name = last_part(symbol)
                (plain if _PLAIN_WORD.fullmatch(name) else anywhere).append(name)
        as_code = (one for name in plain for one in (rf"(?<=[`:]){name}", rf"{name}(?=[`(])"))
        self.at_home = _whole_words([*map(re.escape, [*anywhere, *near]), *as_code])
        self.abroad = _whole_words([*map(re.escape, anywhere)])
        # Every mention holds one of these.
        self.clues = {*anywhere, *near, *(way.format(n) for n in plain for way in _AS_CODE)}

    def suspect_lines(self, text: str) -> list[int]:
        """Finds the lines with a clue, in a time that does not grow with the clues."""
        encoded = text.encode()
        if not (sieves := [sieve for sieve in self._sieves if sieve.search(encoded)]):
            return []
        lines = text.split("\n")
        return sorted({number for sieve in sieves for number in numbers_matching(lines, sieve)})

    @functools.cached_property
    def _sieves(self) -> list[Any]:
        import re2

        clues = [re2.escape(clue[:_CLUE_CHARS].encode(errors="ignore")) for clue in self.clues]
        starts = range(0, len(clues), _CLUES_AT_ONCE)
        return [re2.compile(b"|".join(clues[at : at + _CLUES_AT_ONCE])) for at in starts]


def _whole_words(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(dict.fromkeys(patterns)) or '(?!)'})(?![\w-])")


def in_text(
    call: Call, projects: Projects, subjects: Sequence[Subject], spellings: Spellings
) -> Iterator[TextMention]:
    """Mentions in the files that are not code: READMEs, commands, rule files, CI, plans.

    One in another instance has only its place, and no text.
    """
    home, own_files = subjects[0].scanned, {one.file for one in subjects}
    for scanned in dict.fromkeys([home, *projects.in_any_instance()]):
        regex = spellings.at_home if scanned is home else spellings.abroad
        on_disk = scanned.view.on_disk
        is_quoted = scanned is home or scanned in projects.in_this_instance()
        for file in on_disk.listed(lambda name: not language_of(name)):
            call.end_if_cancelled()
            try:
                text = "" if scanned is home and file in own_files else on_disk.text(file)
            except Excluded:
                continue
            numbers = spellings.suspect_lines(text)
            lines = dict(enumerate(redacted_lines(text), 1)) if numbers else {}
            for number in numbers:
                if found := regex.search(line := lines.get(number, "")):
                    quoted = line[max(found.end() - _QUOTED_CHARS + 20, 0) :] if is_quoted else ""
                    yield TextMention(file, scanned.name, number, gist(quoted, _QUOTED_CHARS))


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
