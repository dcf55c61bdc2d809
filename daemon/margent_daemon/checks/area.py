from margent_daemon.area import Area, Tables
from margent_daemon.checks.alerts import stored as test_maps
from margent_daemon.checks.alerts import verbs as test_alerts
from margent_daemon.checks.guard import history, verbs
from margent_daemon.checks.specs import checking, chunking
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import alerts, guard, specs

AREA = Area(
    handlers={
        specs.SpecCheck: checking.check,
        specs.SpecTemplate: chunking.template,
        specs.SpecChunks: chunking.chunks,
        specs.SpecChunk: chunking.chunk,
        specs.SpecDispatch: chunking.dispatch,
        guard.GuardCheck: verbs.check,
        guard.GuardLog: history.log,
        guard.GuardRules: verbs.rules,
        guard.GuardOff: verbs.switch,
        guard.GuardOn: verbs.switch,
        guard.GuardStatus: verbs.status,
        alerts.TestMap: test_alerts.run,
        alerts.TestMapList: test_alerts.list_,
        alerts.TestMapEnable: test_alerts.switch,
        alerts.TestMapDisable: test_alerts.switch,
        alerts.TestMapDismiss: test_alerts.dismiss,
        alerts.TestMapRestore: test_alerts.dismiss,
    },
    tables=Tables(rebuilt=["test_maps", "verdicts"]),  # no backup outlasts the log's 30 days
    migrations=[Migration(9, test_maps.SCHEMA)],
    records=[test_maps.OPTIONS, test_maps.DISMISSALS],
    move_instance=history.move_instance,
    copy_project=test_maps.copy_project,
    erase_project=test_maps.erase_project,
    registry_migrations=[Migration(5, history.SCHEMA)],
)
