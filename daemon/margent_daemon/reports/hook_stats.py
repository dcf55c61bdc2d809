"""What the hooks cost, by instance and day. It outlasts the ledger, and names no session."""

import itertools
import math
from collections import Counter
from typing import NamedTuple

from margent_daemon.runtime.call import Call
from margent_daemon.store.database import Db
from margent_daemon.text.clock import DAY, day_of, timestamp
from margent_protocol.operations.admin import Figures, Section

_KEPT_DAYS = 365
_BAND_RATIO = 1.2  # so a time is known to within a tenth
_SHORTEST_MS = 0.1


class Tally(NamedTuple):
    day: str
    band: int
    calls: int
    injections: int
    tokens: int

    def without_injections(self) -> "Tally":
        """What to add when its answer was never delivered."""
        return self._replace(calls=0, injections=-self.injections, tokens=-self.tokens)


def of_one_call(at: str, seconds: float, injections: int, tokens: int) -> Tally:
    return Tally(day_of(at), band_of(seconds), 1, injections, tokens)


def band_of(seconds: float) -> int:
    return round(math.log(max(1_000 * seconds, _SHORTEST_MS), _BAND_RATIO))


def latency(bands: Counter[int]) -> Figures:
    if not bands.total():
        return {}
    return {"median_ms": _percentile(bands, 0.5), "p95_ms": _percentile(bands, 0.95)}


def add(db: Db, instance: str, tally: Tally) -> None:
    db.execute(
        "INSERT INTO hook_tallies VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET calls = calls + ?4, injections = injections + ?5, tokens = tokens + ?6",
        (instance, *tally),
    )


def move_instance(db: Db, old: str, new: str | None) -> None:
    query = (
        "DELETE FROM hook_tallies WHERE instance = ? RETURNING day, band, calls, injections, tokens"
    )
    for row in db.execute(query, (old,)).fetchall():
        if new:
            add(db, new, Tally._make(row))


def expire(db: Db, now: float) -> None:
    db.execute(
        "DELETE FROM hook_tallies WHERE day < ?", (day_of(timestamp(now - _KEPT_DAYS * DAY)),)
    )


def tokens_since(call: Call, day: str) -> int:
    query = "SELECT total(tokens) FROM hook_tallies WHERE instance = ? AND day >= ?"
    return int(call.registry().execute(query, (call.instance, day)).get)


def section(call: Call) -> Section:
    rows = call.registry().execute(
        "SELECT day, band, calls, injections, tokens FROM hook_tallies"
        " WHERE instance = ? ORDER BY day",
        (call.instance,),
    )
    tallies = [Tally(*row) for row in rows]
    days = {day: _figures(list(own)) for day, own in itertools.groupby(tallies, lambda t: t.day)}
    return Section("hooks", _figures(tallies), days)


def _figures(tallies: list[Tally]) -> Figures:
    bands = Counter[int]()
    for tally in tallies:
        bands[tally.band] += tally.calls
    totals: Figures = {
        "calls": bands.total(),
        "injections": sum(tally.injections for tally in tallies),
        "tokens": sum(tally.tokens for tally in tallies),
    }
    return totals | latency(bands)


def _percentile(bands: Counter[int], share: float) -> float:
    wanted, ordered = share * bands.total(), sorted(bands)
    running = zip(ordered, itertools.accumulate(bands[band] for band in ordered), strict=True)
    return round(_BAND_RATIO ** next(band for band, calls in running if calls >= wanted), 1)
