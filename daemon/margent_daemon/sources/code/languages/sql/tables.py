"""Reads table statements from tokens alone, so that no dialect's other syntax gets in the way."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.sources.code.facts import Table

_TOKEN = r"""(?xs)
    (?P<skipped> --[^\n]* | \#[ ][^\n]* | /\*.*?(?:\*/|\Z) | '(?:[^'\\]|\\'(?![\s,;)])|\\)*+'? )
  | "[^"\n]+" | `[^`\n]+` | \[[\w ]+\] | [\w$\#]+ | [(),;.]
"""
_UNDO_SECTION = r"(?im)^--[ \t]*(?:\+goose[ ]|\+migrate[ ]|migrate:)down\b"
_TABLE_MODIFIERS = {"OR", "REPLACE", "UNLOGGED", "VIRTUAL", "EXTERNAL", "FOREIGN", "TRANSIENT"}
_BEFORE_NAME = {"IF", "NOT", "EXISTS", "ONLY", "COLUMN"}
_CONSTRAINTS = {"CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "EXCLUDE", "LIKE"}
_INDEXES = {"KEY", "INDEX", "FULLTEXT", "SPATIAL"}
_SIZED_TYPES = {"VARCHAR", "NVARCHAR", "VARCHAR2", "CHAR", "INT", "BINARY", "VARBINARY"}
_VERBS = {"CREATE", "ALTER", "DROP"}


class _Token(NamedTuple):
    word: str  # in upper case, with any quotes
    name: str
    line: int


def tables_in(sql: str) -> Iterator[Table]:
    for verb, *rest in _statements(re.split(_UNDO_SECTION, sql, maxsplit=1)[0]):
        name, rest = _name(rest)
        if not name or name.startswith("#"):
            continue
        if verb.word == "CREATE":
            yield Table(name, verb.line, _created(rest))
        elif verb.word == "DROP":
            for dropped in (name, *(_name(item)[0] for item in _items(rest)[1:])):
                yield Table(dropped, verb.line, action="drop")
        elif [token.word for token in rest[:2]] == ["RENAME", "TO"]:
            yield Table(name, verb.line, action="drop")
            yield Table(_name(rest[2:])[0], verb.line)
        else:
            yield Table(name, verb.line, _altered(rest), action="alter")


def _tokens(sql: str) -> Iterator[_Token]:
    line, counted = 1, 0
    for found in re.finditer(_TOKEN, sql):
        if not found["skipped"]:
            line, counted = line + sql.count("\n", counted, found.start()), found.start()
            yield _Token(found[0].upper(), found[0].strip('"`[]'), line)


def _statements(sql: str) -> Iterator[list[_Token]]:
    """Yields each table statement's verb and rest. Semicolons are optional, as in T-SQL."""
    statement: list[_Token] = []
    verb: _Token | None = None
    for token in _tokens(sql):
        starts = verb is not None and token.word == "TABLE"
        if starts or token.word in (";", "GO", "CREATE"):
            if statement:
                yield statement
            statement = [verb] if verb and starts else []
        elif statement:
            statement.append(token)
        if token.word not in _TABLE_MODIFIERS:
            verb = token if token.word in _VERBS else None
    if statement:
        yield statement


def _name(tokens: list[_Token]) -> tuple[str, list[_Token]]:
    """The first name, without its schema, and what follows it."""
    at = next((at for at, token in enumerate(tokens) if token.word not in _BEFORE_NAME), None)
    if at is None:
        return "", []
    while at + 2 < len(tokens) and tokens[at + 1].word == ".":
        at += 2
    return tokens[at].name, tokens[at + 1 :]


def _items(tokens: list[_Token]) -> list[list[_Token]]:
    """Splits a list at the commas outside brackets, up to the bracket that closes it."""
    items: list[list[_Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.word == "(") - (token.word == ")")
        if depth < 0:
            break
        if token.word == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return items


def _column(item: list[_Token]) -> str:
    words = [token.word for token in item[:4]]
    if not words or words[0] in _CONSTRAINTS:
        return ""
    if words[0] in _INDEXES and "(" in words and words[1] not in _SIZED_TYPES:
        return ""
    return _name(item)[0]


def _created(tokens: list[_Token]) -> tuple[str, ...]:
    if tokens and tokens[0].word == "USING":
        tokens = tokens[2:]
    if not tokens or tokens[0].word != "(":
        return ()
    return tuple(filter(None, map(_column, _items(tokens[1:]))))


def _altered(tokens: list[_Token]) -> tuple[str, ...]:
    """The columns that it adds, or gives a new name."""
    columns: list[str] = []
    for item in filter(None, _items(tokens)):
        words = [token.word for token in item]
        if words[0] == "ADD":
            columns += _created(item[1:]) or [_column(item[1:])]
        elif words[:2] == ["RENAME", "COLUMN"] and "TO" in words:
            columns.append(_name(item[words.index("TO") + 1 :])[0])
    return tuple(filter(None, columns))
