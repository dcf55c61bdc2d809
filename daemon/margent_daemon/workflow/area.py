"""The verbs of test alerts and specs."""

from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.store.schema import BY_PROJECT, Table
from margent_daemon.workflow.test_alerts import records


def _handlers() -> Handlers:
    from margent_daemon.workflow.specs import check, chunks
    from margent_daemon.workflow.test_alerts import verbs as test_alerts
    from margent_protocol.operations import alerts, specs

    return {
        specs.SpecCheck: check.check,
        specs.SpecTemplate: chunks.template,
        specs.SpecChunks: chunks.chunks,
        specs.SpecChunk: chunks.chunk,
        specs.SpecDispatch: chunks.dispatch,
        alerts.TestMap: test_alerts.run,
        alerts.TestMapList: test_alerts.list_,
        alerts.TestMapEnable: test_alerts.switch,
        alerts.TestMapDisable: test_alerts.switch,
        alerts.TestMapDismiss: test_alerts.dismiss,
        alerts.TestMapRestore: test_alerts.dismiss,
    }


AREA = Area(
    handlers=_handlers,
    tables=[Table("test_maps", is_rebuilt=True, project=BY_PROJECT)],
    records=[records.OPTIONS, records.DISMISSALS],
)
