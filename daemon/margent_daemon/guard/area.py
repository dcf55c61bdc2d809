from margent_daemon.guard import log, verbs
from margent_daemon.runtime.area import Area
from margent_daemon.store.schema import Table
from margent_protocol.operations import guard

AREA = Area(
    handlers={
        guard.GuardCheck: verbs.check,
        guard.GuardLog: log.log,
        guard.GuardRules: verbs.rules,
        guard.GuardOff: verbs.switch,
        guard.GuardOn: verbs.switch,
        guard.GuardStatus: verbs.status,
    },
    # As if rebuilt, so that no backup outlasts the log's 30 days.
    tables=[Table("verdicts", is_rebuilt=True, instance="instance")],
)
