"""When a session's topic shifts, one dormant concept near the new topic is brought back."""

import json
import zlib
from collections.abc import Sequence

from msgspec.structs import astuple

from margent_daemon.reports.pulse.source import Topic
from margent_daemon.runtime.call import Call
from margent_daemon.sources.concepts import graph, view
from margent_daemon.text.clock import DAY
from margent_protocol.operations.concepts import Concept
from margent_protocol.operations.pulse import Flash

_DORMANT = 0.25  # of salience: a concept that came up once, three weeks ago
_SAME_TOPIC = 0.5  # of the shorter topic's words
_TAKING_TURNS = 20
_KEPT = 365 * DAY


def next_flash(call: Call, session: str, topic: Topic, shown: Sequence[Concept]) -> Flash | None:
    """Counts a pulse, and returns a dormant concept if a flash is due."""
    db, now = call.read(call.instance), call.core.clock()
    query = "SELECT topic, since + 1, flashed FROM pulse_trails WHERE session = ?"
    last, since, earlier = (db and db.execute(query, (session,)).get) or ("[]", None, "[]")
    stems, flashed = {zlib.crc32(w.stem.encode()) for w in topic.subjects}, json.loads(earlier)
    gap, flash = call.settings.flash_min_gap, None
    is_due = gap > 0 and (since is None or since >= gap)
    if (
        is_due
        and _is_shift(set(json.loads(last)), stems)
        and (flash := _pick(call, shown, flashed))
    ):
        since, flashed = 0, [*flashed, flash.id][-_TAKING_TURNS:]
    trail = (session, json.dumps(sorted(stems)), since, json.dumps(flashed), now)

    def keep_trail(own: Call) -> None:
        db = own.write(own.instance, durable=False)
        db.execute("DELETE FROM pulse_trails WHERE at < ?", (now - _KEPT,))
        db.execute("REPLACE INTO pulse_trails VALUES (?, ?, ?, ?, ?)", trail)

    call.bookkeeping(keep_trail)
    return flash


def _is_shift(last: set[int], now: set[int]) -> bool:
    return len(last & now) < _SAME_TOPIC * min(len(last), len(now))


def _pick(call: Call, shown: Sequence[Concept], flashed: list[str]) -> Flash | None:
    """Picks the most salient of the dormant neighbours that have waited longest."""
    ids, turns = {concept.id for concept in shown}, {id_: at for at, id_ in enumerate(flashed)}
    dormant = [
        Flash(*astuple(neighbour), concept.name)  # type: ignore[call-arg]
        for concept in shown
        for neighbour, link in graph.of(call).neighbours(concept.id)
        if neighbour.salience < _DORMANT
        and neighbour.id not in ids
        and not view.is_cooccurrence(link)
    ]
    return min(dormant, key=lambda flash: turns.get(flash.id, -1), default=None)
