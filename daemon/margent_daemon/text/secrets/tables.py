"""Secrets in a table's column whose heading announces them: Markdown, CSV, TSV or SQL."""

import re
from collections.abc import Iterator

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import names, values
from margent_daemon.text.secrets.assignments import is_given
from margent_daemon.text.secrets.finder import Finder, Span
from margent_daemon.text.secrets.names import Kind

_SEPARATORS = "|│\t,;"
_TELLING = f"pass|pw|secret|token|key|senha|clave|{names.FOREIGN_PASSWORDS}"
_CUE = rf"""(?im)(?:{_TELLING})\pL*[ *`"]*(?:[|│\t,;]|\r?$)"""
_HEADING = lazy_regex.regex(r"[^\W\d][\w ./()#-]{,40}|#?")
_RULE = lazy_regex.regex(r"[\s|│:+=─┼├┤-]++")
_MARKS = " \t\r*`\"'"
_INSERT = lazy_regex.regex(r"(?i)insert into [^\s(]{1,100}+\s*+\(([^()]{1,1000}+)\)\s*+values")
_ROW = lazy_regex.regex(r"[\s,]*+\(((?:'[^'\n]{,1000}+'|\([^()]{,200}+\)|[^'()]){1,2000}+)\)")
_SQL_VALUE = lazy_regex.regex(r"\s*+(?:'([^']*+)'|(?:\([^()]*+\)|[^,])++)\s*+,?")
_LONGEST_HEADER = 400


def _columns(line: str) -> tuple[str, dict[int, Kind]] | None:
    """The separator and the telling columns, if the line is a header that has any."""
    separator = next(filter(line.__contains__, _SEPARATORS), None)
    if not separator or len(line) > _LONGEST_HEADER:
        return None
    cells = [cell.strip(_MARKS) for cell in line.split(separator)]
    if not all(map(_HEADING.fullmatch, cells)) or (separator in ",;" and not cells[-1]):
        return None
    kinds = {n: names.kind_of(cell) for n, cell in enumerate(cells) if cell.count(" ") < 3}
    return (separator, kinds) if any(kinds.values()) else None


def _cells(text: str) -> Iterator[Span]:
    header, width, at = None, 0, 0
    for line in text.split("\n"):
        if header and line.count(header[0]) == width:
            yield from _in_row(line, at, *header)
        elif not (header and _RULE.fullmatch(line)):
            header = _columns(line)
            width = line.count(header[0]) if header else 0
        at += len(line) + 1


def _in_row(line: str, at: int, separator: str, kinds: dict[int, Kind]) -> Iterator[Span]:
    for number, cell in enumerate(line.split(separator)):
        value = cell.strip(_MARKS)
        if (kind := kinds.get(number)) and _is_secret(kind, value):
            start = at + cell.index(value)
            yield start, start + len(value)
        at += len(cell) + 1


def _is_secret(kind: Kind, value: str) -> bool:
    if kind is Kind.PASSWORD:
        return values.is_made_up(value) or bool(re.fullmatch(r"\d{6,}", value))
    return is_given(kind, value) and (values.is_generated(value) or values.is_strong(value))


def _inserted(text: str) -> Iterator[Span]:
    for statement in _INSERT.finditer(text):
        kinds = [names.kind_of(column.strip(_MARKS + "\n")) for column in statement[1].split(",")]
        at = statement.end()
        while any(kinds) and (row := _ROW.match(text, at)):
            at = row.end()
            for kind, cell in zip(kinds, _SQL_VALUE.finditer(text, *row.span(1)), strict=False):
                if kind and cell[1] and is_given(kind, cell[1]):
                    yield cell.span(1)


FINDERS = (Finder(_CUE, _cells), Finder("(?i)insert into", _inserted))
