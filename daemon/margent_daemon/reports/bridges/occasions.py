"""What pulses teach. Only separate occasions count: another topic, session or part of the day."""

import hashlib
from collections.abc import Iterable

from margent_daemon.reports.bridges import records, strength
from margent_daemon.reports.bridges.records import BridgeBody, Worn
from margent_daemon.runtime.call import Call
from margent_daemon.store.database import Db
from margent_daemon.store.records import State
from margent_daemon.text.clock import DAY, HOUR

_TOGETHER_TO_FORM = 3
_USES_TO_CONFIRM = 5
_SAME_OCCASION = 6 * HOUR
_REMEMBERED = 30 * DAY


def learn(call: Call, pairs: Iterable[BridgeBody], occasion: str) -> None:
    """Counts an occasion for each pair whose two ends a pulse showed."""
    db, now = call.write(call.instance, durable=False), call.core.clock()
    db.execute("DELETE FROM bridge_occasions WHERE at < ?", (now - _REMEMBERED,))
    for pair in {pair.id: pair for pair in pairs}.values():
        record = records.find(db, pair)
        # A sighting before the bridge was made does not stand in the way of its first use.
        made = record.revision if record and record.body.rationale else ""
        if not _is_new(db, pair.id, f"{made} {occasion}", now):
            continue
        if record is None:
            seen = db.execute("SELECT count(*) FROM bridge_occasions WHERE pair = ?", (pair.id,))
            if seen.get >= _TOGETHER_TO_FORM:
                records.create(call, pair)
        elif record.state == State.LIVE:
            _use(call, db, records.worn(db, record, now))


def _is_new(db: Db, pair: str, occasion: str, now: float) -> bool:
    digest = hashlib.sha256(occasion.encode()).digest()[:8]
    lately = "SELECT 1 FROM bridge_occasions WHERE pair = ? AND occasion = ? AND at > ?"
    if db.execute(lately, (pair, digest, now - _SAME_OCCASION)).get:
        return False
    db.execute("INSERT INTO bridge_occasions VALUES (?, ?, ?)", (pair, digest, now))
    return True


def _use(call: Call, db: Db, bridge: Worn) -> None:
    uses = bridge.uses + 1
    records.keep(
        db, Worn(bridge.record, strength.after_use(bridge.strength), call.core.clock(), uses)
    )
    if uses == _USES_TO_CONFIRM:
        records.confirm(call, bridge.record.body.concept)
