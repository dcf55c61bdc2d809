"""What pulses have cost and found in an instance, for `stats`."""

from collections import Counter

from margent_daemon.reports import hook_stats
from margent_daemon.reports.bridges import records
from margent_daemon.runtime.call import Call
from margent_daemon.text.clock import day_of
from margent_protocol.operations.admin import Figures, Section


def add(call: Call, seconds: float, hits: int, misses: int, flashes: int) -> None:
    db = call.write(call.instance, durable=False)
    db.execute(
        "INSERT INTO pulse_tallies VALUES (?, 1, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " pulses = pulses + 1, hits = hits + ?2, misses = misses + ?3, flashes = flashes + ?4",
        (hook_stats.band_of(seconds), hits, misses, flashes),
    )
    db.execute(
        "INSERT INTO pulse_days VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET"
        " hits = hits + ?2, misses = misses + ?3",
        (day_of(call.now()), hits, misses),
    )


def section(call: Call) -> Section:
    db = call.read(call.instance)
    rows = list(db.execute("SELECT * FROM pulse_tallies")) if db else []
    pulses, hits, misses, flashes = (sum(row[at] for row in rows) for at in range(1, 5))
    figures: Figures = {
        "pulses": pulses,
        **_cache_figures(hits, misses),
        **hook_stats.latency(Counter({band: count for band, count, *_ in rows})),
        "flashes": flashes,
        "bridges": records.count(call),
    }
    days = list(db.execute("SELECT * FROM pulse_days ORDER BY day")) if db else []
    return Section("pulse", figures, {day: _cache_figures(*counts) for day, *counts in days})


def _cache_figures(hits: int, misses: int) -> Figures:
    rate = round(hits / (hits + misses or 1), 2)
    return {"cache_hits": hits, "cache_misses": misses, "cache_hit_rate": rate}
