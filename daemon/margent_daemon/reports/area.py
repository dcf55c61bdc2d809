from margent_daemon.reports import hook_stats
from margent_daemon.reports.bridges import records
from margent_daemon.runtime.area import Area, Handlers, after
from margent_daemon.store.schema import BY_PROJECT, Table, kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.reports.bridges import neighbourhood, verbs
    from margent_daemon.reports.impact.verb import impact, only_dependents
    from margent_daemon.reports.patterns import patterns
    from margent_daemon.reports.pulse import everywhere, modes, verb
    from margent_daemon.reports.query.verb import query
    from margent_daemon.reports.reorient import reorient
    from margent_daemon.reports.review import review
    from margent_daemon.sources.memory.rule_files.refresh import refresh
    from margent_daemon.sources.memory.team import notices
    from margent_protocol.operations import continuity
    from margent_protocol.operations import pulse as ops
    from margent_protocol.operations.browse import BridgesMap, Find
    from margent_protocol.operations.impact import CodeDependents, Impact
    from margent_protocol.operations.review import Review
    from margent_protocol.operations.search import Query

    return {
        Query: after(refresh, notices.with_remarks(query)),
        ops.Pulse: after(refresh, verb.pulse),
        ops.Peek: after(refresh, verb.pulse),
        Find: after(refresh, everywhere.find),
        ops.Isolate: modes.isolate,
        ops.Collaborate: modes.collaborate,
        ops.Mode: modes.mode,
        ops.Bridges: after(refresh, verbs.list_),
        BridgesMap: after(refresh, neighbourhood.map_),
        ops.BridgesAdd: verbs.add,
        ops.BridgesRemove: verbs.remove,
        Impact: after(refresh, impact),
        CodeDependents: after(refresh, only_dependents),
        Review: after(refresh, review),
        continuity.Reorient: after(refresh, reorient),
        continuity.Patterns: after(refresh, patterns),
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        Table("bridge_wear", project=BY_PROJECT),
        Table("hook_tallies", instance=hook_stats.move_instance),
        *kept("bridge_occasions", "pulse_isolated", "pulse_mode", "pulse_trails"),
        *kept("pulse_tallies", "pulse_days"),
        *rebuilt("bridges"),
    ],
    records=[records.BRIDGES],
    portables=[records.WEAR],
)
