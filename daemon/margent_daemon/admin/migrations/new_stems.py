"""The migration for words that earlier formats split wrongly: C++, C#, .NET, and some scripts."""

import json
import re
from typing import Any

from margent_daemon.sources.concepts.bodies import CONCEPTS
from margent_daemon.sources.docs import writer
from margent_daemon.sources.docs.added_nodes import NODES
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.database import Db
from margent_daemon.store.records import RecordType
from margent_daemon.text.words import SIGNED_NAMES, stems_of

_SCRIPTS = "[\u0900-\u0dff\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff]"  # Indic, Lao, Burmese, Khmer
_CHUNKS = """
SELECT c.n, c.text, d.trail, d.given, f.path, f.title
FROM docs_chunks c JOIN docs_nodes d ON d.n = c.node JOIN docs_files f ON f.n = d.file
"""


def index_again(db: Db) -> None:
    """Indexes the words of each text that has such a word, and leaves the others alone."""
    _records(db)
    _messages(db)
    _documents(db)


def _may_have_one(column: str) -> str:
    signed = f"instr({column}, '++') OR {column} GLOB '*[A-Za-z]#*' OR {column} LIKE '%.net%'"
    return f"({signed} OR {column} GLOB '*{_SCRIPTS}*')"


def _records(db: Db) -> None:
    query = f"SELECT n FROM records WHERE type = ? AND state = 'live' AND {_may_have_one('body')}"
    # A backup's indexes are empty, and restoring it builds them.
    indexed: list[tuple[RecordType[Any], str]] = [
        (MEMORIES, "n IN (SELECT n FROM memories)"),
        (CONCEPTS, "id IN (SELECT id FROM concepts)"),
        (NODES, "id IN (SELECT id FROM docs_nodes)"),
    ]
    for kind, is_indexed in indexed:
        for (n,) in list(db.execute(f"{query} AND {is_indexed}", (kind.name,))):
            [record] = kind.numbered(db, [n])
            if kind is CONCEPTS:  # whose `unindex` looks for today's words
                db.execute("DELETE FROM concept_words WHERE concept = ?", (record.id,))
            kind.unindex(db, record)
            kind.index(db, record)


def _messages(db: Db) -> None:
    query = f"SELECT n FROM chat_messages WHERE {_may_have_one('text')}"
    for (n,) in list(db.execute(query)):
        text = str(db.execute("SELECT text FROM chat_messages WHERE n = ?", (n,)).get)
        if SIGNED_NAMES.search(text) or re.search(_SCRIPTS, text):
            words = " ".join(stems_of(text))
            db.execute("REPLACE INTO chat_words (rowid, body) VALUES (?, ?)", (n, words))


def _documents(db: Db) -> None:
    columns = ("c.text", "d.trail", "d.given", "f.path", "f.title")
    query = f"{_CHUNKS} WHERE {' OR '.join(map(_may_have_one, columns))}"
    for chunk, text, trail, given, path, title in list(db.execute(query)):
        name = writer.name_of(path, title)
        about = writer.words_about(json.loads(trail), writer.Given(*json.loads(given)), name)
        db.execute("DELETE FROM docs_words WHERE rowid = ?", (chunk,))
        writer.add_words(db, chunk, about, text)
