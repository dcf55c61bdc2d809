from margent_daemon.area import Area
from margent_daemon.health import checking, rebuilding, signed_names
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import operating as ops

AREA = Area(
    handlers={ops.HealthCheck: checking.check, ops.HealthRebuild: rebuilding.rebuild},
    migrations=[Migration(13, "", signed_names.index_again)],
)
