"""The verbs and tables of export, import and sync."""

from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.store.schema import kept


def _handlers() -> Handlers:
    from margent_daemon.transfer.export import exporter, importer
    from margent_daemon.transfer.sync import conflicts, verbs
    from margent_protocol.operations import portable
    from margent_protocol.operations import sync as ops

    return {
        ops.Sync: verbs.sync,
        ops.SyncRemote: verbs.set_remote,
        ops.SyncAuto: verbs.set_auto,
        ops.SyncConversations: verbs.set_conversations,
        ops.SyncStatus: verbs.status,
        ops.Settle: conflicts.settle,
        portable.Export: exporter.export,
        portable.Import: importer.import_,
    }


AREA = Area(
    handlers=_handlers,
    tables=kept("sync_marks", "sync_remote", "sync_projects", "sync_left_out"),
)
