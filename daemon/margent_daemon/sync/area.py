"""What sync offers the rest of the daemon."""

from margent_daemon.area import Area, Tables
from margent_daemon.places import remote
from margent_daemon.store import merging
from margent_daemon.store.migrations import Migration
from margent_daemon.sync import conflicts, marks, traces, verbs
from margent_protocol.operations import sync as ops

AREA = Area(
    handlers={
        ops.Sync: verbs.sync,
        ops.SyncRemote: verbs.set_remote,
        ops.SyncAuto: verbs.set_auto,
        ops.SyncConversations: verbs.set_conversations,
        ops.SyncStatus: verbs.status,
        ops.Settle: conflicts.settle,
    },
    migrations=[Migration(11, merging.SCHEMA + marks.SCHEMA)],
    registry_migrations=[Migration(8, remote.SCHEMA)],
    copies=traces.copies,
    tables=Tables(kept=["sync_marks", "sync_remote", "sync_projects", "sync_left_out"]),
    checks=[verbs.check],
)
