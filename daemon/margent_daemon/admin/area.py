from margent_daemon.runtime.area import Area, Handlers
from margent_daemon.store.schema import kept, rebuilt


def _handlers() -> Handlers:
    from margent_daemon.admin import config, embed, instances, projects, stats
    from margent_daemon.admin.backups import restore, verbs
    from margent_daemon.admin.erasure import conversations, purge
    from margent_daemon.admin.health import check, repair
    from margent_protocol.operations import admin as ops
    from margent_protocol.operations import backups, chat_upkeep, health
    from margent_protocol.operations import instances as instance_ops
    from margent_protocol.operations.memory import Purge

    return {
        ops.Projects: projects.list_,
        ops.ProjectsAdd: projects.add,
        ops.ProjectsForget: projects.forget,
        ops.ProjectsIgnore: projects.ignore,
        ops.Instances: projects.instances,
        instance_ops.InstancesRename: instances.rename,
        instance_ops.InstancesMerge: instances.merge,
        instance_ops.InstancesRemove: instances.remove,
        ops.Embed: embed.embed,
        ops.Stats: stats.totals,
        ops.ConfigList: config.list_,
        ops.ConfigGet: config.get,
        ops.ConfigSet: config.set_,
        backups.Backup: verbs.back_up,
        backups.BackupList: verbs.list_,
        backups.BackupDelete: verbs.delete,
        backups.Restore: restore.restore,
        health.HealthCheck: check.check,
        health.HealthRebuild: repair.rebuild,
        Purge: purge.purge,
        chat_upkeep.ChatForget: conversations.forget,
        chat_upkeep.ChatPrune: conversations.prune,
    }


AREA = Area(
    handlers=_handlers,
    tables=[
        *kept("records", "revisions", "machine", "projects", "checkouts", "ignored", "partings"),
        *rebuilt("receipts"),
    ],
)
