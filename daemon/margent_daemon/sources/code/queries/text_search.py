"""Looking for a name in all of a project's text, where the graph does not see it.

A line counts only if it still matches once redacted, so a search cannot spell out a secret.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from margent_daemon.indexing import file_filters
from margent_daemon.indexing.project_files import Excluded, Oversized
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of, suffix_of
from margent_daemon.sources.code.graph.resolution import Resolution
from margent_daemon.sources.code.graph.symbols import Symbol, last_part
from margent_daemon.sources.code.queries import file_kinds
from margent_daemon.sources.code.queries.lines import redacted_lines
from margent_daemon.sources.code.queries.names import name_around
from margent_daemon.sources.code.queries.projects import Scanned
from margent_daemon.sources.code.queries.spellings import Spellings
from margent_daemon.text.decoder import text_of
from margent_daemon.text.layout import counted, gist
from margent_protocol.operations.code import TextKind, TextMention

_MOST_FILES = 200  # redacting is the slow part, so only the likeliest are
_MOST_FILES_OF_A_WORD = 20
_QUOTED_CHARS = 120
_FILES_NAMED = 3
NOT_PARSED = "Not parsed, only searched for the name"
ORDER: tuple[TextKind, ...] = ("program", "test", "prose", "bulk")

Sieve = Callable[[str, dict[int, str]], Container[int]]  # of a file's lines, those to pass over


class Findings(NamedTuple):
    mentions: list[TextMention]  # by file, the likeliest use first
    unread: list[str]  # what was not parsed, or not searched


class _Hits(NamedTuple):
    rank: tuple[object, ...]
    file: str
    kinds: dict[int, TextKind]  # by line


def search(
    call: Call, scanned: Scanned, spellings: Spellings, skipped: Sieve, *, is_home: bool = True
) -> Findings:
    """Finds the lines that name something. Another project's source files are not searched."""
    on_disk = scanned.view.on_disk
    found: list[_Hits] = []
    languages, generated, oversized = Counter[str](), list[str](), list[str]()
    for file in on_disk.listed(lambda name: is_home or not language_of(name)):
        call.end_if_cancelled()
        try:
            data = on_disk.read_even_generated(file)
        except Excluded as excluded:
            oversized += [file] if isinstance(excluded, Oversized) else []
            continue
        if not language_of(file):
            languages.update([suffix_of(file)] if file_kinds.is_program(file) else [])
        elif not scanned.view.tree.has(file) and file_filters.is_generated(file, data):
            generated.append(file)
        # NULs may be those of UTF-16, in which the clues look different.
        if spellings.may_be_in(text_of(data).encode() if b"\0" in data else data):
            found += _hits(scanned, file, data, spellings, skipped, is_home)
    found.sort()
    most = _MOST_FILES_OF_A_WORD if spellings.is_common else _MOST_FILES
    mentions = [
        mention for hits in found[:most] for mention in _mentions(scanned, hits, spellings, is_home)
    ]
    unread = [*_unread(languages, generated, scanned.view.unparsed(), oversized)]
    if len(found) > most:
        unread.append(f"The name is common, so only the likeliest {most} files were taken.")
    return Findings(mentions, unread)


def settled(scanned: Scanned, names: Container[str]) -> Sieve:
    """Makes a sieve for the lines where the graph knows what the name or the import means."""
    resolution = Resolution()

    def sieve(file: str, lines: dict[int, str]) -> set[int]:
        facts, module = scanned.facts(file), Symbol(scanned, file, None)
        known = {one.line for one in facts.definitions if last_part(one.name) in names}
        for use in facts.uses:
            places = [at for at, step in enumerate(use.name.path, 1) if step in names]
            is_imported = use.name.root >= 0 and facts.imports[use.name.root].name in names
            if (places or is_imported) and not lines.keys().isdisjoint(use.lines):
                steps = resolution.steps(module, use.name)
                if all(at < len(steps) and steps[at] for at in places or [0]):
                    known.update(use.lines)
        for one in facts.imports:
            opening = f"from {one.module} import"
            own = [n for n, line in lines.items() if n == one.line or opening in line]
            known.update(own if own and scanned.locate(file, one) else ())
        return known

    return sieve


def _hits(
    scanned: Scanned, file: str, data: bytes, spellings: Spellings, skipped: Sieve, is_home: bool
) -> Iterator[_Hits]:
    lines = text_of(data).split("\n")
    kinds: dict[int, TextKind] = {}
    of_file = file_kinds.kind_of(file, data)
    for number in spellings.suspect_lines(lines):
        is_comment = of_file != "bulk" and file_kinds.is_comment(lines[number - 1])
        kind = "prose" if is_comment else of_file
        if _regex(spellings, file, kind, is_home).search(lines[number - 1]):
            kinds[number] = kind
    passed = skipped(file, {number: lines[number - 1] for number in kinds}) if kinds else ()
    if kinds := {number: kind for number, kind in kinds.items() if number not in passed}:
        ranks = {
            n: (ORDER.index(kind), not spellings.exact.search(lines[n - 1]))
            for n, kind in kinds.items()
        }
        best = min(ranks.values())
        if spellings.is_common:
            kinds = {n: kind for n, kind in kinds.items() if ranks[n] == best}
        shared = posixpath.commonprefix([file, *spellings.files[:1]]).count("/")
        best_first = {n: kinds[n] for n in sorted(kinds, key=ranks.__getitem__)}
        # The graph has seen source files, so other programs tell more. Comments precede manuals.
        is_later = bool(language_of(file)) != (ORDER[best[0]] == "prose")
        yield _Hits((*best, is_later, -shared), file, best_first)


def _regex(spellings: Spellings, file: str, kind: TextKind, is_home: bool) -> re.Pattern[str]:
    if not is_home:
        return spellings.abroad
    if kind == "prose":
        return spellings.at_home
    return spellings.in_source if language_of(file) else spellings.in_configuration


def _mentions(
    scanned: Scanned, hits: _Hits, spellings: Spellings, is_home: bool
) -> Iterator[TextMention]:
    try:
        text = text_of(scanned.view.on_disk.read_even_generated(hits.file))
    except Excluded:
        return
    lines, facts = dict(enumerate(redacted_lines(text), 1)), scanned.facts(hits.file)
    for number, kind in hits.kinds.items():
        line = lines.get(number, "")
        if found := _regex(spellings, hits.file, kind, is_home).search(line):
            quoted = "" if kind == "bulk" else quote(line, found.end())
            within = name_around(facts, number)
            yield TextMention(hits.file, scanned.name, number, quoted, kind, within)


def quote(line: str, up_to: int = 0) -> str:
    """Shortens a line so that what ends at `up_to` still shows."""
    is_short = len(line.strip()) <= _QUOTED_CHARS
    return gist(line if is_short else line[max(up_to - _QUOTED_CHARS + 20, 0) :], _QUOTED_CHARS)


def _unread(
    languages: Counter[str], generated: list[str], unparsed: list[str], oversized: list[str]
) -> Iterator[str]:
    as_text = [counted(count, f"{suffix} file") for suffix, count in languages.most_common()]
    as_text += _some(generated, "generated") + _some(unparsed, "with syntax errors")
    if as_text:
        yield f"{NOT_PARSED}: {'; '.join(as_text)}."
    yield from (f"Not searched: {files}." for files in _some(oversized, "too large"))


def _some(files: list[str], why: str) -> list[str]:
    others = f" and {len(files) - _FILES_NAMED:,} more" if len(files) > _FILES_NAMED else ""
    named = ", ".join(map(posixpath.basename, files[:_FILES_NAMED]))
    return [f"{named}{others} ({why})"] if files else []
