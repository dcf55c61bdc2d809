"""The logs and tallies that quote text in passing, and lose it when it is erased."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from margent_daemon.sources.conversations.command_runs import TOMBSTONE
from margent_daemon.store.database import Db
from margent_daemon.text.phrases import Phrases, words_in
from margent_daemon.text.words import STOP_WORDS

if TYPE_CHECKING:
    pass


class Clues(NamedTuple):
    """What marks a row as a trace of erased text. Any one of them is enough."""

    instances: Sequence[str]
    phrases: Phrases = Phrases(())
    texts: Sequence[str] = ()  # what went, where a question may have been about it
    records: Sequence[str] = ()
    sessions: Sequence[str] = ()
    before: str | None = None
    project: str | None = None
    removed: str | None = None  # an instance


_SESSIONS = "(SELECT value FROM json_each(:sessions))"
_RECORDS = "(SELECT value FROM json_each(:records))"
_OLDER = "(at < :before AND instance IN (SELECT value FROM json_each(:instances)))"
_STATEMENTS = {
    "verdicts": f"""DELETE FROM verdicts WHERE session IN {_SESSIONS} OR {_OLDER}
        OR project = :project OR quotes(subject, reason)""",
    # A row stays, for its cost and so that a rule is not shown twice. The guard's keys name files.
    "injections": f"""UPDATE injections
        SET reason = '[erased]', key = iif(key GLOB 'guard:*' OR quotes(key), '', key)
        WHERE reason != '[erased]' AND (
            session IN {_SESSIONS} OR {_OLDER} OR record IN {_RECORDS} OR quotes(key, reason)
            OR session IN (SELECT id FROM sessions WHERE project = :project) OR instance = :removed
        )""",
    "pauses": "UPDATE pauses SET reason = '' WHERE quotes(reason)",
    "gaps": """DELETE FROM gaps WHERE last_asked < :before OR project = :project OR quotes(text)
        OR text IN (SELECT value FROM json_each(:questions))""",
    "gaps_answered": f"""DELETE FROM gaps_answered WHERE last_asked < :before OR project = :project
        OR quotes(text) OR memory IN {_RECORDS}
        OR text IN (SELECT value FROM json_each(:questions))""",
    "chat_uses": "DELETE FROM chat_uses WHERE quotes(text)",
    "chat_commands": f"""INSERT OR IGNORE INTO chat_erased
        SELECT {TOMBSTONE} FROM chat_commands WHERE quotes(command, error);
        DELETE FROM chat_commands WHERE quotes(command, error)""",
    "chat_places": "DELETE FROM chat_places WHERE quotes(place)",
    "chat_sessions": "UPDATE chat_sessions SET title = NULL WHERE quotes(title)",
    "receipts": "DELETE FROM receipts WHERE quotes(answer)",
}


def erase(db: Db, clues: Clues) -> bool:
    """Erases the traces in a store, the registry or a backup of any age. Whether it had any."""
    values = {
        "instances": json.dumps(clues.instances),
        "records": json.dumps(clues.records),
        "sessions": json.dumps(clues.sessions),
        "questions": json.dumps(_questions_about(db, clues.texts)),
        "before": clues.before,
        "project": clues.project,
        "removed": clues.removed,
    }
    changes = db.total_changes()
    db.create_scalar_function("quotes", clues.phrases.are_in if clues.phrases else lambda *_: False)
    try:
        for table, statement in _STATEMENTS.items():
            if db.table_exists("main", table):
                db.execute(statement, values)
    finally:
        db.create_scalar_function("quotes", None)
    return db.total_changes() > changes


def _questions_about(db: Db, texts: Sequence[str]) -> list[str]:
    """The unanswered questions that share at least half of their words with one of the texts."""
    tables = [table for table in ("gaps", "gaps_answered") if db.table_exists("main", table)]
    if not (texts and tables):
        return []
    sizes: dict[str, int] = {}
    by_word = defaultdict[str, list[str]](list)
    for (question,) in db.execute(" UNION ".join(f"SELECT DISTINCT text FROM {t}" for t in tables)):
        sizes[question] = len(words := words_in(question) - STOP_WORDS)
        for word in words:
            by_word[word].append(question)
    found: set[str] = set()
    for text in texts if sizes else ():
        shared = Counter(each for word in words_in(text) for each in by_word.get(word, ()))
        found.update(each for each, count in shared.items() if 2 * count >= sizes[each])
    return [*found]


class Erased(NamedTuple):
    """What goes for privacy's sake: these records or, if there is none, messages."""

    instances: Sequence[str]
    records: Sequence[str] = ()
