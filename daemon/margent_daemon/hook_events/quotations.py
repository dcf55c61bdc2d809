"""Quoting to the agent what the user has said twice, and telling the user of new suggestions."""

from margent_daemon.hook_events.ledger import Entry, Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.budget import Budget
from margent_daemon.text.clock import DAY, day_of, timestamp
from margent_daemon.text.layout import gist, one_line

_HEADER = "Margent quotes what the user said in more than one earlier session:"
_CHARS = 320
_NOTICE_CHARS = 100
_PICKS = """
SELECT id, text, at, sessions FROM instruction_picks p JOIN instructions USING (id)
WHERE p.project = ? AND id NOT IN (SELECT id FROM suggestions_ended WHERE NOT is_undone)
ORDER BY sessions DESC, at DESC
"""


def give(call: Call, _event: Event, ledger: Ledger, response: Response) -> None:
    budget, entries = Budget(_CHARS - len(_HEADER)), []
    for id_, text, at, sessions in _picks(call):
        line = f'- {day_of(at)}: "{one_line(text)}"'
        if sessions > 1 and budget.take(line):
            reason = f"quotes suggestion {id_}, which you said in {sessions:,} sessions"
            entries.append(Entry(f"quotation:{id_}", line, reason, call.instance))
    if new := [entry for entry in entries if not ledger.has_shown(entry.key)]:
        ledger.record(new)
        response.context.append("\n".join([_HEADER, *(entry.text for entry in new)]))


def news(call: Call) -> list[str]:
    """Returns a notice of the latest suggestion, if it is new and none was given within a day."""
    if not (picks := _picks(call)):
        return []
    _, text, at, _ = max(picks, key=lambda pick: pick[2])
    project, now = call.checkout.project.id, call.core.clock()
    query = (
        "SELECT count(*) FROM suggestion_notices"
        " WHERE (project = ? AND latest >= ?) OR (at > ? AND at < ?)"
    )
    if (
        call.registry()
        .execute(query, (project, at, timestamp(now - DAY), timestamp(now + DAY)))
        .get
    ):
        return []
    call.write(REGISTRY, durable=False).execute(
        "REPLACE INTO suggestion_notices VALUES (?, ?, ?)", (project, at, call.now())
    )
    return [f'You said "{gist(text, _NOTICE_CHARS)}". To make it a rule: `margent suggestions`.']


def _picks(call: Call) -> list[tuple[str, str, str, int]]:
    db = call.read(call.instance) if call.settings.learning and call.settings.capture else None
    return list(db.execute(_PICKS, (call.checkout.project.id,))) if db else []
