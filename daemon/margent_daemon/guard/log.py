"""The guard's latest verdicts, in the registry, where no indexer holds up a hook."""

from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import DAY, for_reading, timestamp
from margent_daemon.text.layout import columns, gist, listing
from margent_daemon.text.redaction import redact
from margent_protocol.operations import guard as ops

_MOST_KEPT = 1_000
_KEPT_DAYS = 30
_SUBJECT_CHARS = 300
_LISTED_CHARS = 100


class Stop(NamedTuple):
    """A verdict that kept a tool from running, at least until the user had answered."""

    at: str
    outcome: str
    rule: str
    reason: str
    tool_use_id: str | None


def record(
    call: Call, session: str, tool: str, tool_use_id: str | None, subject: str, cause: ops.Objection
) -> None:
    text = gist(redact(subject), _SUBJECT_CHARS)
    verdict = (cause.outcome, tool, text, cause.rule, cause.reason)
    row = (call.instance, call.now(), *verdict, call.checkout.project.id, session, tool_use_id)
    db = call.write(REGISTRY, durable=False)
    db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    limits = (db.last_insert_rowid() - _MOST_KEPT, _oldest(call))
    db.execute("DELETE FROM verdicts WHERE n <= ? OR at < ?", limits)


def stops_of(call: Call, session: str) -> list[Stop]:
    query = (
        f"SELECT {', '.join(Stop._fields)} FROM verdicts"
        " WHERE session = ? AND outcome != 'warn' AND at >= ? ORDER BY n"
    )
    return [Stop(*row) for row in call.registry().execute(query, (session, _oldest(call)))]


def log(op: ops.GuardLog, call: Call) -> Reply[ops.Log]:
    scope = (call.narrowed_to(op.project), call.instance, _oldest(call))
    query = (
        "SELECT at, outcome, tool, subject, rule, reason, project, session, tool_use_id"
        " FROM verdicts WHERE (project = ?1 OR ?1 IS NULL AND instance = ?2) AND at >= ?3"
        " ORDER BY n DESC"
    )
    found = [ops.Logged(*row) for row in call.registry().execute(query, scope)]
    shown = found[: op.limit]
    for each in shown:
        each.project = call.project_name(each.project)
    rows = [(for_reading(v.at), v.outcome, v.rule, gist(v.subject, _LISTED_CHARS)) for v in shown]
    text = listing(columns(rows).splitlines(), len(found), "The guard has had nothing to say here.")
    return Reply(ops.Log(len(found), shown), text)


def _oldest(call: Call) -> str:
    return timestamp(call.core.clock() - _KEPT_DAYS * DAY)
