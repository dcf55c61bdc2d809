"""Which messages of a store have each word of a question. Importing this loads numpy."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from margent_daemon.sources.conversations.documents import IS_DOCUMENT, Screen
from margent_daemon.sources.conversations.selection import Selection
from margent_daemon.store.database import Db
from margent_daemon.text.question import Word
from margent_daemon.text.words import any_of

Numbers = NDArray[np.int64]
Scores = NDArray[np.float64]

_SAMPLE = 500
_SYNONYM = 0.5  # how surely a related word stands for the one that was asked
_MATCHING = "SELECT rowid AS n FROM chat_words WHERE chat_words MATCH ? ORDER BY rowid DESC LIMIT ?"


class Posting(NamedTuple):
    word: int  # its place in the question
    strength: float
    messages: Numbers  # rising


def of_words(db: Db, words: Sequence[Word], budget: int) -> list[Posting]:
    """Reads the words' postings, rarest first, until `budget` matches are read."""
    wanted = [(at, 1.0, word.own_forms or [word.stem]) for at, word in enumerate(words)]
    for at, word in enumerate(words):
        if word.is_subject and (others := sorted(word.forms.keys() - word.own_forms)):
            wanted.append((at, _SYNONYM, others))
    sampled = [(Posting(at, s, _matching(db, forms, _SAMPLE)), forms) for at, s, forms in wanted]
    found = [posting for posting, _ in sampled if 0 < len(posting.messages) < _SAMPLE]
    common = [(posting, forms) for posting, forms in sampled if len(posting.messages) == _SAMPLE]
    # The further back a sample had to reach, the rarer the word.
    common.sort(key=lambda each: (-each[0].strength, each[0].messages[0]))
    for turn, (posting, forms) in enumerate(common):
        messages = _matching(db, forms, budget if turn else -1)
        if turn and len(messages) == budget:
            break
        found.append(posting._replace(messages=messages))
        if (budget := budget - len(messages)) <= 0:
            break
    return found


def without_withheld(db: Db, screen: Screen, found: list[Posting]) -> list[Posting]:
    """The postings less the withheld documents, which must not bring up their neighbours either."""
    stored = _numbers(db, f"SELECT n FROM chat_messages WHERE {IS_DOCUMENT}", ())
    if not (found and len(stored)):
        return found
    words = 1 + max(posting.word for posting in found)
    matching = stored[presence(found, words, stored).any(axis=1)]
    if not (withheld := [copy.n for copy in screen.withheld(db, matching.tolist())]):
        return found
    left = (each._replace(messages=np.setdiff1d(each.messages, withheld)) for each in found)
    return [posting for posting in left if len(posting.messages)]


def selected(db: Db, chosen: Selection) -> Numbers:
    return _numbers(db, f"SELECT m.n FROM chat_messages m WHERE {chosen.condition}", chosen.values)


def presence(postings: Iterable[Posting], words: int, messages: Numbers) -> Scores:
    """A row for each message and a column for each word: how surely it has that word."""
    table = np.zeros((len(messages), words))
    for word, strength, having in postings:
        nearest = having[np.minimum(np.searchsorted(having, messages), len(having) - 1)]
        table[:, word] = np.maximum(table[:, word], strength * (nearest == messages))
    return table


def _matching(db: Db, forms: Sequence[str], limit: int) -> Numbers:
    return _numbers(db, _MATCHING, (any_of(forms), limit))[::-1].copy()


def _numbers(db: Db, query: str, values: Sequence[str | int]) -> Numbers:
    """Fetches row numbers as one string, which is several times quicker than row by row."""
    joined = db.execute(f"SELECT group_concat(n) FROM ({query})", values).get
    return np.fromstring(joined or "", np.int64, sep=",")
