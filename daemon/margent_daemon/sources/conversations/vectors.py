"""The vectors of conversations' passages. Triggers erase them with their message."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.search.embeddings import background, models
from margent_daemon.search.embeddings.vector_table import VectorTable
from margent_daemon.sources.conversations import passages
from margent_daemon.store import bulk
from margent_daemon.store.database import AMONG, Db
from margent_daemon.text.layout import cost, one_line

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Vectors

_BATCH = 500
_MOST_PASSAGES = 12  # of one message; the rest is found by its words
_SHORTEST = 30
_LEAST_LIKENESS = 0.25
_LAST_SPLIT = "SELECT coalesce(max(message), 0) FROM chat_passages"
_UNSPLIT = (
    f"SELECT n, kind, substr(text, 1, {2 * _MOST_PASSAGES * passages.CHARS}) FROM chat_messages"
    f" WHERE n > max(?, ({_LAST_SPLIT})) AND n <= ?"
    " AND kind IN ('human', 'assistant', 'compaction')"
)


def _texts(db: Db, numbers: Sequence[int]) -> dict[int, str]:
    query = (
        "SELECT p.n, p.part, text FROM chat_passages p JOIN chat_messages m ON m.n = p.message"
        f" WHERE p.n {AMONG}"
    )
    return {
        n: one_line("".join(passages.split(text)[part : part + 1]))
        for n, part, text in db.execute(query, (json.dumps(numbers),))
    }


VECTORS = VectorTable(
    "chat_vectors",
    _texts,
    "(SELECT at FROM chat_passages p JOIN chat_messages m ON m.n = p.message WHERE p.n = v.n)",
)


def start(call: Call, instance: str) -> None:
    """Starts a job for the vectors of new messages, if there is a model."""

    def work(job: Call) -> None:
        queue(job, instance)
        background.start(job, VECTORS, instance)

    if call.can_write and models.chosen(call).is_present:
        call.after_commit(lambda: call.in_background(f"passages {instance}", work))


def queue(call: Call, instance: str) -> None:
    """Queues the passages of the messages that came after the last one with a passage."""
    if not (db := call.read(instance)):
        return
    last = db.execute("SELECT max(n) FROM chat_messages").get or 0
    for after in paced(call, range(db.execute(_LAST_SPLIT).get, last, _BATCH)):
        if (db := call.read(instance)) and next(iter(_worth_a_vector(db, after)), None):
            db = call.write(instance, durable=False)
            rows = list(_worth_a_vector(db, after))
            db.executemany("INSERT INTO chat_passages (message, part) VALUES (?, ?)", rows)


def _worth_a_vector(db: Db, after: int) -> Iterable[tuple[int, int]]:
    for n, kind, text in list(db.execute(_UNSPLIT, (after, after + _BATCH))):
        if cost(text) >= _SHORTEST and not passages.is_filler(kind, None, text):
            yield from ((n, part) for part, _ in enumerate(passages.split(text)[:_MOST_PASSAGES]))


def nearest(
    call: Call, source: InstanceStore, model: str, question: "Vectors", count: int
) -> list[int]:
    """Finds the messages that have one of the `count` passages most like a question."""
    instance, db = source
    near = VECTORS.nearest(call.core.stores.open(instance), db, model, question, count)
    alike = [n for n, c in VECTORS.similarities(db, question, near).items() if c >= _LEAST_LIKENESS]
    query = f"SELECT DISTINCT message FROM chat_passages WHERE n {AMONG}"
    return [message for (message,) in db.execute(query, (json.dumps(alike),))]


def likeness(db: Db, question: "Vectors", messages: Iterable[int]) -> dict[int, dict[int, float]]:
    """Returns, by message and by part, the cosine to a question of each passage with a vector."""
    source, wanted = f"chat_passages WHERE message {AMONG}", json.dumps(list(messages))
    places = {n: rest for n, *rest in bulk.select(db, "n, message, part", source, wanted)}
    found: dict[int, dict[int, float]] = defaultdict(dict)
    for n, cosine in VECTORS.similarities(db, question, places).items():
        message, part = places[n]
        found[message][part] = cosine
    return found
