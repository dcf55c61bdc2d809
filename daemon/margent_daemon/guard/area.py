from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.store.schema import Table


def _handlers() -> Handlers:
    from margent_daemon.guard import log, verbs
    from margent_protocol.operations import guard

    return {
        guard.GuardCheck: verbs.check,
        guard.GuardLog: log.log,
        guard.GuardRules: verbs.rules,
        guard.GuardOff: verbs.switch,
        guard.GuardOn: verbs.switch,
        guard.GuardStatus: verbs.status,
    }


AREA = Area(
    handlers=_handlers,
    # As if rebuilt, so that no backup outlasts the log's 30 days.
    tables=[Table("verdicts", is_rebuilt=True, instance="instance")],
)
