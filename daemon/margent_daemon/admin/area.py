from margent_daemon.admin import config, instances, projects, stats
from margent_daemon.area import Area, Tables
from margent_daemon.places import registry, remote
from margent_daemon.rules import waiting
from margent_daemon.store import receipts, records
from margent_daemon.store.migrations import Migration
from margent_protocol.operations import admin as ops
from margent_protocol.operations import instances as instance_ops

AREA = Area(
    handlers={
        ops.Projects: projects.list_,
        ops.ProjectsAdd: projects.add,
        ops.ProjectsForget: projects.forget,
        ops.ProjectsIgnore: projects.ignore,
        ops.Instances: projects.instances,
        instance_ops.InstancesRename: instances.rename,
        instance_ops.InstancesMerge: instances.merge,
        instance_ops.InstancesRemove: instances.remove,
        ops.Stats: stats.totals,
        ops.ConfigList: config.list_,
        ops.ConfigGet: config.get,
        ops.ConfigSet: config.set_,
    },
    tables=Tables(
        kept=["records", "revisions", "machine", "projects", "checkouts", "ignored", "partings"],
        rebuilt=["receipts"],
    ),
    migrations=[Migration(1, records.SCHEMA + receipts.SCHEMA)],
    registry_migrations=[
        Migration(1, registry.SCHEMA + receipts.SCHEMA),
        Migration(9, registry.PARTING + remote.LEFT_OUT + waiting.SCHEMA),
    ],
)
