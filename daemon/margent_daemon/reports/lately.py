"""What the hooks did lately, and what that cost. It counts what was said, and claims no effect."""

import sys

from margent_daemon.guard import log
from margent_daemon.reports import hook_stats
from margent_daemon.runtime.call import Call
from margent_daemon.sources.experience import pitfall_verbs
from margent_daemon.sources.experience.pitfall_verbs import LEDGER_PREFIX
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.clock import DAY, day_of, timestamp
from margent_daemon.text.layout import columns, counted, gist
from margent_protocol.operations import admin as ops
from margent_protocol.operations.guard import GuardLog

_DAYS = 30  # as long as the guard's log goes back
_MOST_LISTED = 3
_LINE_CHARS = 60
_GIVEN = "FROM injections i JOIN sessions s ON s.id = session WHERE s.instance = ? AND at >= ?"


def report(call: Call) -> ops.Lately:
    pitfall_verbs.catch_up(call)
    since = day_of(timestamp(call.core.clock() - (_DAYS - 1) * DAY))
    query = "SELECT count(*) FROM sessions WHERE instance = ? AND last_seen >= ?"
    told = pitfall_verbs.told_since(call, since)
    deliveries, memory_tokens = _deliveries(call, since)
    verdicts = log.log(GuardLog(limit=sys.maxsize), call).result.verdicts
    stops = [v for v in verdicts if v.at >= since and v.outcome != "warn"]
    return ops.Lately(
        days=_DAYS,
        sessions=call.registry().execute(query, (call.instance, since)).get,
        distinct_pitfalls=len(told),
        told=sum(each.told for each in told),
        recurred=sum(each.recurred for each in told),
        pitfalls=told[:_MOST_LISTED],
        distinct_memories=len(deliveries),
        delivered=sum(each.times for each in deliveries),
        deliveries=deliveries[:_MOST_LISTED],
        blocked=sum(each.outcome == "block" for each in stops),
        asked=sum(each.outcome == "ask" for each in stops),
        stops=stops[:_MOST_LISTED],
        cost=_cost(call, since, memory_tokens),
    )


def text(done: ops.Lately) -> str:
    if not done.sessions:
        return f"No session has called the hooks in the last {done.days} days."
    tokens = done.cost.tokens
    rows = [
        (
            f"  {counted(done.distinct_pitfalls, 'pitfall')}",
            f"told {done.told:,}, recurred {done.recurred:,}",
        ),
        *((_line(each.command), pitfall_verbs.tally(each)) for each in done.pitfalls),
        (
            f"  {counted(done.distinct_memories, 'memory', 'memories')}",
            f"delivered {done.delivered:,}",
        ),
        *((_line(each.term), f"delivered {each.times:,}") for each in done.deliveries),
        ("  guard", f"blocked {done.blocked:,}, asked {done.asked:,}"),
        *((_line(each.subject), f"{each.outcome}: {each.rule}") for each in done.stops),
        (
            "  tokens",
            f"about {tokens:,}, or {round(tokens / done.sessions):,} a session",
        ),
    ]
    return f"last {done.days} days, in {counted(done.sessions, 'session')}\n{columns(rows)}"


def _line(subject: str) -> str:
    return f"    {gist(subject, _LINE_CHARS)}"


def _deliveries(call: Call, since: str) -> tuple[list[ops.Delivery], int]:
    """Returns the memories that were given, the most given first, and their tokens."""
    rows = call.registry().execute(
        f"SELECT record, i.instance, count(*), sum(tokens), session, max(n) {_GIVEN}"
        " AND record IS NOT NULL GROUP BY record ORDER BY 3 DESC, 6 DESC",
        (call.instance, since),
    )
    found, total, own = [], 0, [*memory_stores(call)]
    for id_, instance, times, tokens, session, _ in rows:
        stores = [*own, *call.stores(instance)]
        named = (memory for _, db in stores for memory in MEMORIES.starting_with(db, id_, 1))
        if memory := next(named, None):  # else a todo, a pitfall, or erased
            term = secrets.readable(call, memory.body).term
            found.append(ops.Delivery(id_, memory.body.kind, term, times, session))
            total += tokens
    return found, total


def _cost(call: Call, since: str, of_memories: int) -> ops.Cost:
    db, scope = call.registry(), (call.instance, since)
    query = f"SELECT total(tokens) {_GIVEN} AND key GLOB ?"
    of_pitfalls = int(db.execute(query, (*scope, f"{LEDGER_PREFIX}*")).get)
    query = (
        f"SELECT session, sum(tokens + heading_tokens) {_GIVEN}"
        " GROUP BY session ORDER BY 2 DESC LIMIT 1"
    )
    session, most = db.execute(query, scope).get or (None, 0)
    return ops.Cost(hook_stats.tokens_since(call, since), of_pitfalls, of_memories, session, most)
