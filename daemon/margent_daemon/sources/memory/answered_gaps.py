"""The gaps that a memory has closed, which open again if it is taken back."""

from collections.abc import Mapping

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.view import Stored

_CLOSE = """
INSERT INTO gaps_answered SELECT :memory, * FROM gaps
WHERE subject IN (SELECT subject FROM gaps WHERE text = :question);
DELETE FROM gaps WHERE subject IN (SELECT subject FROM gaps WHERE text = :question)
"""
_REOPEN = """
INSERT INTO gaps SELECT subject, project, key, text, forms, count, last_asked
FROM gaps_answered WHERE memory = :memory
ON CONFLICT DO UPDATE SET count = count + excluded.count;
DELETE FROM gaps_answered WHERE memory = :memory
"""


def close(call: Call, answers: Mapping[str, str]) -> None:
    """Closes each question, in all its wordings. `answers` gives the id of its memory."""
    for question, memory in answers.items():
        call.write(call.instance).execute(_CLOSE, {"question": question, "memory": memory})


def reopen(call: Call, found: Stored) -> None:
    def work(own: Call) -> None:
        own.write(own.instance).execute(_REOPEN, {"memory": found.record.id})

    db = call.read(call.instance)
    query = "SELECT count(*) FROM gaps_answered WHERE memory = ?"
    if not (db and db.execute(query, (found.record.id,)).get):
        return
    if found.instance == call.instance:
        work(call)
    else:  # an instance's store may not be taken after `global`
        call.bookkeeping(work)
