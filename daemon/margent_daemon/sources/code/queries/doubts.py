"""What must be said before an answer calls something unused."""

import itertools
import posixpath
from collections.abc import Callable, Container, Iterator, Sequence

from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.facts import DEFAULT
from margent_daemon.sources.code.queries import implicit, text_search
from margent_daemon.sources.code.queries.file_kinds import is_comment
from margent_daemon.sources.code.queries.names import Found
from margent_daemon.sources.code.queries.projects import Scanned
from margent_daemon.sources.code.queries.spellings import Spellings
from margent_daemon.text.layout import counted
from margent_protocol.operations.code import Doubts, TextMention

_FILES_SHOWN = 10
_LINES_NAMED = 6
_BULK_NAMED = 3
PUBLIC = "It is public, and code outside the scanned projects was not read."


def is_unique(scanned: Scanned, file: str) -> bool:
    """Whether no other source file has a file's name."""
    return {*scanned.view.tree.named(posixpath.basename(file))} <= {file}


def note_for_definition(
    call: Call, result: Doubts, found: Found, listed: Container[tuple[str, int]]
) -> None:
    """Fills in why a definition may be in use, leaving out the lines that are `listed`."""
    scanned, file, definition = found
    spellings = Spellings()
    if definition.name == DEFAULT:
        spellings.add_file(file, is_unique=is_unique(scanned, file), is_loose=True)
    else:
        spellings.add_symbol(file, definition.name, is_loose=True)
    settled = text_search.settled(scanned, spellings.names)
    own = range(definition.first_line, definition.last_line + 1)

    def skipped(other: str, lines: dict[int, str]) -> set[int]:
        known = settled(other, lines)
        its_own = {n for n in lines if other == file and (n in own or is_comment(lines[n]))}
        return its_own | {n for n in lines if n in known or (other, n) in listed}

    result.mentions, result.unread = text_search.search(call, scanned, spellings, skipped)
    note_implicit_uses(result, found)


def note_implicit_uses(result: Doubts, found: Found) -> None:
    result.implicit = implicit.of_definition(found)
    result.unread += [PUBLIC] if implicit.is_public(found) and not result.implicit else []


def note_for_file(call: Call, result: Doubts, scanned: Scanned, file: str) -> None:
    """Fills in why a file that nothing imports may be in use."""
    spellings = Spellings()
    spellings.add_file(file, is_unique=is_unique(scanned, file), is_loose=True)
    settled = text_search.settled(scanned, ())
    result.mentions, result.unread = text_search.search(
        call, scanned, spellings, lambda at, lines: lines if at == file else settled(at, lines)
    )
    result.implicit = implicit.of_file(scanned, file)


def may_be_used(result: Doubts) -> bool:
    return bool(result.implicit) or any(one.kind != "prose" for one in result.mentions)


def as_text(result: Doubts, label: Callable[[str], str]) -> Iterator[str]:
    yield from result.implicit
    if entries := by_file(result.mentions, lambda one: label(one.file)):
        files = counted(len({one.file for one in result.mentions}), "file")
        is_prose = all(one.kind == "prose" for one in result.mentions)
        yield f"Named in {'comments or documents, in' if is_prose else 'the text of'} {files}:"
        yield from (f"  {entry}" for entry in entries[:_FILES_SHOWN])
        if len(entries) > _FILES_SHOWN:
            yield "  … --json has the rest."
    yield from result.unread


def by_file(mentions: Sequence[TextMention], label: Callable[[TextMention], str]) -> list[str]:
    """Writes a line for each file, with its first mention. Generated files and data share one."""
    entries, bulk = [], []
    for name, group in itertools.groupby(mentions, label):
        first, *others = group
        if first.kind == "bulk":
            bulk.append(f"{name}:{first.line}" + (f" (+{len(others):,})" if others else ""))
        else:
            numbers = [*map(str, [first.line, *sorted(one.line for one in others)])]
            named = ",".join(numbers[:_LINES_NAMED]) + ",…" * (len(numbers) > _LINES_NAMED)
            entries.append(f"{name}:{named}  {first.text}".rstrip())
    more = f" and {len(bulk) - _BULK_NAMED:,} more" if len(bulk) > _BULK_NAMED else ""
    return entries + [f"generated or data: {', '.join(bulk[:_BULK_NAMED])}{more}"] * bool(bulk)
