"""Reading what was asked, in the same way for every source of knowledge."""

import contextlib
import re

import apsw

from margent_daemon.runtime.call import Call
from margent_daemon.search import aliases
from margent_daemon.search.embeddings import models
from margent_daemon.text import thesaurus, typos
from margent_daemon.text.question import Word, words_of
from margent_daemon.text.words import indexed_phrase, terms_of
from margent_protocol.errors import InputError

LONGEST_QUESTION = 2_000
_SHORTEST_SURE_TYPO = 7  # without a vocabulary: a slip in a shorter word often gives a real one

# A column's name or NEAR's distance; a quoted phrase; a bare word.
_MATCH_PARTS = re.compile(r'(?P<kept>\w+(?=\s*:)|,\s*\d+(?=\s*\)))|"[^"]*"|\w+')


def words(call: Call, text: str, frequencies: typos.Frequencies | None = None) -> list[Word]:
    """Reads a question's words. With an index's `frequencies`, it mends typos too."""
    own = aliases.thesaurus(call)
    found = words_of(text, [*([own] if own.related else []), thesaurus.built_in()])
    if frequencies:
        table = models.static(call)
        is_real = table.is_one_token if table else lambda word: len(word) < _SHORTEST_SURE_TYPO
        typos.repair(found, frequencies, thesaurus.built_in(), is_real)
    return found


def question(typed: str) -> str:
    if not typed.strip():
        raise InputError("the question is empty")
    if len(typed) > LONGEST_QUESTION:
        raise InputError(f"the question is over the limit of {LONGEST_QUESTION:,} characters")
    return typed.strip()


def spelt_out(text: str) -> str:
    """As a model reads it best: identifiers as words, in lower case, without punctuation."""
    return "".join(t.word if t.is_character else f" {t.word}" for t in terms_of(text)).strip()


def explicit(expression: str) -> str:
    """A user's own FTS5 expression, checked, with its words as the index holds them."""

    def stemmed(found: re.Match[str]) -> str:
        if found[0] in ("AND", "OR", "NOT", "NEAR") or found["kept"]:
            return found[0]
        return f'"{indexed_phrase(found[0])}"'

    rewritten = _MATCH_PARTS.sub(stemmed, expression)
    with contextlib.closing(apsw.Connection(":memory:")) as probe:
        try:
            probe.execute("CREATE VIRTUAL TABLE t USING fts5 (title, cues, body)")
            probe.execute("SELECT 1 FROM t WHERE t MATCH ?", (rewritten,)).fetchall()
        except apsw.SQLError as error:
            raise InputError(f"--match takes FTS5 syntax, and this is not: {error}") from None
    return rewritten
