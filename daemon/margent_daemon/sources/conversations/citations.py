"""Whether a text quotes or cites a stored conversation."""

import json
import re

from margent_daemon.store.database import Db
from margent_daemon.text.words import stems_of

_RUN = 12  # words in a row; fewer may be the same by chance
_MOST_RUNS = 200
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_CITED = """
SELECT 1 FROM json_each(?) j WHERE EXISTS (SELECT 1 FROM chat_sessions WHERE id = j.value)
    OR EXISTS (SELECT 1 FROM chat_messages WHERE uuid = j.value) LIMIT 1
"""
_QUOTED = """
SELECT 1 FROM chat_words w CROSS JOIN chat_messages m ON m.n = w.rowid
WHERE chat_words MATCH ? AND kind IN ('human', 'assistant') LIMIT 1
"""


def cites(db: Db, text: str) -> bool:
    return bool(db.execute(_CITED, (json.dumps(_UUID.findall(text.lower())),)).get)


def quotes(db: Db, text: str) -> bool:
    stems = [stem.replace('"', "") for stem in stems_of(text)]
    starts = range(0, len(stems) - _RUN + 1, 1 + len(stems) // _MOST_RUNS)
    runs = " OR ".join(f'"{" ".join(stems[at : at + _RUN])}"' for at in starts)
    return bool(runs and db.execute(_QUOTED, (runs,)).get)
