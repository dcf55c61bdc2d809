"""Using and confirming. A use is bookkeeping and makes no revision; a confirmation makes one."""

from collections.abc import Iterable

from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import strength
from margent_daemon.sources.concepts.bodies import CONCEPTS
from margent_daemon.store.database import Db


def note_use(db: Db, ids: Iterable[str], at: float) -> None:
    """Raises the concepts' salience, in a store that is being written."""
    query = "SELECT salience, at FROM concept_uses WHERE concept = ?"
    for id_ in ids:
        for salience, last in list(db.execute(query, (id_,))):
            db.execute(
                "UPDATE concept_uses SET salience = ?, at = ?, uses = uses + 1 WHERE concept = ?",
                (strength.after_use(salience, last, at), max(last, at), id_),
            )


def confirm(call: Call, id_: str) -> None:
    """Raises its trust, and counts as a use."""
    db = call.write(call.instance)
    for record in CONCEPTS.select(db, "id = ? AND state = 'live'", (id_,)):
        body = replace(record.body, confirmations=record.body.confirmations + 1)
        CONCEPTS.revise(db, record, "confirmed", call.stamp(), body)
    note_use(db, [id_], call.core.clock())
