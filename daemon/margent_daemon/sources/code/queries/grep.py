"""`code grep`. It matches what is left after redaction, so a search cannot spell out a secret."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.queries.lines import numbers_matching, redacted_lines
from margent_daemon.sources.code.queries.names import name_around
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.sources.code.queries.source import clipped
from margent_daemon.text import globs
from margent_daemon.text.layout import counted
from margent_daemon.text.page import Page
from margent_daemon.text.patterns import compiled
from margent_protocol.operations.code import CodeGrep, Match, Matches

_NO_MATCH = {True: "No matches.", False: "No matches in this instance. --all searches every one."}


def grep(op: CodeGrep, call: Call) -> Reply[Matches]:
    regex = _regex(op)
    if op.glob is not None:
        globs.check(op.glob)
    projects = Projects(call)
    wanted = Page(sys.maxsize, op.page, op.limit).span
    total = files = 0
    matches: list[Match] = []
    text: list[str] = []
    for scanned in projects.all(op.project, anywhere=op.all):
        for file in scanned.view.on_disk.listed():
            call.end_if_cancelled()
            if op.glob is None or globs.matches([op.glob], file):
                lines, numbers = _search(scanned, file, regex)
                shown = [n for place, n in enumerate(numbers, total) if place in wanted]
                in_file = [_match(scanned, file, lines, n, op.context) for n in shown]
                matches += in_file
                text += _excerpts(scanned.label(file), in_file)
                total, files = total + len(numbers), files + bool(numbers)
    totals = (
        f"{counted(total, 'line')} in {counted(files, 'file')}:"
        if total
        else _NO_MATCH[op.all or bool(op.project)]
    )
    text = [totals, *text, *Page(total, op.page, op.limit).footer()]
    return answered(
        Matches(total, matches), text, scanning=projects.are_scanning, found=bool(total)
    )


def _regex(op: CodeGrep) -> Any:
    import re2

    pattern = re2.escape(op.pattern) if op.fixed else op.pattern
    compiled(pattern)  # so that an error quotes it as it was typed
    return compiled(f"(?m{'i' if op.ignore_case else ''}){pattern}")


def _search(scanned: Scanned, file: str, regex: Any) -> tuple[list[str], list[int]]:
    """The file's lines, and the numbers of those that match. Most files fail the first search."""
    try:
        text = scanned.view.on_disk.text(file)
    except Excluded:
        return [], []
    if not regex.search(text.encode()):
        return [], []
    lines = redacted_lines(text)
    return lines, [*numbers_matching(lines, regex)]


def _match(scanned: Scanned, file: str, lines: Sequence[str], number: int, context: int) -> Match:
    before = [clipped(line) for line in lines[max(number - 1 - context, 0) : number - 1]]
    after = [clipped(line) for line in lines[number : number + context]]
    within = name_around(scanned.facts(file), number)
    return Match(file, number, clipped(lines[number - 1]), before, after, within, scanned.name)


def _excerpts(label: str, matches: Sequence[Match]) -> Iterator[str]:
    """Writes lines as grep does: a colon after a match's number, a dash after context's."""
    rows: dict[int, str] = {}
    for match in matches:
        around = enumerate(
            [*match.before, match.text, *match.after], match.line - len(match.before)
        )
        rows |= {number: f"{number}- {text}" for number, text in around}
    rows |= {match.line: f"{match.line}: {match.text}" for match in matches}
    starts = {match.line - len(match.before): match for match in reversed(matches)}
    for number in sorted(rows):
        if number - 1 not in rows:
            match = starts[number]
            yield f"{label}:{match.line}" + (f" in {match.within}" if match.within else "")
        yield f"  {rows[number]}".rstrip()
